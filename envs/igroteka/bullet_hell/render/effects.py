"""What only the whole game has on its field: shots, bombs, items and sparks."""

import math
from functools import cache
from typing import Any

import numpy as np

from igroteka.bullet_hell.names import Character, Flight, Item, Role
from igroteka.bullet_hell.pilots import STREAMS, Source
from igroteka.bullet_hell.render.bullets import TURNS, draw_beam, flare
from igroteka.bullet_hell.render.canvas import Picture, box, paste_centred, sprite_of, stamp
from igroteka.bullet_hell.render.figures import COSTUMES, companion_sketch
from igroteka.bullet_hell.render.lettering import Align, write
from igroteka.bullet_hell.render.palette import GOLD, HUMAN, INK, WHITE, YOUKAI, mix
from igroteka.bullet_hell.render.sketch import Sketch, edge, polar, union
from igroteka.bullet_hell.state import MAX_SPARKS, Game
from igroteka.bullet_hell.tables import PERCENT
from igroteka.viewer.text import Colour

_OWNERS = STREAMS["character"].tolist()
_ACCOMPANIED = set(STREAMS["character"][STREAMS["source"] == Source.COMPANION].tolist())
_TINTS = 4  # on each side of the gauge
_SHOT_OPACITY = 0.65  # so that no shot is taken for a bullet
_BURST_FRAMES, _POINTS_FRAMES = 24, 40
_BLAST_RADIUS = 64
_BEAM_BOMBS = (Character.MARISA, Character.REMILIA, Character.YOUMU)

_ITEMS = {  # colour, half side, letter
    Item.POWER: ((226, 44, 52), 5.5, "P"),
    Item.BIG_POWER: ((226, 44, 52), 8, "P"),
    Item.FULL_POWER: ((230, 170, 20), 8, "F"),
    Item.POINT: ((50, 90, 236), 5.5, ""),
    Item.SMALL_POINT: ((70, 140, 236), 4, ""),
    Item.BOMB: ((30, 170, 70), 8, "B"),
    Item.LIFE: ((220, 70, 200), 8, "+"),
}


def _columns(records: Any, count: int, *names: str) -> list[tuple[Any, ...]]:
    """Plain numbers: reading a record's fields one by one is a hundred times slower."""
    return list(zip(*(records[name][:count].tolist() for name in names), strict=True))


def _tinted(character: int, tint: int) -> Colour:
    side = HUMAN if tint < 0 else YOUKAI
    return mix(COSTUMES[character][0], side, 0.8 * abs(tint) / _TINTS)


@cache
def _shot_sketch(character: int, homing: bool, tint: int) -> Picture:
    s, colour = Sketch(16), _tinted(character, tint)
    if homing:
        shape = s.star(7, 3, 4)
    elif character == Character.REIMU:
        shape = s.box(8, 3.2)
    elif character == Character.MARISA:
        shape = s.polygon((12, 0), (-8, 4), (-4, 0), (-8, -4))
    elif character == Character.YUYUKO:
        shape = union(s.oval(7, 2.6, 0, 2.4, 24), s.oval(7, 2.6, 0, -2.4, -24))
    else:
        shape = s.polygon((12, 0), (4, 2.6), (-12, 0), (4, -2.6))
    s.glow(shape, colour, 4, 0.5)
    s.fill(shape, colour)
    s.fill(shape + 1.6, WHITE, 0.8, soft=1)
    return s.done()


@cache
def _shot_sprite(character: int, homing: bool, tint: int, turn: int) -> Picture:
    return sprite_of(_shot_sketch(character, homing, tint), math.tau * turn / TURNS)


def draw_shots(canvas: Picture, game: Game) -> None:
    tint = round(_TINTS * int(game.gauge) / (100 * PERCENT))
    shots = _columns(game.shots, game.shot_count, "stream", "flight", "x", "y", "vx", "vy")
    for stream, flight, x, y, vx, vy in sorted(shots):
        owner = _OWNERS[stream]
        if flight == Flight.BEAM:
            width = 7 + math.sin(game.frame * 1.3)
            draw_beam(canvas, _tinted(owner, tint), (x, y), -math.pi / 2, y + 24, width, 0.5)
        else:
            turn = round(math.atan2(vy, vx) * TURNS / math.tau) % TURNS
            sprite = _shot_sprite(owner, flight == Flight.HOMING, tint, turn)
            paste_centred(canvas, sprite, x, y, _SHOT_OPACITY)


def draw_companion(canvas: Picture, game: Game, character: int) -> None:
    if character in _ACCOMPANIED:
        place = game.player.companion_x, game.player.companion_y
        stamp(canvas, companion_sketch(character), *place, game.frame * 0.08)


@cache
def _sphere(colour: Colour) -> Picture:
    """It may shine throughout: no bullet lasts inside a blast."""
    s, light = Sketch(_BLAST_RADIUS + 4), mix(colour, WHITE, 0.7)
    shape = s.disc(_BLAST_RADIUS)
    rim = np.clip(1 + shape / _BLAST_RADIUS, 0, 1) ** 4
    s.wash(s.cover(shape, 4) * (0.5 + 0.35 * rim), colour, solid=0.9)
    s.fill(s.star(58, 20, 8), light, 0.45, soft=3)
    s.fill(s.disc(16), WHITE, 0.8, soft=28)
    s.fill(edge(shape + 1.5, 1.5), light, 0.95, soft=2)
    return s.done()


