"""The window's measures, in pixels, and its colours."""

from igroteka.kit import Frame
from igroteka.viewer.text import Colour, write_centred

HALF_WIDTH, DIVIDER = 478, 4
WIDTH = 2 * HALF_WIDTH + DIVIDER
HALF_LEFTS = (0, HALF_WIDTH + DIVIDER)
HALF_MIDDLES = tuple(left + HALF_WIDTH // 2 for left in HALF_LEFTS)
VIEW_HEIGHT, MAP_HEIGHT = 336, 672
CLOCK_HEIGHT = 24
BAR_HEIGHT, FOOTER_HEIGHT = 48, 16

BLACK, GREY, WHITE = (0, 0, 0), (150, 150, 150), (240, 240, 240)
RED, YELLOW, VIOLET = (235, 36, 28), (255, 224, 70), (220, 130, 255)
SEAT_COLOURS = ((90, 225, 100), (255, 160, 50))


def announce(frame: Frame, text: str, x: int, y: int, colour: Colour, scale: int) -> None:
    """Centred text with a shadow, which reads on any background."""
    shadow = (scale + 1) // 2
    write_centred(frame, text, x + shadow, y + shadow, BLACK, scale)
    write_centred(frame, text, x, y, colour, scale)
