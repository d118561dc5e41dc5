"""The upper part of the window: two sides facing each other, with the defences on their planet."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from igroteka.fleet_battle.catalogue import SHIPS
from igroteka.fleet_battle.render import planet
from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.render.layout import (
    BAND,
    FLEET_COLOURS,
    FOOT_TOP,
    GOLD,
    GREY,
    HEIGHT,
    LINE,
    MARGIN,
    PANEL,
    PANEL_TOP,
    SKY_TOP,
    WIDTH,
    fill,
)
from igroteka.fleet_battle.render.lettering import CENTRE, RIGHT, Piece, write, write_pieces
from igroteka.fleet_battle.render.planet import Globe
from igroteka.fleet_battle.state import Counts
from igroteka.kit import Frame
from igroteka.viewer.text import Colour

_TOP, _BOTTOM = SKY_TOP + 6, PANEL_TOP - 2 * LINE - 8  # of the ships; captions are below
_GAP = 100  # from the middle to a side's front
_LARGEST_SHIP, _LARGEST_DEFENCE = 62, 40

Caption = Sequence[Sequence[Piece]]  # up to two lines


class Place(NamedTuple):
    side: int
    fleet: int
    kind: int
    rank: int  # among its fleet's units of its kind
    x: int
    y: int
    size: int


@functools.cache
def _backdrop() -> Frame:
    frame, random = np.empty((HEIGHT, WIDTH, 3), np.uint8), np.random.default_rng(8)
    fill(frame, 0, 0, WIDTH, HEIGHT, BAND)
    fill(frame, 0, SKY_TOP, WIDTH, PANEL_TOP - SKY_TOP, (6, 7, 18))
    fill(frame, 0, PANEL_TOP, WIDTH, FOOT_TOP - PANEL_TOP, PANEL)
    stars = random.integers(SKY_TOP, _BOTTOM, 260), random.integers(WIDTH, size=260)
    frame[stars] = random.choice([70, 110, 190], (260, 1))
    return frame


def titled(window: Frame, title: str) -> Frame:
    """A copy of a window that has no title yet."""
    frame = window.copy()
    write(frame, title, MARGIN, 8, GOLD)
    return frame


def blank_window(title: str, figures: Sequence[tuple[str, str]], keys: str) -> Frame:
    """Empty space and an empty panel, between a heading and a line about the keys."""
    frame = titled(_backdrop(), title)
    pieces = [piece for name, value in figures for piece in ((f"   {name}", GREY), (value, GOLD))]
    write_pieces(frame, pieces, WIDTH - MARGIN, 8, RIGHT)
    write(frame, keys, MARGIN, FOOT_TOP + 4, GREY)
    return frame


def draw_finale(frame: Frame, title: str, colour: Colour, lines: Sequence[str]) -> None:
    """In place of the fleets, when the game is over."""
    write(frame, title, WIDTH // 2, SKY_TOP + 60, colour, CENTRE, 6)
    for i, line in enumerate(lines):
        write(frame, line, WIDTH // 2, SKY_TOP + 140 + (LINE + 6) * i, align=CENTRE)


class Formation:
    """A place for each unit of `forces`, which are by side, fleet and kind. The dead leave gaps."""

    def __init__(self, forces: Counts, globe: Globe | None) -> None:
        self._globe = globe
        self._right = planet.CENTRE[0] - planet.RADIUS - 24 if globe else WIDTH - MARGIN
        self._places = [*self._ships(forces, 0), *self._ships(forces, 1), *_defences(forces)]

    def standing(self, forces: Counts) -> list[Place]:
        return [place for place in self._places if place.rank < forces[place[:3]]]

    def draw(self, frame: Frame, forces: Counts, captions: Sequence[Caption] = ()) -> None:
        if self._globe:
            planet.draw_planet(frame, self._globe)
        for side, fleet, kind, _, x, y, size in self.standing(forces):
            stamp(frame, kind, x, y, FLEET_COLOURS[side][fleet], size, mirrored=side == 1)
        for side, caption in enumerate(captions):
            for i, line in enumerate(caption):
                x, y = self._right if side else MARGIN, _BOTTOM + 5 + LINE * i
                write_pieces(frame, line, x, y, RIGHT * side)

    def _ships(self, forces: Counts, side: int) -> Iterator[Place]:
        """In columns from the front, as large as they fit. Each fleet begins a column."""
        fleets = [_ranked(fleet, range(SHIPS)) for fleet in forces[side]]
        middle, total = (MARGIN + self._right) // 2, sum(map(len, fleets))
        for size in range(_LARGEST_SHIP, 0, -1):
            rows = min((_BOTTOM - _TOP) // size, math.isqrt(total) + 1)
            if (
                sum(math.ceil(len(units) / rows) for units in fleets) * size
                <= middle - _GAP - MARGIN
            ):
                break
        away = _GAP + size // 2
        for fleet, units in enumerate(fleets):
            for first in range(0, len(units), rows):
                column = units[first : first + rows]
                for row, unit in enumerate(column):
                    y = (_TOP + _BOTTOM + (2 * row + 1 - len(column)) * size) // 2
                    yield Place(side, fleet, *unit, middle + (away if side else -away), y, size)
                away += size


def _ranked(fleet: Counts, kinds: range) -> list[tuple[int, int]]:
    return [(kind, rank) for kind in kinds for rank in range(fleet[kind])]


def _defences(forces: Counts) -> Iterator[Place]:
    """On the planet's face, from the side that looks at the raiders."""
    units = _ranked(forces[1, 0], range(SHIPS, forces.shape[2]))
    for size in range(_LARGEST_DEFENCE, 0, -1):
        steps = range(-(planet.RADIUS // size) * size, planet.RADIUS, size)
        reach = planet.RADIUS - size / 2
        spots = [(x, y) for x in steps for y in steps if math.hypot(x, y) <= reach]
        if len(spots) >= min(1.5 * len(units), len(units) + 20):  # some ground stays in sight
            break
    spots.sort(key=lambda spot: math.hypot(spot[0] + planet.RADIUS / 2, spot[1]))
    for unit, (x, y) in zip(units, spots, strict=False):
        yield Place(1, 0, *unit, planet.CENTRE[0] + x, planet.CENTRE[1] + y, size)
