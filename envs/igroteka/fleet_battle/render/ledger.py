"""The panel under a battle: what each side has left, the rounds so far, and what came of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from igroteka.fleet_battle.render.facts import LABELS
from igroteka.fleet_battle.render.fought import Course, Names
from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.render.layout import (
    BAD,
    DIM,
    FLEET_COLOURS,
    FOOT_TOP,
    GOLD,
    GOOD,
    GREY,
    LINE,
    MARGIN,
    PANEL_TOP,
    SHIELD,
    STRIPE,
    WHITE,
    WIDTH,
    fill,
)
from igroteka.fleet_battle.render.lettering import (
    CENTRE,
    LEFT,
    RIGHT,
    figure,
    signed,
    write,
    write_pieces,
)
from igroteka.fleet_battle.state import ROUNDS
from igroteka.kit import Frame
from igroteka.viewer.text import Colour

_TOP, _SIDE_WIDTH, _MIDDLE = PANEL_TOP + 8, 366, WIDTH // 2
_BAR = 100  # the longest, of a round's damage


class Verdict(NamedTuple):
    title: str
    colour: Colour
    reasons: Sequence[str]  # up to two lines
    account: Sequence[tuple[str, int]]  # up to five sums, of which the last is the total


def draw_ledger(frame: Frame, course: Course, names: Names, rounds: int) -> None:
    """As things stand after so many `rounds`."""
    fill(frame, _SIDE_WIDTH, PANEL_TOP, WIDTH - 2 * _SIDE_WIDTH, FOOT_TOP - PANEL_TOP, STRIPE)
    write(frame, "Round", _MIDDLE, _TOP, GREY, CENTRE)
    for number in range(ROUNDS):
        colour = WHITE if number < rounds else DIM
        write(frame, str(number + 1), _MIDDLE, _TOP + LINE * (number + 1), colour, CENTRE)
    for side in range(2):
        _draw_fleets(frame, course, side, names[side], rounds)
        _draw_rounds(frame, course, side, rounds)
    legend = ("Damage:", GREY), ("to armour,", GOLD), ("stopped by shields", SHIELD)
    write_pieces(frame, legend, _MIDDLE, _TOP + LINE * (ROUNDS + 1) + 2, CENTRE)


def draw_verdict(frame: Frame, verdict: Verdict) -> None:
    left, right = _SIDE_WIDTH + MARGIN, WIDTH - _SIDE_WIDTH - MARGIN
    y = _TOP + LINE * (ROUNDS + 2) + 8
    fill(frame, left, y, right - left, 1, DIM)
    write(frame, verdict.title, _MIDDLE, y + 10, verdict.colour, CENTRE, 3)
    y += 42
    for reason in verdict.reasons:
        write(frame, reason, _MIDDLE, y, WHITE, CENTRE)
        y += LINE
    for i, (name, amount) in enumerate(verdict.account, 1):
        write(frame, name, left + 60, y + 6, WHITE if i == len(verdict.account) else GREY)
        write(frame, signed(amount), right - 60, y + 6, colour_of(amount), RIGHT)
        y += LINE


def colour_of(gain: int) -> Colour:
    return GOOD if gain > 0 else BAD if gain < 0 else WHITE


def _draw_fleets(
    frame: Frame, course: Course, side: int, names: Sequence[str], rounds: int
) -> None:
    left, y = MARGIN + side * (WIDTH - _SIDE_WIDTH), _TOP
    right = left + _SIDE_WIDTH - 2 * MARGIN
    fleets = list(zip(names, course.forces[0, side], course.forces[rounds, side], strict=False))
    lines = np.count_nonzero(course.forces[0, side]) + 2 * len(fleets)
    pitch = min((FOOT_TOP - _TOP) // int(lines), 30)
    for (name, start, now), colour in zip(fleets, FLEET_COLOURS[side], strict=False):
        if not start.any():
            continue
        write(frame, name.capitalize(), left, y, colour)
        lost = figure((start - now) @ course.kinds["cost"])
        write_pieces(frame, [("lost", GREY), (lost, WHITE)], right, y, RIGHT)
        for kind in np.flatnonzero(start).tolist():
            y += pitch
            shade = WHITE if now[kind] else GREY
            stamp(frame, kind, left + 12, y + 7, colour, pitch, mirrored=side == 1)
            write(frame, LABELS[kind], left + 32, y, shade)
            fill(frame, left + 162, y + 2, 60, 10, DIM)
            fill(frame, left + 162, y + 2, -(-60 * now[kind] // start[kind]), 10, colour)
            write(frame, f"{now[kind]} of {start[kind]}", right, y, shade, RIGHT)
        y += 2 * pitch


def _draw_rounds(frame: Frame, course: Course, side: int, rounds: int) -> None:
    """A side's fire, from the middle outwards."""
    out, align, colour = (
        (1, LEFT, FLEET_COLOURS[1][0]) if side else (-1, RIGHT, FLEET_COLOURS[0][0])
    )
    columns = {"Damage": 44, "Shots": 136, "Kills": 200}
    for heading, away in columns.items():
        write(frame, heading, _MIDDLE + out * away, _TOP, colour, align)
    most = (course.totals["damage"] + course.totals["absorbed"]).max(initial=1)
    foes = course.forces[:, 1 - side].sum(axis=(1, 2))
    for number, totals in enumerate(course.totals[:rounds, side]):
        y, away = _TOP + LINE * (number + 1), columns["Shots"] - _BAR - 10
        for harm, shade in ((totals["damage"], GOLD), (totals["absorbed"], SHIELD)):
            length = int(np.ceil(_BAR * harm / most))
            fill(frame, _MIDDLE + (away if side else -away - length), y + 2, length, 10, shade)
            away += length
        counts = {"Shots": totals["shots"], "Kills": foes[number] - foes[number + 1]}
        for heading, count in counts.items():
            write(frame, figure(count, 5), _MIDDLE + out * columns[heading], y, WHITE, align)
