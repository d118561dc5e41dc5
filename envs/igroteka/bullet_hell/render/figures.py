"""The player's characters, their companions, and the lesser enemies."""

from functools import cache

import numpy as np

from igroteka.bullet_hell.names import Character, Fairy
from igroteka.bullet_hell.render import dolls
from igroteka.bullet_hell.render.canvas import Picture
from igroteka.bullet_hell.render.dolls import HEAD
from igroteka.bullet_hell.render.palette import GOLD, HUES, INK, RED, SILVER, WHITE, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, union

WING_BEATS = 4  # sketches in a beat
COSTUMES = (  # by `Character`: her own colour, the gown's trim, hair, its length
    ((236, 50, 66), WHITE, (84, 50, 44), 2),
    ((160, 90, 230), WHITE, (250, 216, 120), 5),
    ((250, 200, 60), (50, 44, 70), (255, 232, 160), 0),
    ((70, 150, 250), WHITE, (250, 210, 110), -7),
    ((110, 210, 230), WHITE, (206, 212, 228), -7),
    ((220, 50, 120), (255, 200, 214), (150, 170, 240), -7),
    ((60, 190, 110), WHITE, (236, 240, 240), -8),
    ((250, 160, 206), (150, 200, 250), (240, 120, 170), -5),
)


@cache
def character_sketch(character: int) -> Picture:
    """Seen from behind."""
    colour, trim, hair, length = COSTUMES[character]
    s = Sketch(34, zoom=0.8, mirrored=True)
    s.glow(s.disc(4), colour, 26, 0.3)
    if character == Character.REMILIA:
        web = (3, -5), (14, -16), (26, -6), (20, -5), (18, 1), (13, -2), (9, 3)
        s.part(s.polygon(*web), (110, 50, 130))
    if character == Character.YOUMU:
        s.part(s.line(1.4, (3, 0), (19, 17)), SILVER)
    dolls.gown(s, colour, trim, hem=19, flare=12)
    dolls.arms(s, WHITE, raised=-6)
    dolls.long_hair(s, hair, length, 7)
    dolls.nape(s, hair)
    if character == Character.MARISA:
        s.part(s.oval(13, 4.4, 0, HEAD - 2), trim)
        s.part(s.polygon((0, -32), (6.5, -17), (-6.5, -17)), mix(trim, WHITE, 0.12))
        s.fill(s.box(5.6, 1, 0, -18.5), colour)
    elif character == Character.REIMU:
        dolls.bow(s, colour, HEAD - 5, 9)
    elif character % 2 and character != Character.ALICE:
        s.part(
            union(s.oval(8, 5, 0, HEAD - 5), s.oval(10, 2.4, 0, HEAD - 2)), mix(trim, WHITE, 0.4)
        )
        s.fill(s.box(8, 0.8, 0, HEAD - 3), colour)
    else:
        s.fill(np.maximum(edge(s.disc(7.4, 0, HEAD + 1), 2.2), s.y - HEAD), mix(colour, INK, 0.2))
        dolls.bow(s, trim, 2, 6)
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
    hue, lift = HUES[colour], (0, 12, 0, -12)[beat]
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
