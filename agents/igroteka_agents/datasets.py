"""A policy's episodes as a Minari dataset."""

import contextlib
import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import igroteka
from igroteka.engine.options import Integer
from igroteka.extras import require
from igroteka_agents.environments import Envs, Options, make_env, native
from igroteka_agents.evaluation import MAX_SEED, evaluation_envs
from igroteka_agents.policies.interface import Policy, Spec, spec_name
from igroteka_agents.policies.loading import load_policy
from igroteka_agents.progress import progress_bar

ROOT_VARIABLE = "MINARI_DATASETS_PATH"
LANES, PIXEL_LANES = 32, 4  # episodes that are held in memory at once

Episode = dict[str, list[Any]]


def write_dataset(
    task: str,
    policy: Spec,
    episodes: int,
    seed: int,
    options: Options,
    name: str | None = None,
    root: Path | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Episode k has seed `seed + k`, as in `evaluate`. The dataset appears whole, or not at all."""
    minari = require("minari", "data")
    require("h5py", "data")
    Integer(None, "", 0, MAX_SEED - episodes + 1).check("seed", seed)
    env = make_env(task, options, render_mode=None)
    game = native(env)
    name = name or f"igroteka/{game.task.name}/{_slug(spec_name(policy))}-v0"
    if not re.fullmatch(r"([\w-]+/)*[\w-]+-v\d+", name):
        raise ValueError(f"a dataset's id is like group/name-v0, not {name!r}")
    root = (root or minari.storage.get_dataset_path()).expanduser().absolute()
    if (root / name).exists():
        raise ValueError(f"{root / name} exists: choose another --id or --out")
    lanes = min(PIXEL_LANES if len(env.observation_space.shape or ()) == 3 else LANES, episodes)
    envs = evaluation_envs(task, lanes, options)
    player, seeds = load_policy(policy, envs), range(seed, seed + episodes)
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=root) as draft:
        with _rooted(draft), progress_bar("playing", episodes, "episodes", progress) as bar:
            dataset = _create(minari, name, env, spec_name(policy))
            for first in range(0, episodes, lanes):
                played = _play(envs, player, seeds[first : first + lanes])
                dataset.update_dataset_from_buffer(
                    [_buffer(minari, *each) for each in played.items()]
                )
                bar.update(len(played))
            steps = dataset.total_steps
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (Path(draft) / name).rename(root / name)
    return {
        "id": name,
        "root": str(root),
        "task": game.spec.id,
        "episodes": episodes,
        "steps": int(steps),
    }


def _slug(policy: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(policy).stem).strip("-") or "policy"


@contextlib.contextmanager
def _rooted(folder: str) -> Iterator[None]:
    """Minari takes its folder from the environment alone."""
    before, os.environ[ROOT_VARIABLE] = os.environ.get(ROOT_VARIABLE), folder
    try:
        yield
    finally:
        del os.environ[ROOT_VARIABLE]
        os.environ.update({} if before is None else {ROOT_VARIABLE: before})


def _create(minari: Any, name: str, env: Any, policy: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter(
            "ignore", UserWarning
        )  # of an author and the like, which are the user's
        return minari.create_dataset_from_buffers(
            name,
            [],
            env=env,
            algorithm_name=policy,
            description=f"{policy} in {env.spec.id}, by Igroteka {igroteka.__version__}",
            data_format="hdf5",
            jpeg_encoding=False,  # it would be lossy
        )


def _play(envs: Envs, policy: Policy, seeds: range) -> dict[int, Episode]:
    spare = envs.num_envs - len(seeds)
    observations, info = native(envs).reset(seed=[*seeds, *[0] * spare])
    playing, starts = np.arange(envs.num_envs) < len(seeds), np.ones(envs.num_envs, np.bool_)
    episodes: list[Episode] = [{} for _ in seeds]

    def note(**columns: Any) -> None:
        columns |= {"masks": info["action_mask"]} if "action_mask" in info else {}
        for lane in np.flatnonzero(playing):
            for key, column in columns.items():
                episodes[lane].setdefault(key, []).append(column[lane].copy())

    note(observations=observations)
    while playing.any():
        native(envs).park(~playing)
        actions = np.asarray(policy(observations, native(envs).action_masks(), starts))
        observations, rewards, terminated, truncated, info = envs.step(actions)
        endings = {"terminations": terminated, "truncations": truncated}
        note(
            observations=observations, actions=actions.astype(np.int64), rewards=rewards, **endings
        )
        playing, starts = playing & ~(terminated | truncated), np.zeros_like(starts)
    return dict(zip(seeds, episodes, strict=True))


def _buffer(minari: Any, seed: int, episode: Episode) -> Any:
    arrays = {key: np.array(column) for key, column in episode.items()}
    infos = {"action_mask": arrays.pop("masks")} if "masks" in arrays else {}
    return minari.data_collector.EpisodeBuffer(seed=seed, infos=infos, **arrays)
