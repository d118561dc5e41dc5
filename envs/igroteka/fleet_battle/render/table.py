"""The table of units, in which a person sets the shares and sees how one unit meets the others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.games import SHARES
from igroteka.fleet_battle.render import card
from igroteka.fleet_battle.render.card import Subject
from igroteka.fleet_battle.render.desk import Desk
from igroteka.fleet_battle.render.facts import LABELS, Match, match
from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.render.layout import (
    BAD,
    CURSOR,
    DIM,
    FOOT_TOP,
    GOLD,
    GOOD,
    GREY,
    LINE,
    PANEL_TOP,
    SHIELD,
    STRIPE,
    WHITE,
    fill,
)
from igroteka.fleet_battle.render.lettering import RIGHT, figure, width_of, write
from igroteka.fleet_battle.state import Counts, Kind
from igroteka.kit import Frame, Records
from igroteka.viewer.text import Colour

_HEADINGS, _FIRST_ROW = PANEL_TOP + 6, PANEL_TOP + 2 * LINE + 9
_ICON, _NAME, _MARKS, _COST, SHARE = 22, 40, 157, 274, 286  # across the window
_COUNTS, _COUNT_WIDTH = 344, 62
_DEALT, _TAKEN = 606, 728


class Column(NamedTuple):
    heading: tuple[str, str]
    counts: Counts
    colour: Colour


class FleetTable(NamedTuple):
    kinds: Records[Kind]
    units: int  # how many of the catalogue's it lists
    columns: Sequence[Column]  # up to four
    foes: Counts
    colours: tuple[Colour, Colour]  # of one's own units, and of the foe's
    more: Sequence[str] = ()  # the action's parts that follow the ships'

    def row_top(self, part: int) -> int:
        """Of the text of a part of the action."""
        return self._top(part if part < SHIPS else part - SHIPS + self.units)

    def draw(self, frame: Frame, desk: Desk | None) -> None:
        """With the card of the chosen unit, if there is one."""
        subject = self._subject(desk)
        for row in range(0, self.units + len(self.more), 2):
            self._shade(frame, self._top(row), STRIPE)
        if desk is not None:
            self._draw_choice(frame, desk)
        write(frame, "Cost", _COST, _HEADINGS + LINE, GREY, RIGHT)
        for kind in range(self.units):
            self._draw_unit(
                frame, kind, subject.colour if subject and subject.kind == kind else None
            )
        for i, column in enumerate(self.columns, 1):
            x = _COUNTS + _COUNT_WIDTH * i
            for j, line in enumerate(column.heading):
                write(frame, line, x, _HEADINGS + LINE * j, column.colour, RIGHT)
            for kind in np.flatnonzero(column.counts).tolist():
                write(frame, str(column.counts[kind]), x, self._top(kind), column.colour, RIGHT)
        if subject is not None:
            self._draw_matches(frame, subject)
        if desk is not None and desk.reads_help:
            card.draw_help(frame)
        elif subject is not None:
            card.draw_card(frame, self.kinds, subject)

    def _subject(self, desk: Desk | None) -> Subject | None:
        """An onlooker's is the foe's main kind."""
        if desk is not None:
            foe, row = desk.foe, desk.row
        else:
            foe, row = (
                int(np.argmax(self.foes * self.kinds["cost"])) if self.foes.any() else None,
                0,
            )
        if foe is not None:
            return Subject(foe, self.colours[1], np.arange(KINDS) < SHIPS, BAD, GOOD)
        return Subject(row, self.colours[0], self.foes, GOOD, BAD) if row < SHIPS else None

    @property
    def _pitch(self) -> int:
        return (FOOT_TOP - _FIRST_ROW) // (self.units + len(self.more))

    def _top(self, row: int) -> int:
        return _FIRST_ROW + self._pitch * row + (self._pitch - LINE) // 2 + 2

    def _shade(self, frame: Frame, top: int, colour: Colour) -> None:
        fill(frame, 4, top - 2 - (self._pitch - LINE) // 2, card.EDGE - 8, self._pitch, colour)

    def _draw_choice(self, frame: Frame, desk: Desk) -> None:
        self._shade(frame, self.row_top(desk.row), CURSOR)
        write(frame, "Share", SHARE, _HEADINGS + LINE, GREY)
        for part, name in enumerate(self.more, SHIPS):
            write(frame, name, _NAME, self.row_top(part), GOLD)
        for part, share in enumerate(desk.action[: SHIPS + 1]):  # the ships', and saving's
            for level in range(SHARES - 1):
                colour = GOLD if share > level else DIM
                fill(frame, SHARE + 14 * level, self.row_top(part) + 1, 12, 12, colour)

    def _draw_unit(self, frame: Frame, kind: int, chosen: Colour | None) -> None:
        y, is_ship = self._top(kind), kind < SHIPS
        colour = chosen or self.colours[not is_ship]
        stamp(frame, kind, _ICON, y + 7, colour, self._pitch + 1)
        write(frame, LABELS[kind], _NAME, y, chosen or (WHITE if is_ship else GREY))
        write(frame, figure(self.kinds[kind].cost, 7), _COST, y, GREY, RIGHT)
        foes = np.flatnonzero(self.foes).tolist() if is_ship else []
        if any(match(self.kinds, kind, foe).rapid_fire > 1 for foe in foes):
            write(frame, "▲", _MARKS, y, GOOD)
        if any(match(self.kinds, foe, kind).rapid_fire > 1 for foe in foes):
            write(frame, "▼", _MARKS + 16, y, BAD)

    def _draw_matches(self, frame: Frame, subject: Subject) -> None:
        unit, colour = subject.kind, subject.colour
        fill(frame, _DEALT - 4, _HEADINGS, 1, self._top(self.units - 1) + 16 - _HEADINGS, DIM)
        stamp(frame, unit, _DEALT + 18, _HEADINGS + 7, colour, LINE + 1)
        write(frame, "'s shots", _DEALT + 30, _HEADINGS, GREY)
        write(frame, "to kill it", _DEALT + 8, _HEADINGS + LINE, GREY)
        write(frame, "Its shots", _TAKEN + 8, _HEADINGS, GREY)
        write(frame, "to kill", _TAKEN + 8, _HEADINGS + LINE, GREY)
        stamp(
            frame, unit, _TAKEN + 24 + width_of("to kill"), _HEADINGS + LINE + 7, colour, LINE + 1
        )
        for other in range(self.units):
            y, shade = self._top(other), WHITE if subject.opponents[other] else GREY
            _draw_match(frame, match(self.kinds, unit, other), _DEALT, y, shade, subject.dealt)
            _draw_match(frame, match(self.kinds, other, unit), _TAKEN, y, shade, subject.taken)


def _draw_match(frame: Frame, met: Match, x: int, y: int, shade: Colour, rapid: Colour) -> None:
    write(frame, figure(met.shots, 4) if met.shots else "-", x + 48, y, shade, RIGHT)
    if met.stopped:
        write(frame, "◆", x + 51, y, SHIELD)
    if met.rapid_fire > 1:
        write(frame, f"x{figure(met.rapid_fire, 3)}", x + 69, y, rapid)
