"""Playing a policy on exact seeds, and summing up how it did."""

import contextlib
import math
from statistics import fmean
from typing import Any

from igroteka.support.documents import validate
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE, Games, Options, resolve_id
from igroteka_agents.evaluation.achievements import achievements
from igroteka_agents.evaluation.episodes import Episode, Episodes, evaluation_envs
from igroteka_agents.evaluation.statistics import BOUNDS, figure
from igroteka_agents.games import changed_options
from igroteka_agents.loading.own_game import own_options
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.policies.interface import Factory, Spec, spec_name
from igroteka_agents.progress import progress_bar
from igroteka_agents.seeds import EVALUATION_SEED, Series

DEFAULT_EPISODES = 100
DEFAULT_LANES = 64  # more would mostly idle while the longest games finish


def evaluate(
    task: str,
    policy: Spec,
    episodes: int = DEFAULT_EPISODES,
    seed: int = EVALUATION_SEED,
    *,
    num_envs: int = DEFAULT_LANES,
    progress: bool = False,
    options: Options | None = None,
    **more_options: Any,
) -> dict[str, Any]:
    """The JSON document of `igroteka evaluate`.

    Episode k is played to its end from seed `seed + k`, so `num_envs` changes only the speed.
    `policy` is anything that `load_policy` takes, and other keywords are options of the
    environment, over those of a run's own evaluation.
    """
    series = validate(
        Series, {"episodes": episodes, "seed": seed, "num_envs": num_envs}, "evaluate"
    )
    with (
        own_options(task, [policy], {**(options or {}), **more_options}) as options,
        contextlib.closing(evaluation_envs(task, series.lanes, options)) as envs,
    ):
        playing = Episodes(envs, load_policy(policy, envs), series.seeds)
        played = []
        with progress_bar(spec_name(policy), series.episodes, "episodes", progress) as bar:
            for episode in playing:
                played.append(episode)
                bar.update()
    return document(task, spec_name(policy), envs, played)


def document(task: str, policy: str, envs: Games, played: list[Episode]) -> dict[str, Any]:
    return {
        "task": resolve_id(task),
        "policy": policy,
        "release": RELEASE,
        "options": envs.options,
        "changed_options": changed_options(envs),
        "seed": min(episode["seed"] for episode in played),
        "main_stat": envs.task.main_stat,
        **summarise(played),
    }


def mean_stat(task: str, policy: Factory, seeds: range, options: Options) -> float:
    """A point of a learning curve: the mean of the task's main stat."""
    with contextlib.closing(evaluation_envs(task, len(seeds), options)) as envs:
        played = Episodes(envs, policy(envs), seeds)
        return fmean(episode["stats"][envs.task.main_stat] for episode in played)


def summarise(episodes: list[Episode]) -> dict[str, Any]:
    ordered = sorted(episodes, key=lambda episode: episode["seed"])
    names = ordered[0]["stats"]
    for episode in ordered:
        for name, value in {"return": episode["return"], **episode["stats"]}.items():
            if not math.isfinite(value):
                raise BadValue(f"the game's {name} is {value} with the seed {episode['seed']}")
    return {
        "episodes": len(ordered),
        "truncated": sum(episode["truncated"] for episode in ordered),
        "return": figure([episode["return"] for episode in ordered]),
        "length": figure([episode["length"] for episode in ordered]),
        "stats": {x: figure([each["stats"][x] for each in ordered], BOUNDS.get(x)) for x in names},
        **achievements([episode["stats"] for episode in ordered]),
        "per_episode": ordered,
    }
