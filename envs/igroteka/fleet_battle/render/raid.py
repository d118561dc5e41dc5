"""The raid's screen. Before a battle it shows the scouts' report, and never the planet itself."""

from typing import Any

import numpy as np

from igroteka.engine.records import blank
from igroteka.fleet_battle.catalogue import KINDS
from igroteka.fleet_battle.games import ALLY, MAIN, ORDER, SAVING, SHARES, Order, Purse, Raid
from igroteka.fleet_battle.render import card, guides, orders
from igroteka.fleet_battle.render.desk import Desk
from igroteka.fleet_battle.render.layout import DIM, FLEET_COLOURS, GOLD, GREY, PANEL, WHITE, fill
from igroteka.fleet_battle.render.ledger import Verdict, colour_of
from igroteka.fleet_battle.render.lettering import (
    RIGHT,
    Piece,
    counted,
    figure,
    signed,
    width_of,
    write,
)
from igroteka.fleet_battle.render.planet import Globe
from igroteka.fleet_battle.render.screens import FleetScreen, listed, named
from igroteka.fleet_battle.render.space import Caption, Formation, draw_finale
from igroteka.fleet_battle.render.table import SHARE, Column, FleetTable
from igroteka.fleet_battle.rules import raid
from igroteka.fleet_battle.rules.planets import SCOUTING_ERROR, TURNS
from igroteka.fleet_battle.rules.skirmish import value_of
from igroteka.fleet_battle.simulator.report import report_text
from igroteka.fleet_battle.state import ATTACKER, DEFENDER, Counts, Mission, Result
from igroteka.kit import Frame, Guide, Keys

(_OWN, _ALLY), (_FOE, _ORBIT) = FLEET_COLOURS


