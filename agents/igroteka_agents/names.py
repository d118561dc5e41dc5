"""From the name of a learner or a network to its class. Ours are found as a user's are."""

import importlib
import inspect
from typing import Any

from igroteka.support.extras import lent_environment, require
from igroteka.support.mistakes import BadType, BadValue, suggestion
from igroteka.support.values import as_known
from igroteka_agents.envs import import_named

LEARNERS = {
    "FastPPO": "algorithms.ppo:FastPPO",
    "PQN": "algorithms.pqn:PQN",
    "ExpertIteration": "algorithms.expert_iteration:ExpertIteration",
    "PPO": "sb3.learners:PPO",
    "MaskablePPO": "sb3.learners:MaskablePPO",
    "DQN": "sb3.learners:DQN",
    "CEM": "specialists.cross_entropy:CrossEntropy",
    "FVI": "specialists.value_iteration:ValueIteration",
}
NETWORKS = {
    "mlp": "networks.mlp:MLP",
    "afterstate": "networks.afterstate:Afterstate",
    "cnn": "networks.cnn:CNN",
    "set": "networks.sets:SetNetwork",
    "table": "networks.table:TableNetwork",
    "columns": "networks.columns:ColumnsNetwork",
    "planner": "specialists.planner.network:Planner",
}
AUTO = "auto"  # in place of a network: the one that fits the observation
NOT_FOR_Q_VALUES = ("critic", "linked")
OF_LAYERS = {  # the keys that a network is handed, if it has a parameter for them
    *("hidden", "critic", "activation", "layer_norm", "blocks"),
    *("convolutions", "members", "stretch"),
}
PLAYERS = {"planner": "specialists.planner.playing:LayeredPlanner"}  # of files that have no graph
CONFIGS = {  # the shipped config that a learner starts from, where that is not the task's own
    **dict.fromkeys(("PPO", "MaskablePPO", "DQN"), "sb3/{}"),
    "PQN": "pqn/{}",
    "ExpertIteration": "search/{}",
    "CEM": "{}-cem",
    "FVI": "{}-afterstates",
}

given: dict[str, Any] = {}  # the classes that a caller has passed, which may not be importable


def name_of(value: Any) -> Any:
    """The name under which a class is stored. Any other value is left as it is."""
    if not isinstance(value, type):
        return value
    name = f"{value.__module__}:{value.__qualname__}"
    ours = {f"igroteka_agents.{path}": short for short, path in (LEARNERS | NETWORKS).items()}
    given[name] = value
    return ours.get(name, name)


def is_foreign(name: object) -> bool:
    """Whether using it means importing a user's module."""
    return isinstance(name, str) and ":" in name


def learner(name: str) -> Any:
    if LEARNERS.get(name, "").startswith("sb3."):
        require("sb3_contrib", "train")
    kind = _find(name, LEARNERS, "learner")
    if not (isinstance(kind, type) and issubclass(kind, load("learning.learner:Learner"))):
        raise BadType(f"the learner {name} must be a subclass of igroteka_agents.Learner")
    return kind


def network(name: str) -> Any:
    if not callable(kind := _find(name, NETWORKS, "network")):
        raise BadType(f"the network {name} must be a subclass of torch.nn.Module")
    return kind


def keys_of(name: str) -> set[str]:
    """The keys of layers that this network takes."""
    return OF_LAYERS & inspect.signature(network(name)).parameters.keys()


def load(path: str) -> Any:
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(f"igroteka_agents.{module}"), name)


def require_learning() -> None:
    # torch's idle threads would spin for so long that two runs on one machine starve each other.
    with lent_environment(GOMP_SPINCOUNT="10000"):
        for module in ("torch", "threadpoolctl"):
            require(module, "train")


def _find(name: str, ours: dict[str, str], what: str) -> Any:
    require_learning()
    if (known := as_known(name, ours)) in ours:
        return load(ours[known])
    if not is_foreign(name):
        listed = [AUTO, *ours] if ours is NETWORKS else [*ours]
        raise BadValue(
            f"a {what} is one of {', '.join(map(repr, listed))} or module:Class, "
            f"not {name!r}{suggestion(name, listed)}"
        )
    return given[name] if name in given else import_named(name, f"the {what}")
