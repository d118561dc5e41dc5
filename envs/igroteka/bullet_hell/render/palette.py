"""Colours."""

from igroteka.viewer.text import Colour

WHITE = (255, 255, 255)
INK = (10, 6, 22)
GOLD = (255, 208, 100)
SILVER = (206, 216, 240)
GREY = (140, 138, 172)
RED = (255, 72, 88)
SKIN = (255, 224, 200)
HUMAN = (110, 180, 255)
YOUKAI = (255, 100, 130)

HUES = (  # by `names.Colour`
    (255, 44, 64),
    (255, 134, 30),
    (250, 216, 40),
    (60, 220, 70),
    (20, 214, 170),
    (40, 200, 255),
    (62, 100, 255),
    (166, 76, 255),
    (255, 84, 190),
    (186, 194, 216),
)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue
