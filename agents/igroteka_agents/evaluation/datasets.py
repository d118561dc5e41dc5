"""A policy's episodes as a Minari dataset."""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from igroteka.support.documents import validate
from igroteka.support.extras import require
from igroteka_agents.envs import RELEASE, Env, Games, Options, make_env, native, resolve_id
from igroteka_agents.evaluation.episodes import Episodes, evaluation_envs
from igroteka_agents.evaluation.minari_writer import Episode, check_id, check_place, dataset_writer
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.games import changed_options
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.policies.interface import Policy, Spec, spec_name
from igroteka_agents.progress import progress_bar
from igroteka_agents.seeds import Series

LANES, PIXEL_LANES = 32, 4  # episodes that are held in memory at once

REFERENCE_EPISODES = 100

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
    reference_episodes: int = REFERENCE_EPISODES,
) -> dict[str, Any]:
    """Episode k has seed `seed + k`. The dataset appears whole, or not at all."""
    minari = require("minari", "data")
    require("h5py", "data")
    seeds = validate(Series, {"episodes": episodes, "seed": seed}, "the dataset").seeds
    env = make_env(task, options, render_mode=None)
    game = native(env)
    name = name or f"igroteka/{game.task.name}/{_slug(spec_name(policy))}-v0"
    root = (root or minari.storage.get_dataset_path()).expanduser().absolute()
    check_id(name)
    check_place(root, name)
    lanes = min(PIXEL_LANES if len(env.observation_space.shape or ()) == 3 else LANES, episodes)
    envs = evaluation_envs(task, lanes, options)
    player = load_policy(policy, envs)
    root.mkdir(parents=True, exist_ok=True)
    steps, described = 0, f"{spec_name(policy)} in {resolve_id(task)}, by Igroteka {RELEASE}"
    facts = {"algorithm_name": spec_name(policy), "description": described}
    references = _references(task, envs, reference_episodes, options, progress)
    spec = _spec_of(env)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=root) as draft:
        with (
            dataset_writer(Path(draft), name, spec, root / name, facts, references) as add,
            progress_bar("playing", episodes, "episodes", progress) as bar,
        ):
            for first in range(0, episodes, lanes):
                played = _play(envs, player, seeds[first : first + lanes])
                add([_episode(*each) for each in played.items()])
                steps += sum(len(columns["actions"]) for columns in played.values())
                bar.update(len(played))
        _publish(Path(draft), root, name)
    return {
        "id": name,
        "root": str(root),
        "task": resolve_id(task),
        "changed_options": changed_options(env),
        "seed": seed,
        "episodes": episodes,
        "steps": steps,
        **references,
    }


def _references(
    task: str, envs: Games, episodes: int, options: Options, progress: bool
) -> dict[str, float]:
    """The mean returns that Minari scales to 0 and 1. With no limit an expert may never end."""
    if not (episodes and envs.task.expert):
        return {}
    limit = envs.step_limit or envs.task.step_limit
    limited = {**options, "step_limit": limit, "max_episode_steps": limit}
    low, high = (
        evaluate(task, name, episodes, progress=progress, **limited)["return"]["mean"]
        for name in ("random", "expert")
    )
    found = {"ref_min_score": low, "ref_max_score": high, "num_episodes_average_score": episodes}
    return found if high > low else {}


def _spec_of(env: Env) -> EnvSpec:
    """Minari makes the env from it again, in whatever folder it is then."""
    assert env.spec is not None
    files = native(env).user_files

    def anywhere(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(anywhere, value))
        return str(Path(value).absolute()) if isinstance(value, str) and value in files else value

    return replace(env.spec, kwargs={name: anywhere(x) for name, x in env.spec.kwargs.items()})


def _slug(policy: str) -> str:
    return re.sub(r"[^\w-]+", "-", Path(policy).stem).strip("-") or "policy"


def _publish(draft: Path, root: Path, name: str) -> None:
    """First the files by which Minari knows its namespaces, where they are missing."""
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    for namespace in Path(name).parents:
        for file in (draft / namespace).iterdir():
            if file.is_file() and not (root / namespace / file.name).exists():
                file.rename(root / namespace / file.name)
    (draft / name).rename(root / name)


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


def _episode(seed: int, episode: Columns) -> Episode:
    arrays = {key: np.array(column) for key, column in episode.items()}
    infos = {"action_mask": arrays.pop("masks")} if "masks" in arrays else {}
    return {"seed": seed, "infos": infos, **arrays}
