"""The window's parts and colours."""

import numpy as np

from igroteka.kit import Frame
from igroteka.viewer.text import Colour

WIDTH, HEIGHT = 1248, 688
SKY_TOP, PANEL_TOP, FOOT_TOP = 30, 272, 664  # under the heading: space, a panel, and the keys
MARGIN = 14
LINE = 19  # from one line of text to the next

WHITE, GREY, DIM = (236, 238, 246), (160, 168, 190), (70, 77, 106)
GOLD, SHIELD, GOOD, BAD = (255, 214, 110), (90, 230, 225), (130, 230, 130), (255, 125, 115)
PANEL, STRIPE, CURSOR, BAND = (17, 20, 34), (24, 28, 46), (34, 50, 104), (32, 37, 62)
FLEET_COLOURS = ((110, 185, 255), (195, 160, 255)), (BAD, (255, 175, 90))  # by side and fleet


def fill(frame: Frame, x: int, y: int, width: int, height: int, colour: Colour) -> None:
    area = frame[y : y + height, x : x + width]
    area[:] = np.tile(np.array(colour, np.uint8), (area.shape[1], 1))  # whole rows copy faster
