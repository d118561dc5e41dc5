"""Time the games. It takes 15 minutes, and the machine must be idle."""

import re
import subprocess
import sys
from collections.abc import Iterator

import numpy as np

from igroteka.entries import GAME_TASKS, TASKS
from igroteka_agents.envs import address, declaration, make_envs
from igroteka_agents.speed.measures import Bench, yardstick
from igroteka_agents.speed.timing import rates, start_seconds
from published import ROOT
from published.parts import Row, measuring_command
from published.peers import time_matches
from published.works import one_core, restoring_work, settled_work

SIZES = (32, 256, 1024, 4096, 16384)
MOST_BYTES = 2**29  # of a batch's games and observations
SECONDS, THREADED_LANES = 0.5, 4096


def cases() -> list[tuple[str, str]]:
    """Each game's observations, but for those that the benchmark's tasks have by default."""
    own = {name: list(declaration(name).observers) for name in TASKS}
    posed = [(name, kinds[0]) for name, kinds in own.items() if name not in GAME_TASKS]
    taken = {kind for _, kind in posed} - {"vector", "pixels"}
    return [(name, kind) for name in GAME_TASKS for kind in own[name] if kind not in taken] + posed


def sizes() -> Iterator[Row]:
    """Steps a second of random play on one thread, by the number of lanes, in the best of five
    rounds. `Y` is the speed of Gymnasium's NumPy CartPole-v1 in the same rounds, and `filling` that
    of only filling the fastest batch's observations.
    """
    return (at_each_size(*case) for case in cases())


def at_each_size(task: str, kind: str, seconds: float = 0.4) -> Row:
    options = {"obs_type": kind}
    one = make_envs(task, 1, options)
    observed = one.single_observation_space.sample().nbytes
    fitting = [size for size in SIZES if size * (observed + one.game_bytes) <= MOST_BYTES]
    y, *speeds = rates(seconds, yardstick(), *(settled_work(task, n, options) for n in fitting))
    memory = np.empty((fitting[speeds.index(max(speeds))], observed), np.uint8)

    def fill() -> int:
        memory.fill(1)
        return len(memory)

    return {
        "task": task,
        "obs_type": kind,
        "observation_bytes": observed,
        "game_bytes": one.game_bytes,
        "Y": y,
        "speeds": dict(zip(map(str, fitting), speeds, strict=True)),
        "filling": rates(seconds / 4, fill)[0],
    }


def uses() -> Iterator[Row]:
    """The speed of the expert's recorded play in Y, that of one env over CartPole's, that of two
    threads over one's with 4,096 lanes, and the seconds of one env's `set_state`.
    """
    for task in GAME_TASKS:
        bench = Bench(task, {}, SECONDS)
        pair = [settled_work(task, THREADED_LANES, {}, threads) for threads in (1, 2)]
        one, two = rates(2 * SECONDS, *pair)
        yield {
            "task": task,
            "expert": bench.expert()[0]["value"],
            "single": bench.single()[0]["value"],
            "threads": two / one,
            "restore": 1 / rates(SECONDS, restoring_work(task))[0],
        }


def starts() -> Iterator[Row]:
    """Seconds from import to the first step, with an empty and with a filled compile cache."""
    for task in TASKS:
        cold, warm = start_seconds(address(declaration(task).id))
        yield {"task": task, "cold": cold, "warm": warm}


def peers() -> list[Row]:
    """Steps a second, and the bytes of an observation. These are medians of three rounds in which
    we and the peers take turns on one core. `notes` has each peer's version, or why it did not run.
    """
    return time_matches()


def jax() -> Iterator[Row]:
    """Steps a second of examples/jax_scan.py on one core, the best of three runs. It needs JAX."""
    command = sys.executable, ROOT / "examples" / "jax_scan.py"
    with one_core():
        printed = [subprocess.check_output(command, text=True) for _ in range(3)]
    yield {"speed": max(int(re.sub(r"\D", "", text.split()[0])) for text in printed)}


main = measuring_command("game-speed", __doc__, sizes, uses, starts, peers, jax)

if __name__ == "__main__":
    main()
