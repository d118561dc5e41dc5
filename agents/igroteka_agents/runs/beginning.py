"""Where a new run's config comes from: the files that ship, and the policy that it starts from."""

from typing import Any

from igroteka.support.documents import respell
from igroteka.support.textfiles import read_toml
from igroteka.support.values import as_known
from igroteka_agents import names
from igroteka_agents.envs import Games
from igroteka_agents.games import OF_LEARNING
from igroteka_agents.loading.own_game import game_of_policy
from igroteka_agents.runs.algorithm import Algorithm
from igroteka_agents.storage.shipped import shipped_file


def shipped_fields(
    task: Any, folder: str, given: dict[str, Any], usual_learner: str | None = None
) -> dict[str, Any]:
    """Another learner or observation starts from the config that ships for it, if one does.

    Else a learner takes those of the task's settings that it has too, unless a user has given them
    other defaults. `given` are by dotted key.
    """
    given = {respell(key): names.name_of(value) for key, value in given.items()}
    learner = as_known(given.get("algorithm.name"), names.LEARNERS)
    seen = respell(given.get("options.obs_type", given.get("obs_type")))
    pattern = names.CONFIGS.get(str(learner or usual_learner), "{}")
    if names.is_foreign(learner) and names.learner(learner).plays_itself:
        pattern = names.CONFIGS["ExpertIteration"]
    tasks = [f"{task.name}-{seen}"] * (learner is None or seen == "pixels") + [task.name]
    tasks += ["turns"] * task.takes_turns + ["default"]
    files = (shipped_file(form.format(x), folder) for form in (pattern, "{}") for x in tasks)
    fields = read_toml(next(file for file in files if file.is_file()))
    algorithm = fields["algorithm"]
    if isinstance(learner, str):
        own, usual = (names.learner(x).Settings.model_fields for x in (learner, algorithm["name"]))
        changed = {k for k in own if k not in usual or own[k].default != usual[k].default}
        known = {"name", *own} - (changed if names.is_foreign(learner) else set())
        if names.learner(learner).values == "q":  # the softmax of Q-values is next to random
            known -= {"samples", *names.NOT_FOR_Q_VALUES}
        algorithm = {key: x for key, x in algorithm.items() if key in known}
    return fields | {"algorithm": for_network(algorithm, given, "window", "nearest", "ignore")}


def for_network(algorithm: dict[str, Any], given: dict[str, Any], *more: str) -> dict[str, Any]:
    """Less the keys that describe its own network, if another is `given` in its place."""
    named = [names.name_of(x) for key, x in given.items() if respell(key) == "algorithm.network"]
    if not named or names.is_foreign(algorithm.get("network")):
        return algorithm
    idle: set[str] = set()
    if names.is_foreign(named[0]):
        idle = {*names.OF_LAYERS, *more}
    elif more and (ours := as_known(named[0], names.NETWORKS)) in tuple(names.NETWORKS):
        idle = names.OF_LAYERS - names.keys_of(ours)
    return {key: x for key, x in algorithm.items() if key not in idle}


def options_of_start(task: str, start: str) -> dict[str, Any]:
    """Those of its own game. What is paid for is the new run's affair."""
    game = game_of_policy(task, start)
    return {name: x for name, x in (game.options if game else {}).items() if name != OF_LEARNING[1]}


def with_network_of(start: str, envs: Games, algorithm: Algorithm, kept: set[str]) -> Algorithm:
    """`kept` are the keys that the user has set."""
    learner = algorithm.learner
    from igroteka_agents.learning import starting

    settings = starting.adopted(learner, starting.read_start(start, envs), algorithm.settings, kept)
    return Algorithm(name=algorithm.name, **settings)
