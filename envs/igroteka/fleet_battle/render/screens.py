"""The screens of the raid and the duel."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from igroteka.engine.records import blank
from igroteka.engine.state import SEATS
from igroteka.fleet_battle.amendments import amended
from igroteka.fleet_battle.catalogue import CATALOGUE, NAMES, SHIPS
from igroteka.fleet_battle.games import ALLY, MAIN, ORDER, SHARES, Battle, Duel, Order, Purse, Raid
from igroteka.fleet_battle.render import space
from igroteka.fleet_battle.render.desk import Desk, draw_desk
from igroteka.fleet_battle.rules import duel, raid
from igroteka.fleet_battle.rules.planets import TURNS
from igroteka.fleet_battle.rules.skirmish import value_of
from igroteka.fleet_battle.simulator.report import Report, listing, report_of, report_text
from igroteka.fleet_battle.simulator.scenario import Scenario
from igroteka.fleet_battle.state import ATTACKER, DEFENDER, Result
from igroteka.kit import Frame, Keys, Options, Screen
from igroteka.viewer.text import write_centred

FILM_FPS = 15


def _units(counts: Any) -> dict[str, int]:
    totals = np.atleast_2d(counts).sum(axis=0)
    return {name: int(count) for name, count in zip(NAMES, totals, strict=True) if count}


def _counts(fleet: dict[str, Any]) -> Any:
    return np.array([fleet["units"].get(name, 0) for name in NAMES])


def _defences(fleets: list[dict[str, Any]]) -> list[str]:
    units = [pair for fleet in fleets for pair in fleet["units"].items()]
    lines = [f"  {count} {name}" for name, count in units if CATALOGUE[name].defence]
    return ["defences:", *lines] if lines else []


def _refought(world: Any, battle: Battle, names: tuple[tuple[str, ...], ...]) -> Report:
    """A battle is a function of its key, so fighting it again gives its report."""
    counts = battle.forces.astype(np.int64)
    present = tuple(own if counts[side, ALLY].any() else own[:1] for side, own in enumerate(names))
    scenario = Scenario(
        CATALOGUE, counts, present, battle.mission, battle.resources, kinds=world.kinds
    )
    return report_of(scenario, int(battle.key))


class _FleetScreen(Screen):
    film_fps = FILM_FPS

    def __init__(self, options: Options, world: Any) -> None:
        self._world = world._replace(scratch=np.zeros_like(world.scratch))
        self._desk: Desk | None = None  # until a person plays

    def _in(self, game: Any) -> Any:
        return amended(game, self._world)

    def _costs(self, game: Any) -> list[int]:
        return list(self._in(game).kinds["cost"])

    def ended(self, frame: Frame) -> Frame:
        frame = frame.copy()
        write_centred(frame, "enter: play again", space.WIDTH // 2, len(frame) - 20, space.GOLD, 2)
        return frame

    def _film(self, game: Any, report: Report | None, verdict: str) -> Iterator[Frame]:
        rest = self.draw(game)
        if report is not None:
            fleets = [fleet for side in report["fleets"].values() for fleet in side]
            below = draw_desk(
                self._costs(game),
                {fleet["name"]: _counts(fleet) for fleet in fleets},
                _defences(fleets),
                None,
            )
            frames = [np.vstack([above, below]) for above in space.battle_frames(report, verdict)]
            yield from frames + frames[-1:] * FILM_FPS
        yield from [rest] * (1 if self._desk else FILM_FPS)


class RaidScreen(_FleetScreen):
    def follow(self, game: Raid) -> None:
        order = self._desk.action[ORDER] if self._desk else Order.ATTACK
        self._desk = Desk([SHARES] * ORDER + [len(Order)])
        self._desk.action[ORDER] = order

    def act(self, game: Raid, keys: Keys) -> Any | None:
        if self._desk is None:
            self.follow(game)
        assert self._desk is not None
        return self._desk.action.copy() if self._desk.take(keys) else None

    def draw(self, game: Raid) -> Frame:
        desk, forces = None if game.over else self._desk, game.report.forces
        ships, columns, more = game.purse.ships, {"owned": game.purse.ships}, ["saving"]
        if desk is not None:
            purse = blank(Purse)
            purse.treasury, purse.ships[:] = game.purse.treasury, ships
            order, asked = raid.outfit(self._in(game), purse, desk.action), desk.action[ORDER]
            ships, columns["to buy"] = purse.ships, purse.ships - ships
            fee = f" (fee {raid.FEES[asked]:,}{'' if order == asked else ': too dear'})"
            more.append(f"order: {Order(asked).name}{fee * bool(raid.FEES[asked])}")
        if game.over:
            above = space.standoff((_units(ships), {}), "the raid is over", (" ", " "))
        else:
            own, foes = ships + forces[ATTACKER, ALLY], forces[DEFENDER].sum(axis=0)
            captions = (
                f"fleet{' and ally' * bool(forces[ATTACKER, ALLY].any())}: "
                f"worth {value_of(self._in(game), own):,}",
                f"as scouted: worth {value_of(self._in(game), foes):,}",
            )
            title = f"turn {game.turn + 1} of {TURNS}"
            above = space.standoff((_units(own), _units(foes)), title, captions)
        return np.vstack(
            [above, draw_desk(self._costs(game), columns, self._notes(game), desk, more)]
        )

    def film(self, game: Raid) -> Iterator[Frame]:
        return self._film(game, self._report(game), self._verdict(game))

    def text(self, game: Raid) -> str:
        report = self._report(game)
        lines = [report_text(report, comments=False), ""] if report else []
        lines += [
            f"after {game.turn} of {TURNS} turns",
            f"ships {listing(_units(game.purse.ships))}",
        ]
        return "\n".join([*lines, *self._notes(game)]) + "\n"

    def _report(self, game: Raid) -> Report | None:
        names = ("raider", "ally"), ("planet", "orbit")
        return _refought(self._in(game), game.battle, names) if game.fought else None

    def _verdict(self, game: Raid) -> str:
        battle = game.battle
        if not game.fought:
            return "no battle"
        if battle.result != Result.ATTACKER_WINS:
            return "a draw" if battle.result == Result.DRAW else "defeat"
        mission = ("", ", infected", ", destroyed")[battle.mission * int(battle.mission_done)]
        return f"victory: {battle.plunder:,}{mission}"

    def _notes(self, game: Raid) -> list[str]:
        worth, forces = raid.net_worth(self._in(game), game.purse), game.report.forces
        notes = [f"treasury {game.purse.treasury:,}", f"tribute {game.purse.tribute:,} a turn"]
        notes += [f"net worth {worth:,} ({worth - game.starting_worth:+,})"]
        notes += [f"last turn, {self._verdict(game)}"] * bool(game.turn)
        if game.over:
            return [*notes, f"{game.wins} wins, {game.draws} draws, {game.losses} losses"]
        notes += ["", f"the planet has about {game.report.resources:,}"]
        for heading, fleet in (
            ("on it:", forces[DEFENDER, MAIN]),
            ("in orbit:", forces[DEFENDER, ALLY]),
            ("an ally joins with:", forces[ATTACKER, ALLY]),
        ):
            if fleet.any():
                notes += [heading, *(f"  {count} {name}" for name, count in _units(fleet).items())]
        return notes


class DuelScreen(_FleetScreen):
    """Two people buy in turn; the first one's choice is hidden from the second."""

    _seat = 0  # of the person who is buying
    _actions: Any = None

    def follow(self, game: Duel) -> None:
        self._desk, self._seat = Desk([SHARES] * SHIPS), 0 if self.people[0] else 1
        self._actions = np.zeros((2, SHIPS), np.int64)

    def act(self, game: Duel, keys: Keys) -> Any | None:
        if self._desk is None:
            self.follow(game)
        assert self._desk is not None
        if not self._desk.take(keys):
            return None
        self._actions[self._seat] = self._desk.action
        if self._seat == 0 and self.people[1]:
            self._desk, self._seat = Desk([SHARES] * SHIPS), 1
            return None
        return self._actions

    def draw(self, game: Duel) -> Frame:
        left, right = game.admirals[0], game.admirals[1]
        desk = None if game.over else self._desk
        title = f"battle {game.turn + 1} of {duel.BATTLES}"
        columns = {"left": left.ships, "right": right.ships}
        if desk is not None:
            bought, admiral = np.zeros(len(NAMES), np.int64), game.admirals[self._seat]
            duel.line_up(self._in(game), admiral, desk.action, blank(Battle), 0, bought)
            title, columns["to buy"] = f"{title}: {SEATS[self._seat]} buys", bought
        if game.over:
            title = _leader(left.destroyed - right.destroyed, "wins", "a draw")
        captions = f"left destroyed {left.destroyed:,}", f"right destroyed {right.destroyed:,}"
        above = space.standoff((_units(left.ships), _units(right.ships)), title, captions)
        return np.vstack([above, draw_desk(self._costs(game), columns, self._notes(game), desk)])

    def film(self, game: Duel) -> Iterator[Frame]:
        left, right = (duel.lost_value(self._in(game), game.battle, side) for side in range(2))
        verdict = _leader(right - left, f"gains {abs(right - left):,}", "even")
        return self._film(game, self._report(game), verdict)

    def text(self, game: Duel) -> str:
        report = self._report(game)
        lines = [report_text(report, comments=False, sides=SEATS), ""] if report else []
        lines.append(f"after {game.turn} of {duel.BATTLES} battles")
        for seat, name in enumerate(SEATS):
            admiral = game.admirals[seat]
            ships = listing(_units(admiral.ships))
            lines.append(f"{name} has destroyed {admiral.destroyed:,}, and has {ships}")
        return "\n".join(lines) + "\n"

    def _report(self, game: Duel) -> Report | None:
        return (
            _refought(self._in(game), game.battle, (("left",), ("right",))) if game.turn else None
        )

    def _notes(self, game: Duel) -> list[str]:
        notes = [f"income {duel.INCOME:,} a battle"]
        for seat, name in enumerate(SEATS if game.turn else ()):
            bought = [f"{n} {kind}" for kind, n in _units(game.admirals[seat].bought).items()]
            notes += ["", f"{name} last bought:"]
            notes += [" " + ", ".join(bought[i : i + 2]) for i in range(0, len(bought), 2)]
        return notes


def _leader(lead: int, does: str, level: str) -> str:
    return f"{SEATS[int(lead < 0)]} {does}" if lead else level
