"""The eleven bosses, and the circle that turns behind one during a spell card."""

from functools import cache

import numpy as np

from igroteka.bullet_hell.names import Boss
from igroteka.bullet_hell.render import dolls
from igroteka.bullet_hell.render.canvas import Picture
from igroteka.bullet_hell.render.dolls import HEAD
from igroteka.bullet_hell.render.palette import GOLD, RED, SILVER, WHITE, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, polar, union

AURAS = (  # by `Boss`
    (170, 240, 90),
    (200, 110, 255),
    (255, 110, 90),
    (255, 150, 190),
    (130, 210, 110),
    (255, 130, 150),
    (70, 220, 210),
    (100, 140, 255),
    (200, 180, 255),
    (140, 220, 255),
    (255, 140, 40),
)
_LINEN = (246, 240, 228)


def _svetla(s: Sketch) -> None:
    light = AURAS[Boss.SVETLA]
    dolls.gauze_wings(s, light, 28)
    dolls.gown(s, (40, 130, 80), (240, 240, 120), hem=17)
    dolls.arms(s, _LINEN)
    s.fill(s.line(0.8, (2, -21), (4, -28), (8, -31)), light)
    dolls.face(s, (214, 170, 70), (40, 160, 60))
    for x, y, radius in ((8, -31, 1.5), (13, 8, 3), (26, 17, 1), (22, -27, 1)):
        s.glow(s.disc(radius, x, y), light, 6, 0.9)
        s.fill(s.disc(radius, x, y), (255, 255, 200))


def _sirin(s: Sketch) -> None:
    plume = (112, 62, 190)
    for x, tilt in ((9, 62), (4.5, 77), (0, 90)):
        s.part(s.oval(12, 3, x, 20, tilt), (60, 70, 170))
        s.fill(s.disc(1.6, x * 1.4, 27), (90, 230, 230))
    dolls.wing(s, plume, (255, 140, 220), 35)
    s.part(s.oval(7.5, 12, 0, 4), plume)
    for x, y in ((0, -1), (3.5, 3), (0, 7), (3, 11)):
        s.fill(np.maximum(edge(s.disc(2, x, y), 0.7), y - s.y), GOLD)
    s.part(s.polygon((-1, -20), (6, -20), (8, -29), (3.5, -24), (0, -31), (-1, -29)), GOLD)
    dolls.face(s, (56, 40, 96), (200, 80, 255))


def _mokosh(s: Sketch) -> None:
    cloth = (196, 40, 52)
    dolls.gown(s, _LINEN, cloth, hem=25, flare=16)
    s.fill(edge(s.star(5, 3.5, 4, 0, 12), 1.3), cloth)
    dolls.arms(s, cloth, raised=70)
    s.fill(s.line(0.6, (15, -10), (23, -4), (23, 6)), GOLD)
    s.part(s.polygon((23, 4), (26, 13), (23, 23), (20, 13)), GOLD)
    horns = s.polygon((-1, -24), (5, -25), (13, -34), (11, -21), (7, -14), (-1, -14))
    dolls.kokoshnik(s, horns, cloth, GOLD)
    dolls.face(s, (130, 80, 46), (120, 70, 30))


def _zarya(s: Sketch) -> None:
    halo = s.star(23, 11, 8, 0, HEAD)
    s.glow(halo, (255, 150, 90), 6)
    s.fill(halo, GOLD, 0.85)
    dolls.long_hair(s, (255, 130, 90), 9)
    dolls.gown(s, (240, 90, 140), GOLD, hem=24, flare=15)
    dolls.arms(s, (255, 206, 180), raised=30)
    dolls.face(s, (255, 130, 90), (220, 90, 40))
    s.fill(s.star(3.6, 1.4, 4, 0, HEAD - 7), WHITE)


def _yaga(s: Sketch) -> None:
    wood, scarf = (140, 92, 54), (200, 60, 50)
    dolls.long_hair(s, (200, 200, 206), 2, 13)
    dolls.gown(s, (70, 104, 56), (200, 150, 60), hem=14, flare=8)
    s.part(s.polygon((-3, 6), (12, 6), (10, 19), (6, 24), (10, 29), (-3, 29)), wood)
    s.part(union(s.line(2.6, (0, 6), (12.5, 6)), s.line(1.4, (0, 18), (10, 18))), (190, 140, 80))
    dolls.arms(s, (100, 76, 110), raised=25)
    s.part(s.oval(5, 1.8, 4.5, -25, -40), scarf)
    s.part(s.disc(9.6, 0, HEAD - 0.6), scarf)
    dolls.face(s, (200, 200, 206), (120, 200, 40), (226, 214, 170))
    s.part(s.oval(1, 2.2, 0, HEAD + 3.6), (214, 184, 140))
    s.x = np.where(np.arange(s.x.size) < s.x.size / 2, -s.x, s.x)  # she has one broom
    s.part(s.line(1.5, (13, -24), (20, 16)), wood)
    s.part(s.polygon((18, 13), (21.5, 13), (29, 29), (23, 27), (17, 31)), (226, 186, 90))


def _zaika(s: Sketch) -> None:
    s.part(s.oval(11, 3.2, 6, -29, -74), WHITE)
    s.fill(s.oval(7.5, 1.4, 6, -29, -74), (255, 160, 180))
    s.part(s.oval(5, 2.8, 6, 19, 20), WHITE)
    dolls.gown(s, (250, 140, 60), (110, 200, 90), hem=14, flare=12)
    dolls.arms(s, WHITE, raised=55)
    dolls.face(s, (232, 226, 236), (255, 40, 70))


