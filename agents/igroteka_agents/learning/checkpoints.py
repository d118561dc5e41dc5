"""A learner's state as plain arrays, under a JSON tree that says how they fit together."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import JsonValue, NonNegativeInt
from torch import Tensor

from igroteka_agents.envs import BadType, BadValue, Document
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES
from igroteka_agents.storage.archives import Arrays, read_archive, write_archive
from igroteka_agents.storage.formats import Format

CHECKPOINT_FORMAT = Format("checkpoint", (dict,), MOST_CHECKPOINT_BYTES)  # version 2 adds `tree`

History = dict[str, list[list[float]]]  # "training" and "held_out", each to its [steps, value]

_RENAMED = {  # from version 1; the first that matches
    r"optimiser\.": "optimizer.",
    r"model\.scaler\.": "model.normalizer.",
    r"model\.value_scaler\.": "model.value_normalizer.",
    r"model\.advantage_scaler\.": "advantage_normalizer.",
    r"model\.memory\.seen\.": "model.memory.from_inputs.",
    r"model\.memory\.held\.": "model.memory.from_state.",
    r"model\.memory\.recall\.": "model.memory.head.",
    r"model\.eye\.": "model.network.encoder.",
    r"model\.(?=trunk|head)": "model.network.actor.",
    r"model\.critic\.": "model.network.critic.trunk.",
    r"model\.value_head\.": "model.network.critic.head.",
    r"model\.": "model.network.",
}


class Notes(NamedTuple):
    """What the caller keeps in a checkpoint, so that its curves agree with the weights."""

    history: History
    recent: list[float]  # scores that the history does not have yet

    @classmethod
    def blank(cls) -> "Notes":
        return cls({"training": [], "held_out": []}, [])


class Header(Document):
    steps: NonNegativeInt
    history: History
    recent: list[float]
    tree: JsonValue = None


def states_of(attributes: dict[str, Any], skipped: tuple[str, ...]) -> dict[str, Any]:
    kinds = int, float, np.number, np.ndarray, Tensor
    return {
        name: value if isinstance(value, kinds) else value.state_dict()
        for name, value in attributes.items()
        if name not in skipped and (isinstance(value, kinds) or hasattr(type(value), "state_dict"))
    }


def put_states(attributes: dict[str, Any], states: dict[str, Any], device: torch.device) -> None:
    for name, state in states.items():
        if isinstance(held := attributes.get(name), Tensor) and held.shape == state.shape:
            held.data.copy_(state)  # an optimizer may have it
        elif hasattr(type(held), "load_state_dict"):
            attributes[name].load_state_dict(state)
        elif not isinstance(state, dict):
            attributes[name] = state.to(device) if isinstance(state, Tensor) else state
        elif held is None:
            raise LookupError(name)


def save(path: Path, state: dict[str, Any], steps: int, notes: Notes) -> None:
    arrays: Arrays = {}
    header = Header(steps=steps, tree=_packed(state, "", arrays), **notes._asdict())
    write_archive(path, CHECKPOINT_FORMAT, header, arrays)


def load(path: Path, learner: Any) -> tuple[int, Notes]:
    header, arrays = read_archive(path, CHECKPOINT_FORMAT, Header)
    try:
        old = header.tree is None
        learner.load_state_dict(_of_version_1(arrays, learner) if old else _unpacked(header.tree, arrays))
    except (RuntimeError, TypeError, ValueError, LookupError, AttributeError):
        raise BadValue(f"{path}: is not a checkpoint of this learner and network") from None
    return header.steps, Notes(header.history, header.recent)


def upgraded(name: str) -> str:
    old = next((pattern for pattern in _RENAMED if re.match(pattern, name)), None)
    return re.sub(old, _RENAMED[old], name, count=1) if old else name


def _of_version_1(arrays: Arrays, learner: Any) -> dict[str, Any]:
    """It has only tensors, under other names. What it lacks stays as it was built."""
    state = {name: dict(x) for name, x in learner.state_dict().items() if isinstance(x, dict)}
    for name, array in arrays.items():
        part, _, key = learner.upgraded(name).partition(".")
        state[part][key] = torch.tensor(array).reshape(state[part][key].shape)
    return state


def _packed(value: Any, name: str, arrays: Arrays) -> Any:
    """Each container and each array is a table with one key, which names its kind."""
    if isinstance(value, Tensor | np.ndarray):
        is_tensor = isinstance(value, Tensor)
        arrays[name] = value.detach().cpu().numpy() if isinstance(value, Tensor) else value
        return {"tensor" if is_tensor else "array": name}
    if isinstance(value, dict):
        items = ((key, _packed(x, f"{name}/{key}".lstrip("/"), arrays)) for key, x in value.items())
        return {"dict": [[_packed(key, "", {}), each] for key, each in items]}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [
            _packed(each, f"{name}/{place}", arrays) for place, each in enumerate(value)
        ]}
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, bool | int | float | str | None):
        raise BadType(f"a checkpoint cannot hold {name}, which is a {type(value).__name__}")
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _unpacked(tree: Any, arrays: Arrays) -> Any:
    match tree:
        case {"tensor": name}:
            return torch.tensor(arrays[name])
        case {"array": name}:
            return arrays[name]
        case {"dict": pairs}:
            return {_unpacked(key, arrays): _unpacked(each, arrays) for key, each in pairs}
        case {"list": items} | {"tuple": items}:
            return (list if "list" in tree else tuple)(_unpacked(each, arrays) for each in items)
        case {"float": text}:
            return float(text)
    return tree
