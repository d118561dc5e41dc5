"""What the screens of the raid and the duel share: a plan, then a battle, then its result."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from igroteka.fleet_battle.amendments import amended
from igroteka.fleet_battle.catalogue import NAMES
from igroteka.fleet_battle.games import World
from igroteka.fleet_battle.market import at_market
from igroteka.fleet_battle.render import volleys
from igroteka.fleet_battle.render.desk import Desk
from igroteka.fleet_battle.render.fought import Course, Names, course_of, scenario_of
from igroteka.fleet_battle.render.layout import (
    BAND,
    FOOT_TOP,
    GOLD,
    HEIGHT,
    MARGIN,
    WHITE,
    WIDTH,
    fill,
)
from igroteka.fleet_battle.render.ledger import Verdict, draw_ledger, draw_verdict
from igroteka.fleet_battle.render.lettering import RIGHT, write
from igroteka.fleet_battle.render.planet import Globe
from igroteka.fleet_battle.render.space import Formation, blank_window, titled
from igroteka.fleet_battle.render.table import FleetTable
from igroteka.fleet_battle.simulator.report import Report, listing, report_of
from igroteka.fleet_battle.state import Counts
from igroteka.kit import Frame, Options, Screen

FILM_FPS = 15
READING_FRAMES = 2 * FILM_FPS  # for which an onlooker sees a plan or a result


class FleetScreen(Screen):
    film_fps = FILM_FPS
    names: Names  # of the fleets

    def __init__(self, options: Options, world: Any) -> None:
        super().__init__(options, world._replace(scratch=np.zeros_like(world.scratch)))
        self._desk: Desk | None = None  # until a person plays

    def draw(self, game: Any) -> Frame:
        desk = self._desk
        if game.over:
            return self._ending(game)
        if desk is not None and desk.reads_result:
            return self._result(game, self._course(game), "Space: go on")
        frame = self._window(game, self._title(game, game.turn), self._keys(game))
        self._draw_plan(frame, game)
        return frame

    def film(self, game: Any) -> Iterator[Frame]:
        if self._fought(game):
            course = self._course(game)
            yield from self._rounds(game, course)
            if self._desk is None or game.over:
                yield from [self._result(game, course, "")] * READING_FRAMES
        yield from [self.draw(game)] * (1 if self._desk else READING_FRAMES)

    def ended(self, frame: Frame) -> Frame:
        frame = frame.copy()
        fill(frame, 0, FOOT_TOP, WIDTH, HEIGHT - FOOT_TOP, BAND)
        keys = "Enter: play again     M: first screen     Esc: quit"
        write(frame, keys, MARGIN, FOOT_TOP + 4, GOLD)
        if self.board is not None and (news := self.board.verdict()[-2:]):
            text = "     ".join(line[0].upper() + line[1:] for line in news)
            write(frame, text, WIDTH - MARGIN, FOOT_TOP + 4, WHITE, RIGHT)
        return frame

    def _new_desk(self, game: Any, sizes: Sequence[int]) -> Desk:
        if self._desk is None:
            self._course(game)  # compiles now, and not while a person waits for their first battle
        return Desk(sizes, self._fought(game))

    def _fought(self, game: Any) -> bool:
        """Whether the last step had a battle."""
        raise NotImplementedError

    def _title(self, game: Any, turn: int) -> str:
        raise NotImplementedError

    def _figures(self, game: Any) -> Sequence[tuple[str, str]]:
        """For the heading."""
        raise NotImplementedError

    def _draw_plan(self, frame: Frame, game: Any) -> None:
        raise NotImplementedError

    def _table(self, game: Any) -> FleetTable:
        raise NotImplementedError

    def _verdict(self, game: Any) -> Verdict:
        """Of the last battle."""
        raise NotImplementedError

    def _draw_ending(self, frame: Frame, game: Any) -> None:
        raise NotImplementedError

    def _globe(self, game: Any, after: bool) -> Globe | None:
        """Of the last battle."""
        return None

    def _in(self, game: Any) -> World:
        return (at_market if self.world.has_market else amended)(game, self.world)

    def _course(self, game: Any) -> Course:
        return course_of(self._in(game).kinds, game.battle, self.names)

    def _report(self, game: Any) -> Report | None:
        if not self._fought(game):
            return None
        scenario = scenario_of(self._in(game).kinds, game.battle, self.names)
        return report_of(scenario, int(game.battle.key))

    def _window(self, game: Any, title: str, keys: str) -> Frame:
        return blank_window(title, self._figures(game), keys)

    def _keys(self, game: Any) -> str:
        if self._desk is None:
            return ""
        keys = ["Up, Down: row", "Left, Right, 0-4: set", "Backspace: clear"]
        keys += ["Tab: the foe's units"] * bool(self._table(game).foes.any())
        keys += ["B: last battle"] * self._desk.has_result
        return "     ".join([*keys, "H: help", "Space: go"])

    def _rounds(self, game: Any, course: Course) -> Iterator[Frame]:
        """The heading has no figures, which would give the result away."""
        formation = Formation(course.forces[0], self._globe(game, after=False))

        def still(rounds: int) -> Frame:
            frame = blank_window("", (), "Any key: skip the battle" if self._desk else "")
            formation.draw(frame, course.forces[rounds])
            draw_ledger(frame, course, self.names, rounds)
            return frame

        after = still(0)
        for number in range(course.rounds):
            title = f"{self._title(game, game.turn - 1)}: round {number + 1}"
            before, after = after, still(number + 1)
            yield from volleys.fire_frames(titled(before, title), formation, course, number)
            yield from volleys.loss_frames(titled(after, title), formation, course, number)

    def _result(self, game: Any, course: Course, keys: str) -> Frame:
        frame = self._window(game, f"{self._title(game, game.turn - 1)}: the result", keys)
        Formation(course.forces[0], self._globe(game, after=True)).draw(frame, course.forces[-1])
        self._draw_outcome(frame, game, course)
        return frame

    def _ending(self, game: Any) -> Frame:
        frame = self._window(game, "The end", "")
        self._draw_ending(frame, game)
        if self._fought(game):
            self._draw_outcome(frame, game, self._course(game))
        else:
            self._table(game).draw(frame, None)
        return frame

    def _draw_outcome(self, frame: Frame, game: Any, course: Course) -> None:
        draw_ledger(frame, course, self.names, course.rounds)
        draw_verdict(frame, self._verdict(game))


def named(fleet: Counts) -> dict[str, int]:
    return {name: int(count) for name, count in zip(NAMES, fleet, strict=True) if count}


def listed(fleet: Counts) -> str:
    return listing(named(fleet))
