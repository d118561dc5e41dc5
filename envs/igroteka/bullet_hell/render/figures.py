"""The player's characters, their companions, and the lesser enemies."""

from functools import cache

import numpy as np

from igroteka.bullet_hell.names import Fairy
from igroteka.bullet_hell.render import dolls
from igroteka.bullet_hell.render.canvas import Picture
from igroteka.bullet_hell.render.dolls import HEAD
from igroteka.bullet_hell.render.palette import GOLD, HUES, INK, RED, WHITE, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, union

WING_LIFTS = (9, -7)  # degrees, in turn
COSTUMES = (  # by `Character`: her own colour, the gown's trim, her hair
    ((236, 50, 66), GOLD, (120, 70, 44)),
    ((160, 90, 230), WHITE, (60, 50, 90)),
    ((250, 200, 60), (220, 70, 50), (200, 100, 50)),
    ((70, 130, 250), WHITE, (240, 210, 140)),
    ((90, 215, 230), WHITE, (110, 80, 60)),
    ((220, 50, 140), GOLD, (50, 40, 70)),
    ((60, 190, 110), GOLD, (236, 196, 110)),
    ((250, 170, 206), WHITE, (226, 226, 240)),
)


@cache
def character_sketch(character: int) -> Picture:
    """Seen from behind: a human with a braid, a youkai with wings and a headdress."""
    colour, trim, hair = COSTUMES[character]
    youkai, team = character % 2, character // 2
    s = Sketch(34, zoom=0.8, mirrored=True)
    s.glow(s.disc(4), colour, 26, 0.3)
    if youkai:
        dolls.wing(s, mix(colour, WHITE, 0.35), WHITE, 19, -14)
    dolls.gown(s, colour, trim, hem=19, flare=12)
    dolls.arms(s, WHITE, raised=-6)
    if youkai:
        dolls.kokoshnik(s, s.star(15, 11, 6 + 2 * team, 0, HEAD), colour, trim)
        dolls.long_hair(s, hair, 2, 7)
    dolls.nape(s, hair)
    if not youkai:
        s.fill(np.maximum(s.box(9, 1.3, 0, HEAD - 1), s.disc(8.4, 0, HEAD)), colour)
        s.part(union(*(s.disc(2.3, 0, y) for y in range(-6, 8, 3))), hair)
        dolls.bow(s, trim, 8, 4)
    return s.done()


@cache
def companion_sketch(character: int) -> Picture:
    s, colour = Sketch(13), COSTUMES[character][0]
    s.glow(s.disc(4), colour, 9)
    s.fill(s.star(9, 3.6, 4), mix(colour, WHITE, 0.3), 0.9)
    s.fill(edge(s.disc(6), 0.8), WHITE, 0.8)
    s.fill(s.disc(2.2), WHITE, soft=1)
    return s.done()


@cache
def fairy_sketch(look: int, colour: int, beat: int) -> Picture:
    hue, lift = HUES[colour], WING_LIFTS[beat]
    s = Sketch(36, zoom=0.85 if look == Fairy.GREAT_FAIRY else 0.58, mirrored=True)
    if look == Fairy.WISP:
        tongues = s.polygon((-2, 0), (12, 0), (11, -15 - lift / 4), (6, -10), (0, -26 + lift / 3))
        body = union(s.disc(13, 0, 3), tongues)
        s.glow(body, hue, 11, 0.8)
        s.fill(body, hue, 0.85, soft=2)
        s.fill(body + 4, mix(hue, WHITE, 0.75), soft=5)
        s.fill(s.oval(1.9, 3.2, 4.6, 3), INK)
    elif look == Fairy.RAVEN:
        plume = mix(hue, (56, 52, 84), 0.75)
        s.glow(s.disc(6), hue, 26, 0.5)
        dolls.wing(s, plume, hue, 30, 1.4 * lift - 10)
        s.part(s.polygon((-1, -4), (3, -4), (8, -20), (-1, -17)), plume)
        s.part(union(s.oval(6.5, 11), s.disc(5.6, 0, 10)), plume)
        s.part(s.polygon((-2.4, 13), (2.4, 13), (0, 22)), GOLD)
        s.fill(s.disc(1.4, 3, 10), RED)
    else:
        dolls.gauze_wings(s, mix(hue, WHITE, 0.5), 27, lift)
        dolls.gown(s, hue, WHITE, hem=16, flare=12)
        dolls.arms(s, WHITE)
        if look == Fairy.GREAT_FAIRY:
            dolls.kokoshnik(s, s.star(17, 11, 10, 0, HEAD), hue, GOLD)
        dolls.face(s, mix(hue, GOLD, 0.65), hue)
    return s.done()


@cache
def familiar_sketch(colour: int) -> Picture:
    s, hue = Sketch(18), HUES[colour]
    lines = union(edge(s.disc(12), 1.1), edge(s.star(12, 6.6, 6), 1))
    s.fill(s.disc(12), mix(hue, INK, 0.55), 0.6)
    s.glow(lines, hue, 5, 0.6)
    s.fill(lines, mix(hue, WHITE, 0.6))
    s.fill(s.star(5, 2, 4), WHITE)
    return s.done()


@cache
def focus_ring() -> Picture:
    s = Sketch(28)
    s.fill(np.maximum(edge(s.disc(22), 1), -s.star(27, 8, 8) + 1), WHITE, 0.5)
    s.fill(np.maximum(s.star(27, 8, 8), -s.disc(20)), WHITE, 0.6)
    return s.done()


@cache
def hitbox_dot() -> Picture:
    s = Sketch(8)
    s.fill(s.disc(5.2), INK, 0.8, soft=1)
    s.fill(s.disc(4.1), RED)
    s.fill(s.disc(2.7), WHITE)
    return s.done()