def _rusalka(s: Sketch) -> None:
    hair, scales = (70, 200, 140), (40, 150, 200)
    dolls.long_hair(s, hair, 17, 12)
    s.part(s.polygon((-1, 22), (5, 25), (13, 35), (4, 33), (0, 29), (-1, 29)), (120, 230, 240))
    s.part(union(s.oval(6.4, 13, 0, 7), s.oval(3, 11, 0, 16)), scales)
    for x, y in ((0, 4), (3, 8), (0, 12), (0, 18)):
        s.fill(np.maximum(edge(s.disc(2, x, y), 0.6), y - s.y), (190, 250, 255))
    dolls.arms(s, (206, 244, 240), raised=15)
    s.part(s.oval(4.8, 4.6, 0, -3.5), (226, 250, 250))
    dolls.face(s, hair, (20, 160, 190), (224, 244, 236))
    for lily in ((0, -22), (6, -19.5)):
        s.fill(s.star(3.2, 1.8, 6, *lily), WHITE)
        s.fill(s.disc(0.9, *lily), GOLD)


def _vasilisa(s: Sketch) -> None:
    robe, hair = (46, 72, 190), (240, 200, 110)
    s.fill(edge(s.oval(29, 10, 0, 3), 0.8), GOLD, 0.9)
    s.part(s.disc(2.6, 27, -1), (150, 210, 255))
    dolls.gown(s, robe, GOLD, hem=25, flare=14)
    s.fill(union(s.star(2.2, 0.8, 4, 5, 10), s.star(2, 0.8, 4, 8, 16)), WHITE)
    dolls.arms(s, _LINEN, raised=20)
    s.part(union(*(s.disc(2, 6.5, y) for y in range(-8, 8, 3))), hair)
    peak = union(s.disc(12.5, 0, HEAD - 1), s.polygon((0, -35), (9, -23), (-9, -23)))
    dolls.kokoshnik(s, peak, robe, GOLD)
    dolls.face(s, hair, (50, 110, 240))


def _marevna(s: Sketch) -> None:
    moon = np.maximum(s.disc(25, 0, -11), -s.disc(22, 0, -18))
    s.glow(moon, (255, 240, 190), 7)
    s.fill(moon, (255, 246, 208))
    dolls.long_hair(s, (44, 36, 76), 19, 11)
    dolls.gown(s, (190, 160, 250), WHITE, hem=27, flare=17)
    dolls.arms(s, (236, 224, 255))
    dolls.kokoshnik(s, s.disc(13, 0, HEAD - 1), (120, 96, 200), WHITE)
    dolls.face(s, (44, 36, 76), (150, 90, 240))


def _morana(s: Sketch) -> None:
    ice = AURAS[Boss.MORANA]
    for x, y in ((29, -19), (33, -2), (26, 14)):
        s.part(s.polygon((5, -3), (x * 0.7, y * 0.7 - 4), (x, y), (x * 0.7, y * 0.7 + 3)), ice, 0.7)
    dolls.long_hair(s, (236, 244, 255), 14)
    dolls.gown(s, (34, 50, 100), ice, hem=27, flare=14)
    s.fill(s.star(5, 1.4, 6, 0, 12), WHITE)
    dolls.arms(s, SILVER)
    dolls.kokoshnik(s, s.star(21, 10, 12, 0, HEAD), ice, WHITE)
    dolls.face(s, (236, 244, 255), (60, 170, 255), (226, 234, 250))


def _zhar(s: Sketch) -> None:
    fire = (255, 104, 30)
    for x, y, tilt in ((14, 17, 46), (7.5, 21, 68), (0, 23, 90)):
        s.part(s.oval(14, 3.8, x, y, tilt), (230, 50, 40))
        dx, dy = polar(8, tilt / 360)
        s.fill(s.disc(2.6, x + dx, y + dy), GOLD)
        s.fill(s.disc(1.2, x + dx, y + dy), (40, 180, 200))
    dolls.wing(s, fire, (255, 240, 130), 37, lift=16)
    dolls.gown(s, (250, 190, 50), RED, hem=14, flare=8)
    for x, y, tilt in ((6, -25, -58), (0, -28, -90)):
        s.part(s.oval(7, 2.3, x, y, tilt), GOLD)
    dolls.face(s, (240, 70, 36), (255, 160, 20))


_PAINTERS = (  # by `Boss`
    _svetla, _sirin, _mokosh, _zarya, _yaga, _zaika, _rusalka, _vasilisa, _marevna, _morana, _zhar
)  # fmt: skip


@cache
def boss_sketch(look: int) -> Picture:
    s = Sketch(42, zoom=1.1, mirrored=True)
    s.glow(s.disc(6), AURAS[look], 35, 0.35)
    _PAINTERS[look](s)
    return s.done()


@cache
def magic_circle(look: int) -> Picture:
    """Of radius 72."""
    s, rays = Sketch(76), 5 + look % 4
    rings = union(*(edge(s.disc(radius), 0.9) for radius in (72, 69, 58, 30)))
    spokes = union(edge(s.star(58, 33, rays), 0.9), edge(s.star(44, 30, 2 * rays), 0.6))
    border = np.maximum(edge(s.star(69, 58, 6 * rays), 0.8), s.disc(69))
    lines = union(rings, spokes, border)
    s.glow(lines, AURAS[look], 3, 0.35)
    s.fill(lines, mix(AURAS[look], WHITE, 0.3), 0.8)
    return s.done()
