"""The lower part of the window: a table of ships, in which a person sets the shares."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from igroteka.fleet_battle.catalogue import SHIP_NAMES, SHIPS
from igroteka.fleet_battle.games import SHARES
from igroteka.fleet_battle.render.icons import stamp
from igroteka.fleet_battle.render.space import COLOURS, GOLD, GREY, WHITE, WIDTH
from igroteka.kit import Frame, Keys
from igroteka.viewer.text import write

HEIGHT = 230
ROW, FIRST_ROW, NOTES_X = 14, 20, 420
GO_KEYS = {"space", "return", "enter"}

_BACKGROUND, _CURSOR = (16, 18, 30), (44, 50, 80)


class Desk:
    """An action as a person makes it up: a row for each of its parts."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self._sizes = sizes
        self.action = np.zeros(len(sizes), np.int64)
        self.row = 0

    def take(self, keys: Keys) -> bool:
        """Returns whether the person has finished."""
        for key in keys.pressed:
            self.row = (self.row + (key == "down") - (key == "up")) % len(self._sizes)
            value = self.action[self.row] + (key == "right") - (key == "left")
            value = int(key) if key.isdigit() else value
            self.action[self.row] = min(max(value, 0), self._sizes[self.row] - 1)
            if key in ("backspace", "delete"):
                self.action[:SHIPS] = 0
            if key in GO_KEYS:
                return True
        return False


def draw_desk(
    costs: Sequence[int],
    columns: Mapping[str, Any],
    notes: Sequence[str],
    desk: Desk | None,
    more: Sequence[str] = (),
) -> Frame:
    """`columns` are counts by kind, and `more` names the rows below the ships."""
    frame = np.full((HEIGHT, WIDTH, 3), _BACKGROUND, np.uint8)
    write(frame, "ship            cost", 30, 6, GREY)
    if desk is not None:
        top = FIRST_ROW - 3 + ROW * desk.row
        frame[top : top + ROW, 4 : NOTES_X - 10] = _CURSOR
        write(frame, "share", 164, 6, GREY)
        write(frame, "arrows: choose   backspace: clear   space: go", 30, HEIGHT - 11, GREY)
    for row, name in enumerate((*SHIP_NAMES, *(more if desk else ()))):
        y = FIRST_ROW + ROW * row
        cost = f"{costs[row]:,}" if row < SHIPS else ""
        write(frame, f"{name:13}{cost:>7}", 30, y, WHITE)
        if row < SHIPS:
            stamp(frame, name, 16, y + 3, COLOURS[0], 1)
        for level in range(1, SHARES if desk and row <= SHIPS else 0):
            lit = desk is not None and desk.action[row] >= level
            frame[y : y + 7, 155 + 9 * level : 162 + 9 * level] = GOLD if lit else (60, 64, 84)
    for i, (heading, counts) in enumerate(columns.items()):
        write(frame, f"{heading:>7}", 210 + 48 * i, 6, GREY)
        for row in np.flatnonzero(counts[:SHIPS]).tolist():
            write(frame, f"{counts[row]:>7}", 210 + 48 * i, FIRST_ROW + ROW * row, WHITE)
    for i, line in enumerate(notes):
        write(frame, line or " ", NOTES_X, 6 + 11 * i, GREY if line.endswith(":") else WHITE)
    return frame
