"""The figures of docs/planning.md. Each command prints the rows of one table."""

import functools
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

import igroteka_agents as agents
from igroteka_agents.cli.mistakes import OneLineGroup
from igroteka_agents.envs import make_envs
from igroteka_agents.evaluation.matches import Rival, paired_seeds, summarise
from igroteka_agents.policies.interface import Spec
from igroteka_agents.seeds import EVALUATION_SEED
from published import alpha_beta

sys.path.append(str(Path(__file__).parent.parent / "examples"))

FOUR = "connect_four:example/ConnectFour-v0"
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


@click.group(cls=OneLineGroup, help=__doc__)
def main() -> None:
    pass


@main.command()
def costs() -> None:
    """What a child and a root cost, in plain steps of the same games. The machine must be idle."""
    for task, lanes in LANES.items():
        plain, child, root = _costs(task, lanes)
        print(f"| `{task}` | {lanes:,} | {child / plain:.2f} | {root / plain:.2f} |")


def _costs(task: str, lanes: int) -> Any:
    """Under the pretrained player, whose games are the usual ones."""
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


@main.command()
@click.argument("tasks", nargs=-1, type=click.Choice(list(SEARCHES)))
def searches(tasks: tuple[str, ...]) -> None:
    """Each pretrained player, plain and with a search."""
    for task in tasks or SEARCHES:
        simulations, episodes, options = SEARCHES[task]
        specs = "pretrained", f"search{simulations}:pretrained"
        print(f"| `{task}` |", *(_played(task, x, episodes, options) for x in specs), flush=True)


@main.command()
@click.option("--episodes", default=60, show_default=True)
def tetris(episodes: int) -> None:
    """The player of examples/planning.py."""
    print(
        _played("tetris-small", "planning:lookahead", episodes, {"obs_type": "afterstates"}, False)
    )


def _played(
    task: str, policy: str, episodes: int, options: dict[str, Any], warm: bool = True
) -> str:
    if warm:
        agents.evaluate(task, policy, 1, progress=False, step_limit=2, **options)
    began = time.process_time()
    result = agents.evaluate(task, policy, episodes, progress=False, **options)
    moves, figure = episodes * result["length"]["mean"], result["stats"][result["main_stat"]]
    mean, (low, high) = figure["mean"], figure["ci95"]
    cost = (time.process_time() - began) / moves * 1e6
    return f"{mean:,.2f} ({low:,.2f} to {high:,.2f}) | {cost:,.0f} |"


@main.command()
@click.argument("league")
@click.option("--depth", "depths", multiple=True, default=(4, 8), show_default=True)
def connect_four(league: str, depths: tuple[int, ...]) -> None:
    """A league's player against alpha-beta, after four random moves."""
    for depth in depths:
        rival = functools.partial(_after_an_opening, functools.partial(alpha_beta.player, depth))
        for spec in league, f"search:{league}", f"search256:{league}":
            with Rival(FOUR, rival, paired_seeds(EVALUATION_SEED, 400), {}) as matches:
                found = summarise(
                    matches.play_both_seats(functools.partial(_after_an_opening, spec))
                )
            low, high = found["ci95"]
            print(
                f"| {depth} | {spec} | {found['score']:.1%} | {low:.1%} to {high:.1%} |", flush=True
            )


def _after_an_opening(spec: Spec, envs: Any) -> Any:
    opener, player = agents.load_policy("random", envs), agents.load_policy(spec, envs)

    def policy(observations: Any, masks: Any, starts: Any) -> Any:
        early = observations.sum(axis=1) < 4
        return np.where(
            early, opener(observations, masks, starts), player(observations, masks, starts)
        )

    return policy


if __name__ == "__main__":
    main()
