"""What a person's keys do."""

from collections.abc import Sequence

import numpy as np

from igroteka.fleet_battle.catalogue import SHIPS
from igroteka.fleet_battle.state import Counts
from igroteka.kit import Keys
from igroteka.viewer.keys import ENTER_KEYS, digit_of

GO_KEYS = {"space", *ENTER_KEYS}
FOE_KEY, RESULT_KEY, HELP_KEY = "tab", "b", "h"


class Desk:
    """An action as a person makes it up, with a row for each of its parts, and what they read."""

    def __init__(self, sizes: Sequence[int], has_result: bool = False) -> None:
        self._sizes = sizes
        self.action = np.zeros(len(sizes), np.int64)
        self.row = 0
        self.foe: int | None = None  # the kind whose card is up in place of the row's
        self.has_result = self.reads_result = has_result  # of the last battle
        self.reads_help = False

    def take(self, keys: Keys, foes: Counts) -> bool:
        """Returns whether the person has finished. Any key puts the result away."""
        for key in keys.pressed:
            read, self.reads_result = self.reads_result, False
            self.reads_help = key == HELP_KEY and not self.reads_help
            if key in GO_KEYS and not read:
                return True
            if key == RESULT_KEY:
                self.reads_result = self.has_result and not read
            elif key == FOE_KEY:
                later = [
                    k for k in np.flatnonzero(foes).tolist() if self.foe is None or k > self.foe
                ]
                self.foe = later[0] if later else None
            else:
                self._edit(key)
        return False

    def _edit(self, key: str) -> None:
        if key in ("up", "down"):
            self.row = (self.row + (1 if key == "down" else -1)) % len(self._sizes)
            self.foe = None
        elif key in ("backspace", "delete"):
            self.action[:SHIPS] = 0
        else:
            value = self.action[self.row] + (key == "right") - (key == "left")
            digit = digit_of(key)
            value = value if digit is None else digit
            self.action[self.row] = min(max(value, 0), self._sizes[self.row] - 1)
