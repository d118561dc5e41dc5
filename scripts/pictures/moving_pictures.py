"""Make the manual's GIFs: `python scripts/pictures/moving_pictures.py [TASK | montage ...]`."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from PIL import Image, ImageSequence

import igroteka
from igroteka.registry import resolve_id
from igroteka_agents import load_policy
from igroteka_agents.envs import native

IMAGES = Path(__file__).parents[2] / "docs" / "images"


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
MONTAGE = ("tetris", "kombat"), ("monster-land", "bullet-hell", "fleet-battle")  # its rows
MONTAGE_WIDTH, MONTAGE_GAP = 812, 4  # pixels
MONTAGE_TIMES = range(0, 5400, 90)  # milliseconds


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
            frames += [Image.fromarray(frame).reduce(clip.shrink) for frame in native(envs).film()]
        seen = observations, envs.action_masks(), np.full(envs.num_envs, step == 0)
        actions = [policy(*seen)[seat] for seat, policy in enumerate(policies)]
        observations, _, terminated, _, _ = envs.step(actions)
        if terminated.any():
            break
    save_gif(clip.task, frames, clip.colours, 1000 / envs.display.film_fps)


def montage() -> None:
    """All five clips in one picture, each row as wide as the other."""
    rows = [[sampled(task) for task in row] for row in MONTAGE]
    places, top = [], 0
    for row in rows:
        shapes = [clip[0].width / clip[0].height for clip in row]
        height, left = round((MONTAGE_WIDTH - MONTAGE_GAP * (len(row) - 1)) / sum(shapes)), 0
        for clip, shape in zip(row, shapes, strict=True):
            places.append((clip, (left, top), (round(shape * height), height)))
            left += round(shape * height) + MONTAGE_GAP
        top += height + MONTAGE_GAP
    frames = [Image.new("RGB", (MONTAGE_WIDTH, top - MONTAGE_GAP), "white") for _ in MONTAGE_TIMES]
    for clip, corner, size in places:
        for frame, part in zip(frames, clip, strict=True):
            frame.paste(part.resize(size, Image.Resampling.BOX), corner)
    save_gif("games", frames, 192, MONTAGE_TIMES.step)


def sampled(task: str) -> list[Image.Image]:
    """What a task's GIF shows, as it loops, at each of the montage's times."""
    with Image.open(IMAGES / f"{task}.gif") as gif:
        shown = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    ends = np.cumsum([frame.info["duration"] for frame in shown])
    return [shown[ends.searchsorted(time % ends[-1], "right")] for time in MONTAGE_TIMES]


def save_gif(name: str, frames: list[Image.Image], colours: int, duration: float) -> None:
    # One palette for all frames lets a frame be stored as its difference from the last.
    palette = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::10]])).quantize(
        colours, Image.Quantize.MAXCOVERAGE
    )
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / f"{name}.gif", save_all=True, append_images=rest, duration=duration, loop=0)


if __name__ == "__main__":
    for each in CLIPS:
        if each.task in (sys.argv[1:] or [each.task]):
            film(each)
    montage()
