"""Measure the figures of docs/fleet-battles.md.

python scripts/fleet_figures.py raid       the best fixed action, beside passing and the expert
python scripts/fleet_figures.py matrix     single-kind fleets, and their Nash mixture
python scripts/fleet_figures.py P          the duel policy P against every single-kind buyer
"""

import itertools
import sys
from typing import Any

import gymnasium as gym
import numpy as np
from scipy.optimize import linprog

import igroteka
from igroteka.fleet_battle.catalogue import SHIP_NAMES, SHIPS
from igroteka.fleet_battle.games import ORDER, SHARES, Order
from igroteka.fleet_battle.rules.duel import BATTLES
from igroteka.fleet_battle.rules.planets import TURNS
from igroteka_agents import evaluate, load_policy

ONLY = (SHARES - 1) * np.eye(SHIPS, dtype=np.int64)  # the action that buys one kind
SEARCH_EPISODES, SEARCH_SEED = 256, 10**6


def holding(action: Any) -> Any:
    return lambda envs: lambda observations, masks, starts: np.tile(action, (len(starts), 1))


def best_fixed_action() -> Any:
    """Hill climbing, from each single kind under each order but passing, on seeds of its own."""
    envs = gym.make_vec("igroteka/FleetBattle-v0", SEARCH_EPISODES)

    def profit(action: Any) -> float:
        envs.reset(seed=SEARCH_SEED)
        return float(
            sum(envs.step(np.tile(action, (SEARCH_EPISODES, 1)))[1].mean() for _ in range(TURNS))
        )

    def climb(action: Any) -> Any:
        while True:
            steps = [(part, share) for part in range(ORDER) for share in range(SHARES)]
            near = [np.where(np.arange(ORDER + 1) == part, share, action) for part, share in steps]
            best = max(near, key=profit)
            if profit(best) <= profit(action):
                return action
            action = best

    starts = itertools.product(ONLY, (0, SHARES - 1), list(Order)[1:])
    return max(
        (climb(np.array([*only, saving, order])) for only, saving, order in starts), key=profit
    )


def raid() -> None:
    fixed = best_fixed_action()
    policies = {"random": "random", "pass": holding([0] * (ORDER + 1)), "expert": "expert"}
    for name, policy in {**policies, f"fixed {fixed}": holding(fixed)}.items():
        print(name, evaluate("fleet-battle", policy, 2000, seed=0)["stats"]["profit"])


def scores(left: Any, right: Any, matches: int) -> float:
    """The left policy's mean score."""
    duels = igroteka.two_player_vec("fleet-duel", matches)
    policies = [load_policy(spec, duels) for spec in (left, right)]
    observations, _ = duels.reset(seed=0)
    for battle in range(BATTLES):
        seen = observations, duels.action_masks(), np.full(2 * matches, battle == 0)
        actions = policies[0](*seen)
        actions[1::2] = policies[1](*seen)[1::2]
        observations, _, _, _, info = duels.step(actions)
    return float(info["stats"]["outcome"][::2].mean() + 1) / 2


def nash_mixture(payoffs: Any) -> Any:
    """The row player's best guarantee in a zero-sum game."""
    size = len(payoffs)
    solution = linprog(
        [0] * size + [-1],
        A_ub=np.column_stack([-payoffs.T, np.ones(size)]),
        b_ub=np.zeros(size),
        A_eq=[[1] * size + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * size + [(None, None)],
    )
    return np.asarray(solution.x)[:size]


def matrix() -> None:
    table = np.array([[scores(holding(own), holding(foe), 500) for foe in ONLY] for own in ONLY])
    table = (table + 1 - table.T) / 2
    print("| |", *(f"{name[:4]} |" for name in SHIP_NAMES), "Nash |")
    print("|---" * (SHIPS + 2) + "|")
    for name, row, share in zip(SHIP_NAMES, table, nash_mixture(table), strict=True):
        print(f"| {name} |", *(f"{100 * score:.0f} |" for score in row), f"{share:.0%} |")


if __name__ == "__main__":
    for wish in sys.argv[1:]:
        if wish in ("raid", "matrix"):
            raid() if wish == "raid" else matrix()
            continue
        for name, other in {
            "random": "random",
            **dict(zip(SHIP_NAMES, map(holding, ONLY), strict=True)),
        }.items():
            print(f"{wish} against {name}: {scores(wish, other, 4000):.1%}")
