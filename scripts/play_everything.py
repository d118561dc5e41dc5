"""Play tasks at random and with their experts, in every observation type: `make boundscheck`."""

import sys
from typing import Any

import gymnasium as gym
import numpy as np

from igroteka import registry
from igroteka.bullet_hell.names import STAGE_NAMES
from igroteka.bullet_hell.pilots import CREW_NAMES

LANES = 32
STEPS = 3_000
VARIED: dict[str, dict[str, tuple[str, ...]]] = {  # options that reach other code
    "bullet-hell-dodge": {"difficulty": ("normal", "lunatic")},
    "bullet-hell": {
        "difficulty": ("lunatic", "easy", "hard"),
        "team": CREW_NAMES,
        "stage": STAGE_NAMES,
        "mode": ("stage", "stage", "stage", "spell", "night"),
    },
}


def play(task: str, obs_type: str) -> int:
    """Half of the lanes follow the expert, which reaches states that random play does not."""
    envs: Any = gym.make_vec(
        registry.resolve_id(task), LANES, obs_type=obs_type, autoreset_mode="SameStep"
    )
    for option, values in VARIED.get(envs.task.name, {}).items():
        envs.set_options(**{option: [values[lane // 2 % len(values)] for lane in range(LANES)]})
    envs.reset(seed=0)
    envs.action_space.seed(0)
    endings = 0
    for _ in range(STEPS):
        actions = envs.action_space.sample()
        actions[::2] = envs.expert_action()[::2]
        _, _, terminated, truncated, _ = envs.step(actions)
        endings += int(np.sum(terminated | truncated))
    envs.action_masks()
    envs.episode_stats()
    return endings


if __name__ == "__main__":
    for name in sys.argv[1:] or registry.TASKS:
        for kind in registry.load_task(name).observers:
            print(f"{name}, {kind}: {LANES * STEPS} steps, {play(name, kind)} episodes ended")
