"""Where a new run's config comes from: the files that ship, and the policy that it starts from."""

from typing import Any

from igroteka_agents import names
from igroteka_agents.envs import Games, as_known, read_toml, respell
from igroteka_agents.games import OF_LEARNING
from igroteka_agents.loading.own_game import game_of_policy
from igroteka_agents.runs.algorithm import Algorithm
from igroteka_agents.storage.shipped import shipped_file

_OF_ONE_NETWORK = "convolutions", "members", "window", "ignore", "critic"


def shipped_fields(task: str, folder: str, given: dict[str, Any]) -> dict[str, Any]:
    """Another learner or observation starts from the config that ships for it, if one does.

    Else a learner takes those of the task's settings that it has too. `given` are by dotted key.
    """
    given = {respell(key): names.name_of(value) for key, value in given.items()}
    learner = as_known(given.get("algorithm.name"), names.LEARNERS)
    seen = respell(given.get("options.obs_type", given.get("obs_type")))
    pattern = names.CONFIGS.get(str(learner), "{}")
    tasks = [f"{task}-{seen}"] * (learner is None or seen == "pixels") + [task, "default"]
    files = (shipped_file(form.format(x), folder) for form in (pattern, "{}") for x in tasks)
    fields = read_toml(next(file for file in files if file.is_file()))
    algorithm = fields["algorithm"]
    if isinstance(learner, str):
        known = {"name", *names.learner(learner).Settings.model_fields}
        algorithm = {key: x for key, x in algorithm.items() if key in known}
    if names.is_foreign(given.get("algorithm.network")):
        algorithm = {key: x for key, x in algorithm.items() if key not in _OF_ONE_NETWORK}
    return fields | {"algorithm": algorithm}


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
