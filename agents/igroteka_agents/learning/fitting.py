"""Which of our networks fits an observation, by its shape and its marks alone."""

import warnings
from typing import Any

from igroteka_agents import names
from igroteka_agents.envs import Envs
from igroteka_agents.learning.model import is_image
from igroteka_agents.learning.view import spec_of
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.spec import Block

NEAREST = 12  # the members that are read of a list whose nearest come first
STRETCH = 5.0
WINDOW, WINDOW_WIDTH = 5, 64  # the side of the middle of a centred map, and the layer that reads it
BOARD, PATTERN, PATTERNS = 9, 4, 48  # a map of at most that side has so many patterns of this one


def fitted(architecture: Architecture, envs: Envs) -> Architecture:
    """With the name of its network. Under `auto`, keys that are not set follow the observation."""
    if architecture.network is None:
        return architecture.model_copy(update={"network": _plain_network(envs)})
    if architecture.network != names.AUTO:
        return architecture
    found, given = _fitting(envs), architecture.model_dump(exclude_defaults=True)
    idle = names.OF_LAYERS - names.keys_of(found["network"])
    if found["network"] != "set":
        idle |= {"nearest"}
    for key in sorted(idle & given.keys()):
        warnings.warn(f"{key} has no effect, as auto has chosen {found['network']}", stacklevel=1)
    if "window" in given:
        found.pop("convolutions", None)
    kept = {key: x for key, x in given.items() if key not in {"network", *idle}}
    return Architecture(**found | kept)


def _plain_network(envs: Envs) -> str:
    spec, space = spec_of(envs, has_critic=False), envs.single_observation_space
    flat = len(spec.observation_shape) == 1
    if is_image(space) or (flat and spec.picture and not spec.picture.codes):  # type: ignore[arg-type]
        return "cnn"
    return "set" if flat and spec.members else "mlp"


def _fitting(envs: Envs) -> dict[str, Any]:
    spec, network = spec_of(envs, has_critic=False), _plain_network(envs)
    if spec.table is not None:
        return {"network": "table"}
    if spec.picture is not None and spec.picture.upright:
        return {"network": "columns"}
    if network == "cnn" and spec.picture is not None and spec.picture.centred:
        return {"network": network, **_middle_of(spec.picture)}
    if network == "cnn" and spec.picture is not None and max(spec.picture.shape[:2]) <= BOARD:
        size = min(PATTERN, *spec.picture.shape[:2])
        return {
            "network": network,
            "convolutions": [{"channels": PATTERNS, "size": size, "stride": 1}],
        }
    if network == "set" and spec.members is not None and spec.members.centred:
        return {"network": network, "nearest": NEAREST, "stretch": STRETCH}
    return {"network": network}


def _middle_of(picture: Block) -> dict[str, Any]:
    """A window on the player, and an overview of as many squares if the map is larger."""
    side = min(WINDOW, picture.rows, picture.columns)
    square = -(-max(picture.rows, picture.columns) // WINDOW)
    return {
        "window": {"side": side, "overview": square if square > 1 else None},
        "convolutions": [{"channels": WINDOW_WIDTH, "size": side, "stride": 1}],
    }
