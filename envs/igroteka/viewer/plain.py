"""The screen of a game that only draws itself. Its keys follow from its actions' names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from igroteka.support.mistakes import BadType, BadValue
from igroteka.viewer.guide import Guide, spoken
from igroteka.viewer.screen import Frame, Keys, Screen

if TYPE_CHECKING:
    from igroteka.engine.task import Task

_LEFT_HAND = {"w": "up", "a": "left", "s": "down", "d": "right"}  # when two people play
_DIGITS = 9
_NAMED_KEYS = {"up", "down", "left", "right", "space", "tab", "backspace", "return", "home", "end"}


class PlainScreen(Screen):
    """A key chooses the action of its name; the digits count through all choices, from 1."""

    def __init__(self, task: Task) -> None:
        if task.screen is None:
            raise BadValue(f"{task.id} cannot be drawn: give its Task a screen")
        self._task, self._draw = task, task.screen
        choices = [
            (name, part, choice)
            for part, names in enumerate(task.parts)
            for choice, name in enumerate(names)
        ]
        self._keys = {str(i + 1): place for i, (_, *place) in enumerate(choices)}
        self._keys |= {name.lower(): place for name, *place in choices}
        self._moves = np.zeros((task.players, len(task.parts)), np.int64)
        self._chosen: set[int] = set()  # the seats that have

    def guide(self) -> Guide:
        rows = []
        for number, name in enumerate((name for part in self._task.parts for name in part), 1):
            named = len(name) == 1 or name.lower() in _NAMED_KEYS
            if keys := [name] * named + [str(number)] * (number <= _DIGITS):
                rows.append((", ".join(keys), spoken(name)))
        if (
            self._task.players == 2
            and not self._task.takes_turns
            and self._keys.keys() & _LEFT_HAND.values()
        ):
            rows.append(("W A S D", "the left of two"))
        return Guide(keys=rows)

    def draw(self, game: Any) -> Frame:
        frame = self._draw(game)
        shape, kind = np.shape(frame), getattr(frame, "dtype", type(frame).__name__)
        if len(shape) != 3 or shape[2] != 3 or kind != np.uint8:
            raise BadType(
                f"{getattr(self._draw, '__name__', 'the screen')}() must return an array of "
                f"np.uint8 with the shape (height, width, 3), not {kind} of shape {shape}"
            )
        return np.array(frame, order="C")

    def act(self, game: Any, keys: Keys) -> Any | None:
        """A game that is not in real time waits until every person has chosen."""
        task = self._task
        people = [seat for seat in range(task.players) if self.people[seat]]
        if task.takes_turns:
            people = [seat for seat in people if seat == game.mover]
        for key in [*(sorted(keys.held) if task.real_time else ()), *keys.pressed]:
            left_hand = len(people) == 2 and key in _LEFT_HAND
            if people and (place := self._keys.get(_LEFT_HAND[key] if left_hand else key)):
                waiting = [seat for seat in people if seat not in self._chosen]
                in_turn = key.isdigit() and not task.real_time and waiting
                seat = people[0] if left_hand else waiting[0] if in_turn else people[-1]
                self._moves[seat, place[0]] = place[1]
                self._chosen.add(seat)
        if not task.real_time and len(self._chosen) < len(people):
            return None
        moves, self._moves, self._chosen = self._moves, np.zeros_like(self._moves), set()
        moves = moves[:, 0] if len(task.parts) == 1 else moves
        return moves[0] if task.players == 1 else moves
