"""The duel's screen. Two people buy in turn, and the second sees nothing of the first's choice."""

from typing import Any

import numpy as np

from igroteka.engine.records import blank
from igroteka.engine.state import SEATS
from igroteka.fleet_battle.catalogue import KINDS, SHIPS
from igroteka.fleet_battle.games import MAIN, SHARES, Battle, Duel
from igroteka.fleet_battle.render import guides
from igroteka.fleet_battle.render.layout import FLEET_COLOURS, GOLD, GREY, WHITE
from igroteka.fleet_battle.render.ledger import Verdict
from igroteka.fleet_battle.render.lettering import counted, figure
from igroteka.fleet_battle.render.screens import FleetScreen, listed
from igroteka.fleet_battle.render.space import Caption, Formation, draw_finale
from igroteka.fleet_battle.render.table import Column, FleetTable
from igroteka.fleet_battle.rules import duel
from igroteka.fleet_battle.rules.skirmish import value_of
from igroteka.fleet_battle.simulator.report import report_text
from igroteka.fleet_battle.state import Counts
from igroteka.kit import Frame, Guide, Keys
from igroteka.viewer.text import Colour

_TITLES = tuple(seat.capitalize() for seat in SEATS)
_COLOURS = tuple(colours[MAIN] for colours in FLEET_COLOURS)


class DuelScreen(FleetScreen):
    names = tuple((seat,) for seat in SEATS)
    _seat = 0  # of the person who is buying
    _actions: Any = None

    def guide(self) -> Guide:
        return guides.DUEL

    def follow(self, game: Duel) -> None:
        self._seat = 0 if self.people[0] else 1
        self._desk = self._new_desk(game, [SHARES] * SHIPS)
        self._actions = np.zeros((2, SHIPS), np.int64)

    def act(self, game: Duel, keys: Keys) -> Any | None:
        if self._desk is None:
            self.follow(game)
        assert self._desk is not None
        if not self._desk.take(keys, self._foes(game)):
            return None
        self._actions[self._seat] = self._desk.action
        if self._seat == 0 and self.people[1]:
            self._desk, self._seat = self._new_desk(game, [SHARES] * SHIPS), 1
            self._desk.reads_result = False
            return None
        return self._actions

    def text(self, game: Duel) -> str:
        report = self._report(game)
        lines = [report_text(report, comments=False, sides=SEATS), ""] if report else []
        lines.append(f"after {game.turn} of {duel.BATTLES} battles")
        for seat, name in enumerate(SEATS):
            admiral = game.admirals[seat]
            ships = listed(admiral.ships)
            lines.append(f"{name} has destroyed {admiral.destroyed:,}, and has {ships}")
        return "\n".join(lines) + "\n"

    def _fought(self, game: Duel) -> bool:
        return bool(game.turn)

    def _title(self, game: Duel, turn: int) -> str:
        buying = self._desk is not None and bool(turn == game.turn)
        return f"Battle {turn + 1} of {duel.BATTLES}" + f": {SEATS[self._seat]} buys" * buying

    def _figures(self, game: Duel) -> list[tuple[str, str]]:
        return [
            (f"{title} has destroyed", figure(game.admirals[seat].destroyed))
            for seat, title in enumerate(_TITLES)
        ]

    def _foes(self, game: Duel) -> Counts:
        """The other's survivors, and what they bought last and may buy again."""
        other = game.admirals[1 - self._seat]
        return np.asarray(other.ships + other.bought)

    def _purchase(self, game: Duel) -> Counts:
        bought = np.zeros(KINDS, np.int64)
        if self._desk is not None:
            admiral = game.admirals[self._seat]
            duel.line_up(self._in(game), admiral, self._desk.action, blank(Battle), 0, bought)
        return bought

    def _table(self, game: Duel) -> FleetTable:
        columns = []
        for seat in (self._seat, 1 - self._seat):
            admiral, title, colour = game.admirals[seat], _TITLES[seat], _COLOURS[seat]
            if self._desk is not None and seat == self._seat:
                columns += [Column(("", "Buy"), self._purchase(game), GOLD)]
                columns += [Column(("", "Own"), admiral.ships, colour)]
            else:
                columns += [Column((title, "has"), admiral.ships, colour)]
                columns += [Column(("Last", "buy"), admiral.bought, colour)]
        colours = _COLOURS[self._seat], _COLOURS[1 - self._seat]
        return FleetTable(self._in(game).kinds, SHIPS, columns, self._foes(game), colours)

    def _draw_plan(self, frame: Frame, game: Duel) -> None:
        forces = np.zeros_like(game.battle.forces)
        forces[:, MAIN] = game.admirals[0].ships, game.admirals[1].ships
        forces[self._seat, MAIN] += self._purchase(game)
        captions = [self._caption(game, seat, forces[seat, MAIN]) for seat in range(2)]
        Formation(forces, None).draw(frame, forces, captions)
        self._table(game).draw(frame, self._desk)

    def _caption(self, game: Duel, seat: int, ships: Counts) -> Caption:
        if self._desk is not None and seat == self._seat:
            money = f"You spend {figure(duel.INCOME + game.admirals[seat].credit)}"
            money += (
                " by your shares" if self._desk.action.any() else ", equally if no share is set"
            )
        else:
            money = f"Gets {duel.INCOME:,} more, and buys in secret"
        fleet = f"{_TITLES[seat]}: {counted(ships.sum(), 'ship')}, worth", _COLOURS[seat]
        return [fleet, (figure(value_of(self._in(game), ships)), WHITE)], [(money, GREY)]

    def _verdict(self, game: Duel) -> Verdict:
        lost = [duel.lost_value(self._in(game), game.battle, side) for side in range(2)]
        title, colour = _leader(
            lost[1] - lost[0], f"gains {figure(abs(lost[1] - lost[0]))}", "Even"
        )
        reasons = [
            f"{_TITLES[seat]} destroyed ships worth {figure(lost[1 - seat])}." for seat in range(2)
        ]
        return Verdict(title, colour, reasons, ())

    def _draw_ending(self, frame: Frame, game: Duel) -> None:
        lead = game.admirals[0].destroyed - game.admirals[1].destroyed
        margin = f"{figure(abs(lead))} more than the other" if lead else "as much as the other"
        line = f"In {duel.BATTLES} battles {'it' if lead else 'each'} destroyed {margin}."
        draw_finale(frame, *_leader(lead, "wins the duel", "The duel is drawn"), [line])


def _leader(lead: int, does: str, level: str) -> tuple[str, Colour]:
    seat = int(lead < 0)
    return (f"{_TITLES[seat]} {does}", _COLOURS[seat]) if lead else (level, GOLD)
