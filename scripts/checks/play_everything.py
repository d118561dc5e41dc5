"""Play tasks at random and with their experts, in every observation type: `make boundscheck`."""

from typing import Any

import click
import gymnasium as gym
import numpy as np

from igroteka import registry
from igroteka.bullet_hell.names import STAGE_NAMES
from igroteka.bullet_hell.pilots import CREW_NAMES

LANES = 32
STEPS, FEW_STEPS = 3_000, 300
FULLEST = "tetris", "kombat", "monster-land", "bullet-hell", "fleet-battle"  # a task of each game
VARIED: dict[str, dict[str, tuple[str, ...]]] = {  # options that reach other code
    "bullet-hell-dodge": {"difficulty": ("normal", "lunatic")},
    "bullet-hell": {
        "difficulty": ("lunatic", "easy", "hard"),
        "team": CREW_NAMES,
        "stage": STAGE_NAMES,
        "mode": ("stage", "stage", "stage", "spell", "night"),
    },
}


def play(task: str, obs_type: str, steps: int, experts: bool) -> int:
    """With `experts` half of the lanes follow one, and reach states that random play does not."""
    envs: Any = gym.make_vec(
        registry.resolve_id(task), LANES, obs_type=obs_type, autoreset_mode="SameStep"
    )
    for option, values in VARIED.get(envs.task.name, {}).items():
        envs.set_options(**{option: [values[lane // 2 % len(values)] for lane in range(LANES)]})
    envs.reset(seed=0)
    envs.action_space.seed(0)
    endings = 0
    for _ in range(steps):
        actions = envs.action_space.sample()
        if experts:
            actions[::2] = envs.expert_action()[::2]
        _, _, terminated, truncated, _ = envs.step(actions)
        endings += int(np.sum(terminated | truncated))
    envs.action_masks()
    envs.episode_stats()
    return endings


@click.command(help=__doc__)
@click.argument("tasks", nargs=-1)
@click.option("--short", is_flag=True, help="One task of each game, briefly and at random.")
def main(tasks: tuple[str, ...], short: bool) -> None:
    steps = FEW_STEPS if short else STEPS
    for name in tasks or (FULLEST if short else registry.TASKS):
        for kind in ["vector"] if short else registry.load_task(name).observers:
            endings = play(name, kind, steps, experts=not short)
            print(f"{name}, {kind}: {LANES * steps} steps, {endings} episodes ended")


if __name__ == "__main__":
    main()
