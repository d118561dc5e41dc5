"""The arena from above, as it truly is, for those who study a policy."""

import math
from typing import Any

import numpy as np

from igroteka.engine.angles import direction
from igroteka.kit import Frame
from igroteka.kombat.pixels.art import atlas
from igroteka.kombat.pixels.art.palette import CLEAR, RGB
from igroteka.kombat.pixels.canvas import SIDE_SLOPE
from igroteka.kombat.pixels.things import is_beaming
from igroteka.kombat.render.layout import (
    BLACK,
    CLOCK_HEIGHT,
    GREY,
    MAP_HEIGHT,
    RED,
    SEAT_COLOURS,
    WHITE,
    WIDTH,
    YELLOW,
)
from igroteka.kombat.rules.sight import gaze
from igroteka.kombat.rules.space import free_run
from igroteka.kombat.rules.weapons import BLAST_TIME, run_to_body
from igroteka.kombat.state import Arena, Game, Player
from igroteka.kombat.tables import ARSENAL, MISSILE_RADIUS, RADIUS, SPLASH_RADIUS, Item, Weapon
from igroteka.viewer.text import Colour

_LARGEST_CELL = 64  # pixels
_SMALLEST_ICON, _SMALLEST_BODY, _SMALLEST_DOT = 10, 4.0, 1.5  # pixels, however large the level
_ICON = 0.9  # cells
_WALL, _FLOOR, _OTHER_FLOOR, _BEAM = (116, 120, 132), (30, 28, 28), (36, 34, 33), (110, 230, 255)
_RAYS = 256  # across a field of view
_RAY_STEP = 2  # pixels
_TINT = 5  # a field of view adds this fraction of its player's colour

Span = tuple[float, float]


class Plan:
    height = MAP_HEIGHT

    def draw(self, game: Game, frame: Frame) -> None:
        sheet = _Sheet(game.arena, frame[CLOCK_HEIGHT:])
        for seat, colour in enumerate(SEAT_COLOURS):
            if not game.players[seat].dead_for:
                sheet.light_view(game.players[seat], colour)
        items = game.arena.items
        for i in range(game.arena.item_count):
            if items.back_at[i] <= game.tick:
                sheet.icon(atlas.ITEMS + int(items.kind[i]) - Item.MEDKIT, items.x[i], items.y[i])
        for seat in range(2):
            _draw_shots(game, seat, sheet)
        for seat, colour in enumerate(SEAT_COLOURS):
            _draw_player(game.players[seat], colour, sheet)


def _draw_player(player: Player, colour: Colour, sheet: "_Sheet") -> None:
    radius = max(RADIUS, _SMALLEST_BODY / sheet.cell)
    if player.dead_for:
        sheet.disc(player.x, player.y, radius, GREY, hollow=True)
        return
    sheet.disc(player.x, player.y, radius * 1.15, RED if player.pain else BLACK)
    sheet.disc(player.x, player.y, radius * 0.95, colour)
    sheet.line(player, 1.6 * radius, radius / 5, YELLOW if player.flash else WHITE)


def _draw_shots(game: Game, seat: int, sheet: "_Sheet") -> None:
    player, blast = game.players[seat], game.blasts[seat]
    for i in range(game.missile_count[seat]):
        missile = game.missiles[seat, i]
        rocket = missile.weapon == Weapon.ROCKET_LAUNCHER
        sheet.disc(
            missile.x, missile.y, MISSILE_RADIUS * (1 + rocket / 2), RED if rocket else YELLOW
        )
    if blast.until > game.tick:
        grown = 1 - (blast.until - game.tick - 1) / BLAST_TIME
        sheet.disc(blast.x, blast.y, SPLASH_RADIUS * grown, RED, hollow=True)
    if is_beaming(player):
        ray = (player.x, player.y, *direction(player.heading))
        reach = min(
            ARSENAL[player.weapon]["reach"], run_to_body(game.players[1 - seat], *ray, RADIUS)
        )
        sheet.line(player, free_run(game.arena, *ray, reach), MISSILE_RADIUS / 2, _BEAM)


