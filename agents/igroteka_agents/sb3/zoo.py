"""What RL Zoo stored about a model, in the folder `ENV` beside it."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka_agents.sb3.naming import Padding

CHECKPOINT = re.compile(r"(.*)_(\d+_steps)")  # as `CheckpointCallback` names a model

_EARLIER_MODEL = re.compile(r"best_model|rl_model_\d+_steps")  # the last one is `ENV.zip`
# These change neither what a model sees, but for its shape, nor what its actions do.
_HARMLESS = {
    "ActionMasker",
    "ClipReward",
    "FlattenObservation",
    "Monitor",
    "NormalizeReward",
    "RecordEpisodeStatistics",
    "TimeLimit",
    "TransformReward",
    "VecCheckNan",
    "VecMonitor",
    "VecTransposeImage",
}
_LIBRARIES = ("gymnasium.", "stable_baselines3.", "sb3_contrib.")


class Zoo(NamedTuple):
    folder: Path
    normalize: bool  # whether it was under `VecNormalize`, if only for its rewards
    padding: Padding | None  # of its stack of frames
    unknown_wrappers: list[str]
    options: dict[str, Any]  # of the env


def zoo_of(model: Path) -> Zoo | None:
    """`None` for a model that is not one of a Zoo folder's."""
    model = model.resolve()
    earlier = _EARLIER_MODEL.fullmatch(model.stem)
    configs = sorted(model.parent.glob("*/config.yml"))
    configs = [file for file in configs if earlier or file.parent.name == model.stem]
    if len(configs) != 1:
        return None
    folder = configs[0].parent
    try:
        return _zoo(folder, _read(folder / "config.yml"), _read(folder / "args.yml"))
    except (require("yaml", "train").YAMLError, ValueError, TypeError, LookupError) as error:
        raise BadValue(f"{folder}: its config.yml or args.yml is not RL Zoo's") from error


def _zoo(folder: Path, config: dict[str, Any], args: dict[str, Any]) -> Zoo:
    paddings: list[Padding] = ["zero"] if int(config.get("frame_stack") or 1) > 1 else []
    unknown = []
    for name, settings in _listed(config.get("env_wrapper"), config.get("vec_env_wrapper")):
        kind = name.rpartition(".")[2] if name.startswith(_LIBRARIES) else None
        padding = settings.get("padding_type", "reset")
        if kind == "VecFrameStack":
            paddings.append("zero")
        elif kind == "FrameStackObservation" and padding in ("zero", "reset"):
            paddings.append(padding)
        elif kind not in _HARMLESS:
            unknown.append(name)
    if len(paddings) > 1:
        unknown.append("a stack of stacks")
    options = dict(config.get("env_kwargs") or {}) | dict(args.get("env_kwargs") or {})
    options.pop("render_mode", None)
    if limit := options.pop("max_episode_steps", None):
        options["step_limit"] = limit
    return Zoo(folder, bool(config.get("normalize")), next(iter(paddings), None), unknown, options)


def _listed(*entries: Any) -> list[tuple[str, dict[str, Any]]]:
    """An entry is a class's name, a table from a name to its settings, or a list of those."""
    wrappers = []
    for entry in filter(None, entries):
        for each in entry if isinstance(entry, list) else [entry]:
            table = each if isinstance(each, dict) else {each: None}
            wrappers += [(str(name), dict(settings or {})) for name, settings in table.items()]
    return wrappers


def _read(file: Path) -> dict[str, Any]:
    """A node with a Python tag is read as plain data, and nothing is imported or called."""
    yaml = require("yaml", "train")

    def plain(loader: Any, tag: str, node: Any) -> Any:
        if isinstance(node, yaml.MappingNode):
            return loader.construct_mapping(node, deep=True)
        if isinstance(node, yaml.ScalarNode):
            return node.value or tag
        items = loader.construct_sequence(node, deep=True)
        return dict(*items) if tag.endswith("collections.OrderedDict") else items

    loader: Any = type("PlainLoader", (yaml.SafeLoader,), {})
    loader.add_multi_constructor("tag:yaml.org,2002:python/", plain)
    return dict(yaml.load(file.read_bytes(), loader) or {}) if file.is_file() else {}