def _draw_slab(canvas: Picture, sides: tuple[int, ...], colour: Colour, opacity: float) -> None:
    """A veil with bright edges, through which bullets can still be seen."""
    left, top, width, height = sides
    box(canvas, left, top, width, height, colour, 0.3 * opacity)
    for depth, alpha in ((14, 0.12), (9, 0.16), (5, 0.25), (2, 0.8)):
        light = mix(colour, WHITE, alpha)
        for x in (left, left + width - depth):
            box(canvas, x, top, depth, height, light, alpha * opacity)
        for y in (top, top + height - depth):
            box(canvas, left, y, width, depth, light, alpha * opacity)


def draw_bomb(canvas: Picture, game: Game) -> None:
    bomb = game.bomb
    if not bomb.frames:
        return
    colour = COSTUMES[bomb.character][0]
    opacity = min(1, (bomb.age + 1) / 8, 0.2 + (bomb.frames - bomb.age) / 20)
    blasts = _columns(bomb.blasts, bomb.blast_count, "x", "y", "half_x", "half_y", "disc")
    for x, y, half_x, half_y, disc in blasts:
        if disc:
            stamp(canvas, _sphere(colour), x, y, bomb.age * 0.04, half_x / _BLAST_RADIUS, opacity)
        elif bomb.character in _BEAM_BOMBS:
            length, width = max(half_x, half_y) * 2, min(half_x, half_y) * 2
            width *= 1 + 0.03 * math.sin(bomb.age * 0.8)
            start, angle = (
                ((x, y + half_y), -math.pi / 2) if half_y > half_x else ((x - half_x, y), 0)
            )
            draw_beam(canvas, colour, start, angle, length, width, 0.85 * opacity)
        else:
            sides = tuple(map(round, (x - half_x, y - half_y, 2 * half_x, 2 * half_y)))
            _draw_slab(canvas, sides, colour, opacity)


@cache
def item_sprite(kind: int) -> Picture:
    s = Sketch(12)
    if kind == Item.STAR:
        s.fill(s.star(5, 2.2), (200, 230, 190), 0.7)
    elif kind == Item.ORB:
        s.glow(s.disc(3), (170, 110, 255), 4, 0.5)
        s.fill(edge(s.disc(3.6), 1), (214, 180, 255), 0.8)
        s.fill(s.line(0.9, (0, -2.2), (0, 0), (1.6, 0.8)), GOLD)
    if kind >= Item.STAR:
        return sprite_of(s.done())
    colour, half, letter = _ITEMS[Item(kind)]
    tile = s.box(half - 1.5, half - 1.5) - 1.5
    s.fill(tile - 1, INK, 0.7)
    s.fill(tile, mix(colour, WHITE, 0.7))
    s.fill(tile + 1, colour)
    if not letter:
        s.fill(s.star(half - 1.6, half / 3.4, 4), WHITE)
    sprite = sprite_of(s.done())
    size = 1.5 if half > 6 else 1
    write(
        sprite,
        letter,
        sprite.shape[1] / 2 + 0.6,
        len(sprite) / 2 - 3.5 * size,
        WHITE,
        size,
        Align.CENTRE,
    )
    return sprite


def draw_items(canvas: Picture, game: Game) -> None:
    for kind, x, y in sorted(_columns(game.items, game.item_count, "kind", "x", "y")):
        if y >= -8:
            paste_centred(canvas, item_sprite(kind), x, y)
        elif kind < Item.STAR:  # still above the field
            paste_centred(canvas, item_sprite(kind), x, 2, 0.35)


@cache
def burst(colour: Colour) -> Picture:
    """A ring of sparks, of radius 32."""
    s = Sketch(38)
    s.glow(edge(s.disc(26), 0.5), colour, 6, 0.7)
    rays = union(*(s.line(1, polar(27 - i % 2 * 9, i / 12), polar(34, i / 12)) for i in range(12)))
    s.fill(union(edge(s.disc(26), 0.8), rays), mix(colour, WHITE, 0.7), 0.9)
    return s.done()


def draw_sparks(canvas: Picture, game: Game) -> None:
    count = min(game.spark_count, MAX_SPARKS)
    sparks = _columns(game.sparks, count, "frame", "x", "y", "role", "points", "best")
    written: list[tuple[float, float]] = []
    for frame, x, y, role, points, best in sorted(sparks):
        age = int(game.frame) - frame
        if role == Role.NONE and age < _POINTS_FRAMES:
            y -= 26 + age * 0.8
            if all(abs(x - left) > 36 or abs(y - top) >= 8 for left, top in written):
                written.append((x, y))
                colour, opacity = (255, 236, 80) if best else WHITE, 1 - age / _POINTS_FRAMES
                write(canvas, str(points), x, y, colour, 1, Align.CENTRE, opacity)
        elif role != Role.NONE:
            size = 5 if role == Role.BOSS else 1
            spent = age / (_BURST_FRAMES * math.sqrt(size))
            if 0 <= spent < 1:
                scale = size * (0.3 + 0.9 * math.sqrt(spent))
                stamp(canvas, flare(GOLD), x, y, 0, 1.6 * size * (1 - spent), 1 - spent)
                stamp(canvas, burst((150, 190, 255)), x, y, x, scale, 1 - spent)