class _Sheet:
    """The part of the frame that the arena fills. Places and sizes are given in cells."""

    def __init__(self, arena: Arena, frame: Frame) -> None:
        width, height = int(arena.width), int(arena.height)
        self.cell = cell = min(WIDTH // width, len(frame) // height, _LARGEST_CELL)
        left, top = (WIDTH - width * cell) // 2, (len(frame) - height * cell) // 2
        self._pixels = frame[top : top + height * cell, left : left + width * cell]
        packed = arena.walls.view(np.uint8)
        bits = np.unpackbits(packed, count=(width + 2) * (height + 2), bitorder="little")
        self._walls = bits.reshape(height + 2, width + 2) == 1  # with the ring around the grid
        kinds = np.where(self._walls[1:-1, 1:-1], 2, np.indices((height, width)).sum(axis=0) % 2)
        cells = np.array([_FLOOR, _OTHER_FLOOR, _WALL], np.uint8)[kinds]
        self._pixels[:] = cells.repeat(cell, 1).repeat(cell, 0)

    def light_view(self, player: Player, colour: Colour) -> None:
        cosine, sine = direction(gaze(player))
        slopes = np.linspace(-SIDE_SLOPE, SIDE_SLOPE, _RAYS)
        rays_x, rays_y = cosine - sine * slopes, sine + cosine * slopes
        depths = self._depths(player, rays_x, rays_y)
        ends_x, ends_y = np.append(rays_x * depths, 0), np.append(rays_y * depths, 0)
        area, x, y = self._between(
            player.x, player.y, (ends_x.min(), ends_x.max()), (ends_y.min(), ends_y.max())
        )
        ahead, right = x * float(cosine) + y * float(sine), y * float(cosine) - x * float(sine)
        inside = np.abs(right) < ahead * float(SIDE_SLOPE)
        ahead, middle = ahead[inside], (_RAYS - 1) / 2
        ray = (right[inside] / ahead * float(middle / SIDE_SLOPE) + (middle + 0.5)).astype(np.intp)
        inside[inside] = ahead < depths[ray]
        for channel, part in enumerate(colour):
            area[:, :, channel] += inside * np.uint8(part // _TINT)

    def icon(self, picture: int, x: float, y: float) -> None:
        sprite = atlas.pixels_of(picture)
        size = max(_ICON, _SMALLEST_ICON / self.cell)
        area, across, down = self._around(x, y, size / 2)
        scale = max(sprite.shape) / size
        sprite = np.pad(sprite, 1, constant_values=CLEAR)
        rows, columns = (
            np.clip(offset * scale + side / 2, 0, side - 1).astype(np.intp)
            for offset, side in zip((down, across), sprite.shape, strict=True)
        )
        shown = sprite[rows, columns]
        area[shown != CLEAR] = RGB[shown[shown != CLEAR]]

    def disc(self, x: float, y: float, radius: float, colour: Colour, hollow: bool = False) -> None:
        radius = max(radius, _SMALLEST_DOT / self.cell)
        area, across, down = self._around(x, y, radius)
        gap = np.sqrt(across * across + down * down)
        area[(gap <= radius) & (gap >= hollow * (radius - 2 * _SMALLEST_DOT / self.cell))] = colour

    def line(self, player: Player, reach: float, half_width: float, colour: Colour) -> None:
        """From a player, straight ahead."""
        cosine, sine = direction(player.heading)
        area, x, y = self._around(player.x, player.y, reach + half_width)
        ahead, aside = x * cosine + y * sine, np.abs(y * cosine - x * sine)
        area[(ahead >= 0) & (ahead <= reach) & (aside <= max(half_width, 1 / self.cell))] = colour

    def _depths(self, player: Player, rays_x: Any, rays_y: Any) -> Any:
        """How many times its own length each ray runs before it is in a wall."""
        height, width = self._walls.shape
        runs = np.arange(0, math.hypot(width, height), _RAY_STEP / self.cell, dtype=np.float32)
        columns, rows = (
            (np.outer(rays.astype(np.float32), runs) + float(start + 1)).astype(np.int32)
            for rays, start in ((rays_x, player.x), (rays_y, player.y))
        )
        # A ray meets the ring of wall before it leaves the grid, so what is clipped never counts.
        return runs[self._walls.take(rows * width + columns, mode="clip").argmax(axis=1)]

    def _around(self, x: float, y: float, reach: float) -> tuple[Frame, Any, Any]:
        return self._between(x, y, (-reach, reach), (-reach, reach))

    def _between(self, x: float, y: float, across: Span, down: Span) -> tuple[Frame, Any, Any]:
        """The pixels at these offsets from a place, and each one's offsets: a row and a column."""
        spans, offsets = [], []
        for middle, (low, high), limit in zip(
            (y, x), (down, across), self._pixels.shape, strict=False
        ):
            first = max(int((middle + low) * self.cell), 0)
            end = min(int((middle + high) * self.cell) + 1, limit)
            spans.append(slice(first, end))
            offsets.append(((np.arange(first, end) + 0.5) / self.cell - middle).astype(np.float32))
        return self._pixels[tuple(spans)], offsets[1][None, :], offsets[0][:, None]
