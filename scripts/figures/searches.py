"""Measure planning: the simulators, the searches, and a player that has taught itself."""

import functools
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import igroteka_agents as agents
from igroteka_agents.envs import make_envs
from igroteka_agents.evaluation.matches import Rival, paired_seeds, summarise
from igroteka_agents.policies.interface import Spec
from igroteka_agents.runs.clock import read_times
from igroteka_agents.seeds import EVALUATION_SEED
from published import ROOT, alpha_beta
from published.parts import Row, measuring_command

FOUR, LEAGUE = "connect_four:example/ConnectFour-v0", Path("runs/connect-four")
SEARCHES: dict[str, tuple[int, int, dict[str, Any]]] = {  # simulations, episodes, options
    "tetris-cells": (16, 400, {}),
    "bullet-hell-dodge": (16, 200, {"difficulty": "lunatic"}),
    "kombat": (8, 400, {"level": "maze", "opponent": "hard"}),
    "monster-land-fog": (16, 400, {}),
    "fleet-battle": (32, 4000, {}),
}
LANES = {
    "tetris": 1024,
    "monster-land": 1024,
    "kombat": 256,
    "bullet-hell-dodge": 256,
    "bullet-hell": 256,
    "fleet-battle": 256,
}


def costs() -> Iterator[Row]:
    """What a child and a root cost, in plain steps of the pretrained player's games. The pool is in
    the cache, as in a search that clears it often.
    """
    for task, lanes in LANES.items():
        plain, child, root = _costs(task, lanes)
        yield {"task": task, "lanes": lanes, "child": child / plain, "root": root / plain}


def _costs(task: str, lanes: int) -> Any:
    envs = make_envs(task, lanes, {})
    policy, simulator = agents.load_policy("pretrained", envs), envs.simulator(2 * lanes)
    observations, starts, times = envs.reset(seed=0)[0], np.ones(lanes, bool), []
    for _ in range(400):
        actions = policy(observations, envs.action_masks(), starts)
        for _ in range(2):  # a search uses its pool again and again, so the second time counts
            simulator.clear()
            root, roots = _timed(simulator.roots)
            child = _timed(simulator.step, roots, actions)[0]
        envs.batch.look()  # so that the env finds its memory in the cache too
        plain, (observations, _, terminated, truncated, _) = _timed(envs.step, actions)
        starts = terminated | truncated
        times.append((plain, child, root))
    return np.mean(times[100:], axis=0)


def _timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    began, result = time.perf_counter(), function(*arguments)
    return time.perf_counter() - began, result


def searches() -> Iterator[Row]:
    """The main stat of each pretrained player, plain and with a search, on unseen seeds. A move's
    CPU microseconds include the env's step.
    """
    for task, (simulations, episodes, options) in SEARCHES.items():
        row = {"task": task, "options": options, "simulations": simulations, "episodes": episodes}
        for key, policy in ("plain", "pretrained"), ("search", f"search{simulations}:pretrained"):
            agents.evaluate(task, policy, 1, progress=False, step_limit=2, **options)  # compiles
            row[key] = _played(task, policy, episodes, options)
        yield row


def tetris() -> Iterator[Row]:
    """Lines of the player of examples/planning.py in tetris-small, and a move's microseconds."""
    episodes, options = 60, {"obs_type": "afterstates"}
    yield {"episodes": episodes, **_played("tetris-small", "planning:lookahead", episodes, options)}


def _played(task: str, policy: str, episodes: int, options: dict[str, Any]) -> Row:
    began = time.process_time()
    result = agents.evaluate(task, policy, episodes, progress=False, **options)
    moves, figure = episodes * result["length"]["mean"], result["stats"][result["main_stat"]]
    cost = (time.process_time() - began) / moves * 1e6
    return {"mean": figure["mean"], "ci95": figure["ci95"], "microseconds": cost}


def connect_four() -> Iterator[Row]:
    """The score of a player from `igroteka selfplay` against alpha-beta, over 400 matches that open
    with four random moves. `steps` and `cpu_seconds` are those of its training on one core.
    """
    agents.selfplay(FOUR, out=LEAGUE, resume=True, workers=1, pictures=False)
    steps, seconds = read_times(LEAGUE)[-1]
    for depth in 4, 8:
        rival = functools.partial(_after_an_opening, functools.partial(alpha_beta.player, depth))
        for simulations in 0, 32, 256:
            spec = f"search{simulations}:{LEAGUE}" if simulations else str(LEAGUE)
            with Rival(FOUR, rival, paired_seeds(EVALUATION_SEED, 400), {}) as matches:
                scores = matches.play_both_seats(functools.partial(_after_an_opening, spec))
            found = summarise(scores)
            row = {"depth": depth, "simulations": simulations, "mean": found["score"]}
            yield row | {"ci95": found["ci95"], "steps": steps, "cpu_seconds": seconds}


def _after_an_opening(spec: Spec, envs: Any) -> Any:
    opener, player = agents.load_policy("random", envs), agents.load_policy(spec, envs)

    def policy(observations: Any, masks: Any, starts: Any) -> Any:
        early = observations.sum(axis=1) < 4
        return np.where(
            early, opener(observations, masks, starts), player(observations, masks, starts)
        )

    return policy


main = measuring_command("planning", __doc__, costs, searches, tetris, connect_four)

if __name__ == "__main__":
    sys.path.append(str(ROOT / "examples"))
    main()
