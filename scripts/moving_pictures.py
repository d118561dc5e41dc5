"""Make the manual's GIFs: `python scripts/moving_pictures.py [TASK ...]`."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from PIL import Image

import igroteka
from igroteka.registry import resolve_id
from igroteka_agents import load_policy
from igroteka_agents.environments import first_film

IMAGES = Path(__file__).parent.parent / "docs" / "images"


class Clip(NamedTuple):
    task: str
    players: tuple[str, ...]
    seed: int
    steps: range  # those that are shown
    colours: int
    shrink: int = 1
    options: tuple[tuple[str, Any], ...] = ()


CLIPS = (
    Clip("tetris", ("expert",), 1, range(200, 440), 4),
    Clip("kombat", ("pretrained", "hard"), 3, range(20, 120), 96, shrink=2),
    Clip("monster-land", ("expert",), 7, range(220), 96),
    Clip(
        "bullet-hell",
        ("expert",),
        1,
        range(90, 150),
        128,
        1,
        (("mode", "spell"), ("card", "wheel-of-the-zodiac")),
    ),
    Clip("fleet-battle", ("expert",), 2, range(8, 12), 32),
)


def film(clip: Clip) -> None:
    envs: Any
    if len(clip.players) == 2:
        envs = igroteka.two_player_vec(clip.task, 1, render_mode="rgb_array")
    else:
        envs = gym.make_vec(resolve_id(clip.task), 1, render_mode="rgb_array", **dict(clip.options))
    policies = [load_policy(player, envs) for player in clip.players]
    observations, _ = envs.reset(seed=clip.seed)
    frames = []
    for step in range(clip.steps.stop):
        if step in clip.steps:
            frames += [Image.fromarray(frame).reduce(clip.shrink) for frame in first_film(envs)]
        seen = observations, envs.action_masks(), np.full(envs.num_envs, step == 0)
        actions = [policy(*seen)[seat] for seat, policy in enumerate(policies)]
        observations, _, terminated, _, _ = envs.step(actions)
        if terminated.any():
            break
    # One palette for all frames lets a frame be stored as its difference from the last.
    palette = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::10]])).quantize(
        clip.colours, Image.Quantize.MAXCOVERAGE
    )
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    duration = 1000 / envs.display.film_fps
    first.save(
        IMAGES / f"{clip.task}.gif", save_all=True, append_images=rest, duration=duration, loop=0
    )


if __name__ == "__main__":
    for each in CLIPS:
        if each.task in (sys.argv[1:] or [each.task]):
            film(each)
