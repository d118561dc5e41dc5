"""The speeds that tasks must reach (floor) and should reach (aim). A new game adds rows here."""

from typing import Any, NamedTuple


class Goal(NamedTuple):
    floor: float
    aim: float


class PeerGoal(NamedTuple):
    peer: str
    speed: float  # the peer's frames a second, on the machine where Y is 11-16 million
    options: dict[str, Any]  # under which a step does the work of one of its frames
    goal: Goal  # times that speed


# In Y, by task and observation type.
BATCHED = {
    ("tetris", "board"): Goal(0.9, 2),
    ("tetris", "vector"): Goal(0.4, 1.2),
    ("tetris-small", "vector"): Goal(0.04, 0.12),
    ("kombat", "vector"): Goal(0.03, 0.1),
    ("monster-land", "vector"): Goal(0.1, 0.35),
    ("fleet-battle", "vector"): Goal(0.002, 0.01),
    ("fleet-duel", "vector"): Goal(0.002, 0.01),
}

# The options under which those hold, where they are not the defaults.
OPTIONS = {"fleet-duel": {"opponent": "random"}}

# In Y, by task: the simulator's shots a second in the example `armada`, 10,000 units a side.
SHOTS = {"fleet-battle": Goal(4, 12)}

# By task and observation type. These take the place of a goal in Y.
PEERS = {
    ("kombat", "pixels"): PeerGoal("ViZDoom", 4700, {"peek": False, "frame_skip": 1}, Goal(10, 30)),
    ("bullet-hell-dodge", "pixels"): PeerGoal("ALE", 10_000, {"frame_skip": 1}, Goal(10, 30)),
}

# In Y, by task: the expert's steps in the lunatic patterns that keep 1,000 bullets alive.
CROWDED = {"bullet-hell-dodge": Goal(0.007, 0.025)}

# Times the speed of `gym.make("CartPole-v1")`, by task.
SINGLE = {"tetris": Goal(1, 2)}

# Times the speed of one thread.
TWO_THREADS = Goal(1.6, 1.9)

# Seconds from import to the first step; the cold ones by game.
COLD_START = {"tetris": Goal(20, 10)}
OTHER_COLD_START = Goal(90, 10)
WARM_START = Goal(2, 1)
