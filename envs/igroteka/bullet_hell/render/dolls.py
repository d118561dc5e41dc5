"""The parts that every figure is made of. Sheets are mirrored; the waist is at (0, 0)."""

import numpy as np

from igroteka.bullet_hell.render.palette import INK, SKIN, WHITE, mix
from igroteka.bullet_hell.render.sketch import Plane, Sketch, edge, polar, union
from igroteka.viewer.text import Colour

HEAD = -14.0  # its centre's y


def long_hair(s: Sketch, colour: Colour, length: float, width: float = 9) -> None:
    tips = (width + 1, length - 3), (width - 3, length), (width - 5, length - 3), (-1, length)
    s.part(s.polygon((-1, -20), (7, -18), (width, -6), *tips) - 0.5, colour)


def wing(s: Sketch, colour: Colour, tip: Colour, span: float, lift: float = 0) -> None:
    """Feathers that fan out from the shoulder."""
    for step in range(5, -1, -1):
        tilt, length = -42 - lift + 17 * step, span * (1 - 0.085 * step)
        x, y = polar(length / 2, tilt / 360)
        s.part(s.oval(length / 2, span / 10, 4 + x, y - 4, tilt), colour)
        s.fill(s.oval(length / 7, span / 18, 4 + 1.6 * x, 1.6 * y - 4, tilt), tip, soft=1)


def gauze_wings(s: Sketch, colour: Colour, span: float, lift: float = 0) -> None:
    for tilt, length in ((-32 - lift, span), (24 - lift, span * 0.75)):
        x, y = polar(length / 2, tilt / 360)
        shape = s.oval(length / 2, length / 4.6, 3 + x, y - 4, tilt)
        s.fill(shape, colour, 0.45)
        s.fill(edge(shape, 0.9), mix(colour, WHITE, 0.6), 0.9)


def gown(s: Sketch, colour: Colour, trim: Colour, hem: float = 22, flare: float = 13) -> None:
    """A sarafan, with a band down its front and one round its hem."""
    s.part(s.oval(2, 3, 3, hem + 1), mix(trim, INK, 0.3))
    cone = s.polygon((-4, -7), (3.6, -7), (4.4, 0), (flare + 2, hem + 4), (-4, hem + 4)) - 0.5
    round_hem = s.disc(hem + 14, 0, -14)
    skirt = np.maximum(cone, round_hem)
    s.part(skirt, colour)
    s.fill(np.maximum(skirt, s.line(1.2, (3, 2), (flare * 0.55, hem))), INK, 0.2, soft=1)
    s.fill(np.maximum(skirt, edge(round_hem + 2.6, 2.2)), trim)
    s.fill(np.maximum(skirt, union(s.x - 0.9, edge(s.y + 1, 1.6))), trim)


def arms(s: Sketch, sleeve: Colour, raised: float = 0) -> None:
    x, y = polar(1, (48 - raised) / 360)
    s.part(s.disc(1.6, 4.5 + 11.5 * x, -6 + 11.5 * y), SKIN)
    s.part(s.oval(6, 2.9, 4.5 + 5 * x, -6 + 5 * y, 48 - raised), sleeve)


def face(s: Sketch, hair: Colour, eyes: Colour, skin: Colour = SKIN) -> None:
    s.part(s.disc(8, 0, HEAD - 0.6), hair)
    cheeks = s.oval(6.2, 6, 0, HEAD + 1)
    s.fill(cheeks, skin)
    s.fill(s.oval(1.2, 1.7, 2.8, HEAD + 1.8), mix(eyes, INK, 0.55))
    s.fill(s.disc(0.45, 2.6, HEAD + 1.1), WHITE)
    s.fill(s.oval(1.4, 0.8, 4.2, HEAD + 4), (255, 120, 130), 0.5)
    s.fill(s.oval(0.9, 0.45, 0, HEAD + 5), (200, 70, 90))
    s.fill(np.maximum(s.oval(6, 3, 4, HEAD - 3.4, 32), s.disc(7.6, 0, HEAD - 0.6)), hair)


def nape(s: Sketch, hair: Colour) -> None:
    """A head from behind."""
    s.part(s.disc(8, 0, HEAD), hair)
    s.fill(np.maximum(edge(s.disc(5, 0, HEAD), 1.2), s.y - HEAD + 1), WHITE, 0.3, soft=1)


def kokoshnik(s: Sketch, shape: Plane, colour: Colour, jewel: Colour) -> None:
    """A headdress; it goes on before the face."""
    shape = np.maximum(shape, s.y - HEAD - 2)
    s.part(shape, colour)
    s.fill(edge(shape + 0.9, 0.9), jewel)
    s.fill(union(*(s.disc(0.9, x, HEAD + y) for x, y in ((0, -11), (5, -9.6), (8.6, -6)))), jewel)


def bow(s: Sketch, colour: Colour, y: float, size: float) -> None:
    s.part(s.polygon((0, y), (size, y - size * 0.6), (size * 0.9, y + size * 0.45)) - 0.7, colour)
    s.part(s.disc(1.5, 0, y), mix(colour, WHITE, 0.5))
