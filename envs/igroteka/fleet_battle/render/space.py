"""The upper part of the window: two sides facing each other, and their battle round by round."""

import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.simulator.report import Report
from igroteka.fleet_battle.state import SIDES
from igroteka.kit import Frame
from igroteka.viewer.text import CELL_WIDTH, Colour, write, write_centred

WIDTH, HEIGHT = 640, 290
COLOURS = ((110, 190, 255), (255, 120, 110))  # by side
WHITE, GREY, GOLD, SHIELD = (235, 235, 245), (140, 145, 165), (255, 215, 110), (90, 235, 220)

TOP, BOTTOM, MARGIN, DEPTH = 34, HEIGHT - 44, 24, 220  # where a side stands
VOLLEY_FRAMES, LOSS_FRAMES = 5, 3
MOST_BOLTS = 60  # drawn of a side's shots in a round

Units = Mapping[str, int]
Places = dict[str, list[tuple[int, int]]]


@functools.cache
def _sky() -> Frame:
    sky = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    sky[:] = np.linspace((6, 8, 22), (18, 14, 40), 8).repeat(-(-HEIGHT // 8), 0)[:HEIGHT, None]
    random = np.random.default_rng(8)
    shades = random.choice([70, 110, 170], (170, 1))
    sky[random.integers(HEIGHT, size=170), random.integers(WIDTH, size=170)] = shades
    return sky


class Formation:
    """A place for each unit of a side, in columns; the dead leave gaps."""

    def __init__(self, units: Units, side: int) -> None:
        self.side, total = side, max(sum(units.values()), 1)
        self.scale = 2 if total <= 56 else 1
        rows = min(math.ceil(math.sqrt(1.2 * total)), 7 * (3 - self.scale) + (total > 56))
        spacing = min(DEPTH / math.ceil(total / rows), 40)
        height = min((BOTTOM - TOP) / rows, 40)
        self.places: Places = {}
        number = 0
        for name, count in units.items():
            self.places[name] = []
            for column, row in (divmod(n, rows) for n in range(number, number + count)):
                x = int(MARGIN + DEPTH - (column + 0.5) * spacing)
                y = int((TOP + BOTTOM) / 2 + (row - (rows - 1) / 2) * height)
                self.places[name].append((WIDTH - x if side else x, y))
            number += count

    def standing(self, units: Units) -> list[tuple[int, int]]:
        return [place for name, count in units.items() for place in self.places[name][:count]]

    def draw(self, frame: Frame, units: Units) -> None:
        for name, count in units.items():
            for x, y in self.places[name][:count]:
                stamp(frame, name, x, y, COLOURS[self.side], self.scale, self.side == 1)


def standoff(sides: tuple[Units, Units], title: str, captions: tuple[str, str]) -> Frame:
    return _scene(
        [Formation(units, side) for side, units in enumerate(sides)], sides, title, captions
    )


def _scene(formations: list[Formation], sides: Any, title: str, captions: Any) -> Frame:
    frame = _sky().copy()
    write_centred(frame, title, WIDTH // 2, 8, WHITE, 2)
    for formation, units, caption in zip(formations, sides, captions, strict=True):
        formation.draw(frame, units)
        for i, line in enumerate(caption.split("\n")):
            x = WIDTH - 10 - CELL_WIDTH * len(line) if formation.side else 10
            write(frame, line, x, BOTTOM + 8 + 11 * i, COLOURS[formation.side])
    return frame


def battle_frames(report: Report, verdict: str) -> Iterator[Frame]:
    """The counts are the battle's own; which unit fires at which is only an illustration."""
    sides: list[dict[str, int]] = [{}, {}]
    for units, side in zip(sides, SIDES, strict=True):
        for fleet in report["fleets"][side]:
            for name, count in fleet["units"].items():
                units[name] = units.get(name, 0) + count
    formations = [Formation(units, side) for side, units in enumerate(sides)]
    random, captions = np.random.default_rng(0), ["", ""]
    for number, totals in enumerate(report["rounds"], 1):
        turns = [totals[side] for side in SIDES]
        captions = [_caption(own, foe) for own, foe in (turns, turns[::-1])]
        still = _scene(formations, sides, f"round {number}", captions)
        places = [np.array(formations[s].standing(sides[s])) for s in range(2)]
        bolts = [_bolts(random, places[s], places[1 - s], turns[s]) for s in range(2)]
        for step in range(1, VOLLEY_FRAMES + 1):
            frame = still.copy()
            for (starts, ends, stopped), colour in zip(bolts, COLOURS, strict=True):
                _volley(frame, starts, ends, stopped, step / VOLLEY_FRAMES, colour)
            yield frame
        sides = [turn["left"] for turn in turns]
        still = _scene(formations, sides, f"round {number}", captions)
        alive = {place for s in range(2) for place in formations[s].standing(sides[s])}
        wrecks = [(x, y) for x, y in np.vstack(places).tolist() if (x, y) not in alive]
        for step in range(LOSS_FRAMES):
            frame = still.copy()
            for x, y in wrecks:
                _ring(frame, x, y, 3 + 3 * step, (255, 230 - 70 * step, 140 - 60 * step))
                _ring(frame, x, y, 1 + 2 * step, GOLD)
            yield frame
    yield _scene(formations, sides, verdict, captions)


def _caption(own: dict[str, Any], foe: dict[str, Any]) -> str:
    return (
        f"{own['shots']:,} shots, {own['abilities']:,} abilities\n"
        f"shields took {foe['absorbed']:,.0f}, armour {foe['damage']:,.0f}\n"
        f"lost {sum(own['lost'].values())}, left {sum(own['left'].values())}"
    )


def _bolts(random: np.random.Generator, own: Any, foes: Any, turn: dict[str, Any]) -> Any:
    """Where each starts and ends, and whether a shield stops it: as often as shields did."""
    count = min(turn["shots"] + turn["abilities"], MOST_BOLTS)
    stopped = turn["absorbed"] / max(turn["absorbed"] + turn["damage"], 1)
    return random.choice(own, count), random.choice(foes, count), random.random(count) < stopped


def _volley(
    frame: Frame, starts: Any, ends: Any, stopped: Any, flown: float, colour: Colour
) -> None:
    shares = np.linspace(max(flown - 0.08, 0), flown, 32)[:, None, None]
    points = (starts + (ends - starts) * shares).astype(int)
    frame[points[..., 1], points[..., 0]] = colour
    if flown == 1:
        for (x, y), shielded in zip(ends.tolist(), stopped, strict=True):
            _ring(frame, x, y, 12 if shielded else 2, SHIELD if shielded else GOLD)


def _ring(frame: Frame, x: int, y: int, radius: int, colour: Colour) -> None:
    angles = np.linspace(0, 2 * np.pi, 8 * radius)
    frame[
        (y + radius * np.sin(angles)).round().astype(int),
        (x + radius * np.cos(angles)).round().astype(int),
    ] = colour