class RaidScreen(FleetScreen):
    names = ("raider", "ally"), ("planet", "orbit")

    def guide(self) -> Guide:
        return guides.RAID

    def follow(self, game: Raid) -> None:
        order = self._desk.action[ORDER] if self._desk else Order.ATTACK
        self._desk = self._new_desk(game, [SHARES] * ORDER + [len(Order)])
        self._desk.action[ORDER] = order

    def act(self, game: Raid, keys: Keys) -> Any | None:
        if self._desk is None:
            self.follow(game)
        assert self._desk is not None
        return self._desk.action.copy() if self._desk.take(keys, _foes(game)) else None

    def text(self, game: Raid) -> str:
        report, forces = self._report(game), game.report.forces
        worth = raid.net_worth(self._in(game), game.purse)
        lines = [report_text(report, comments=False), ""] if report else []
        lines += [f"after {game.turn} of {TURNS} turns", f"ships {listed(game.purse.ships)}"]
        lines += [f"treasury {game.purse.treasury:,}", f"tribute {game.purse.tribute:,} a turn"]
        lines += [f"net worth {worth:,} ({worth - game.starting_worth:+,})"]
        lines += [f"last turn, {_in_brief(game)}"] * bool(game.turn)
        if game.over:
            lines.append(f"{game.wins} wins, {game.draws} draws, {game.losses} losses")
            return "\n".join(lines) + "\n"
        lines += ["", f"the planet has about {game.report.resources:,}"]
        for heading, fleet in (
            ("on it:", forces[DEFENDER, MAIN]),
            ("in orbit:", forces[DEFENDER, ALLY]),
            ("an ally joins with:", forces[ATTACKER, ALLY]),
        ):
            if fleet.any():
                lines += [heading, *(f"  {count} {name}" for name, count in named(fleet).items())]
        return "\n".join(lines) + "\n"

    def _fought(self, game: Raid) -> bool:
        return bool(game.fought)

    def _title(self, game: Raid, turn: int) -> str:
        return f"Turn {turn + 1} of {TURNS}"

    def _figures(self, game: Raid) -> list[tuple[str, str]]:
        worth = raid.net_worth(self._in(game), game.purse)
        return [
            ("Treasury", figure(game.purse.treasury)),
            ("Tribute", f"{figure(game.purse.tribute)} a turn"),
            ("Net worth", figure(worth)),
            ("Profit", signed(worth - game.starting_worth)),
        ]

    def _globe(self, game: Raid, after: bool) -> Globe:
        done = after and game.battle.mission_done
        return Globe(int(game.turn) - 1, int(game.battle.mission if done else Mission.ATTACK))

    def _verdict(self, game: Raid) -> Verdict:
        return orders.verdict(self._in(game), game.battle)

    def _outfitted(self, game: Raid) -> tuple[Purse, Order]:
        """What the desk's action would leave, and the order that it would come to."""
        purse = blank(Purse)
        purse.treasury, purse.ships[:] = game.purse.treasury, game.purse.ships
        if self._desk is None or game.over:
            return purse, Order.PASS
        return purse, Order(raid.outfit(self._in(game), purse, self._desk.action))

    def _table(self, game: Raid) -> FleetTable:
        own, ally = game.purse.ships, game.report.forces[ATTACKER, ALLY]
        kinds, columns = self._in(game).kinds, [Column(("", "Own"), own, _OWN)]
        if game.over:
            return FleetTable(kinds, KINDS, columns, np.zeros_like(own), (_OWN, _FOE))
        if self._desk is not None:
            columns.insert(0, Column(("", "Buy"), self._outfitted(game)[0].ships - own, GOLD))
        columns += [Column(("", "Ally"), ally, _ALLY)] * bool(ally.any())
        columns.append(Column(("Foe,", "about"), _foes(game), _FOE))
        more = ("Saving", "Order") if self._desk else ()
        return FleetTable(kinds, KINDS, columns, _foes(game), (_OWN, _FOE), more)

    def _draw_plan(self, frame: Frame, game: Raid) -> None:
        forces, table = game.report.forces.copy(), self._table(game)
        forces[ATTACKER, MAIN] = self._outfitted(game)[0].ships
        Formation(forces, Globe(int(game.turn))).draw(frame, forces, self._captions(game, forces))
        table.draw(frame, self._desk)
        if self._desk is not None:
            self._draw_orders(frame, game, table, self._desk)

    def _captions(self, game: Raid, forces: Counts) -> tuple[Caption, Caption]:
        world, own = self._in(game), forces[ATTACKER, MAIN]

        def worth(name: str, side: int, fleet: int) -> list[Piece]:
            value = value_of(world, forces[side, fleet])
            pieces = [(name, FLEET_COLOURS[side][fleet]), (figure(value, 9), WHITE)]
            return pieces if value or fleet == MAIN else []

        cargo, resources = own @ world.kinds["cargo"], game.report.resources
        return (
            [
                worth("Your fleet is worth", ATTACKER, MAIN) + worth("  an ally's", ATTACKER, ALLY),
                [
                    (f"{counted(own.sum(), 'ship')}, with cargo space for", GREY),
                    (figure(cargo), WHITE),
                ],
            ],
            [
                worth("The defenders are worth", DEFENDER, MAIN)
                + worth("  in orbit", DEFENDER, ALLY),
                [
                    (f"Scouts err by up to {SCOUTING_ERROR:.0%}.   Resources", GREY),
                    (figure(resources), GOLD),
                ],
            ],
        )

    def _draw_orders(self, frame: Frame, game: Raid, table: FleetTable, desk: Desk) -> None:
        """The two rows under the units, and their cards."""
        (purse, given), asked = self._outfitted(game), Order(desk.action[ORDER])
        write(
            frame,
            f"{figure(purse.treasury)} stays in the treasury",
            SHARE + 70,
            table.row_top(SAVING),
        )
        x, y = 130, table.row_top(ORDER)
        for order in Order:
            name = order.name.capitalize()
            fill(frame, x, y - 2, width_of(name) + 12, 19, GOLD if order == asked else DIM)
            write(frame, name, x + 7, y, PANEL if order == asked else WHITE)
            x += width_of(name) + 16
        text, colour = orders.remark(table.kinds, asked, given, purse.ships)
        write(frame, text, card.EDGE - 10, y, colour, RIGHT)
        if desk.foe is not None or desk.reads_help:
            return
        if desk.row == SAVING:
            card.draw_note(frame, "Saving", orders.SAVING_NOTE)
        elif desk.row == ORDER:
            card.draw_note(
                frame, "Order", orders.explain(table.kinds, asked, game.report.resources)
            )

    def _draw_ending(self, frame: Frame, game: Raid) -> None:
        profit = raid.net_worth(self._in(game), game.purse) - game.starting_worth
        lines = (
            f"Battles won: {game.wins}, drawn: {game.draws}, lost: {game.losses}.",
            f"You plundered {figure(game.plunder)}.",
        )
        draw_finale(frame, f"Profit {signed(profit)}", colour_of(profit), lines)


def _foes(game: Raid) -> Counts:
    return np.asarray(game.report.forces[DEFENDER].sum(axis=0))


def _in_brief(game: Raid) -> str:
    battle = game.battle
    if not game.fought:
        return "no battle"
    if battle.result != Result.ATTACKER_WINS:
        return "a draw" if battle.result == Result.DRAW else "defeat"
    mission = ("", ", infected", ", destroyed")[battle.mission * int(battle.mission_done)]
    return f"victory: {battle.plunder:,}{mission}"
