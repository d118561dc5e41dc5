import importlib
import sys
from pathlib import Path

import pytest

WALK = """
from typing import Annotated, NamedTuple
import numpy as np
from numpy.typing import NDArray
import igroteka
from igroteka import kit

PAY = np.array([1.0, 2.0])

class Walk(kit.GameState):
    place: int
    visits: Annotated[NDArray[np.int16], kit.Shape(8)]

@kit.compiled
def stride(game):
    return 1 + kit.random_below(game, 2)

@kit.compiled
def reset(game, world):
    game.place = 0

@kit.compiled
def step(game, world, actions):
    game.visits[game.place] += 1
    game.place += stride(game)
    game.over = game.place > 7
    return PAY[actions[0, 0]]

@kit.compiled
def observe(game, world, seat, out):
    out[0] = game.place / 9
    out[1] = game.over

# more
task = kit.Task(
    state=Walk, reset=reset, step=step, actions=("slow", "fast"),
    observations=kit.Observation.of_array(observe, 2),
)
igroteka.register(task)
"""


@pytest.fixture
def walk(own_folder):
    """Writes and imports the least game, `own/Walk-v0`, with some of its text replaced."""

    def write(*pairs, more="", fields=""):
        text = WALK.replace("# more", more).replace("\n)\n", f"\n    {fields}\n)\n")
        for before, after in zip(pairs[::2], pairs[1::2], strict=True):
            assert before in text
            text = text.replace(before, after, 1)
        Path("walk.py").write_text(text)
        sys.modules.pop("walk", None)
        sys.path.append(str(own_folder))
        importlib.invalidate_caches()
        return importlib.import_module("walk")

    return write
