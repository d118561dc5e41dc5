"""A policy's episodes as a Minari dataset."""

import contextlib
import os
import re
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from igroteka_agents.envs import (
    RELEASE,
    BadValue,
    Games,
    Options,
    make_env,
    native,
    require,
    resolve_id,
    validate,
)
from igroteka_agents.evaluation.episodes import Episodes, evaluation_envs
from igroteka_agents.evaluation.seeds import Series
from igroteka_agents.policies.interface import Policy, Spec, spec_name
from igroteka_agents.policies.loading import load_policy
from igroteka_agents.progress import progress_bar

ROOT_VARIABLE = "MINARI_DATASETS_PATH"
LANES, PIXEL_LANES = 32, 4  # episodes that are held in memory at once

Columns = dict[str, list[Any]]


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
    seeds = validate(Series, {"episodes": episodes, "seed": seed}, "the dataset").seeds
    env = make_env(task, options, render_mode=None)
    game = native(env)
    name = name or f"igroteka/{game.task.name}/{_slug(spec_name(policy))}-v0"
    if not re.fullmatch(r"([\w-]+/)*[\w-]+-v\d+", name):
        raise BadValue(f"a dataset's id is like group/name-v0, not {name!r}")
    root = (root or minari.storage.get_dataset_path()).expanduser().absolute()
    if (root / name).exists():
        raise BadValue(f"{root / name} exists: choose another --id or --out")
    lanes = min(PIXEL_LANES if len(env.observation_space.shape or ()) == 3 else LANES, episodes)
    envs = evaluation_envs(task, lanes, options)
    player = load_policy(policy, envs)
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
        "task": resolve_id(task),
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
        # It asks for an author and the like, which are the user's to give.
        warnings.simplefilter("ignore", UserWarning)
        return minari.create_dataset_from_buffers(
            name,
            [],
            env=env,
            algorithm_name=policy,
            description=f"{policy} in {env.spec.id}, by Igroteka {RELEASE}",
            data_format="hdf5",
            jpeg_encoding=False,  # it would be lossy
        )


def _play(envs: Games, policy: Policy, seeds: range) -> dict[int, Columns]:
    playing = Episodes(envs, policy, seeds)
    episodes: list[Columns] = [{} for _ in seeds]

    def note(lanes: Iterable[int], **columns: Any) -> None:
        columns["observations"] = playing.observations
        columns |= {"masks": playing.masks.view(np.int8)} if envs.task.has_masks else {}
        for lane in lanes:
            for key, column in columns.items():
                episodes[lane].setdefault(key, []).append(column[lane].copy())

    note(playing.playing)
    for step in playing.steps():
        taken = {"actions": np.asarray(step.actions, np.int64), "rewards": step.rewards}
        endings = {"terminations": step.terminated, "truncations": step.truncated}
        note([*playing.playing, *step.ended], **taken, **endings)
    return dict(zip(seeds, episodes, strict=True))


def _buffer(minari: Any, seed: int, episode: Columns) -> Any:
    arrays = {key: np.array(column) for key, column in episode.items()}
    infos = {"action_mask": arrays.pop("masks")} if "masks" in arrays else {}
    return minari.data_collector.EpisodeBuffer(seed=seed, infos=infos, **arrays)
