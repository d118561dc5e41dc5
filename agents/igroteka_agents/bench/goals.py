"""The speeds that tasks must reach (floor) and should reach (aim). A new game adds rows here."""

from typing import NamedTuple


class Goal(NamedTuple):
    floor: float
    aim: float


# In Y, by task and observation type.
BATCHED = {
    ("tetris", "board"): Goal(0.9, 2),
    ("tetris", "vector"): Goal(0.4, 1.2),
    ("tetris-small", "vector"): Goal(0.04, 0.12),
}

# Times the speed of `gym.make("CartPole-v1")`, by task.
SINGLE = {"tetris": Goal(1, 2)}

# Times the speed of one thread.
TWO_THREADS = Goal(1.6, 1.9)

# Seconds from import to the first step; the cold ones by game.
COLD_START = {"tetris": Goal(20, 10)}
OTHER_COLD_START = Goal(90, 10)
WARM_START = Goal(2, 1)
