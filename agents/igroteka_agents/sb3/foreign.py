"""Which wrappers a model from elsewhere was trained under. Nothing is guessed."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.preprocessing import is_image_space

from igroteka.support.mistakes import BadValue
from igroteka_agents.sb3.evidence import Evidence
from igroteka_agents.sb3.naming import NamedModel, Padding
from igroteka_agents.sb3.statistics import Normalizer, Statistics, read_statistics
from igroteka_agents.sb3.wrappers import (
    FrameStack,
    Shape,
    Wrappers,
    same_bounds,
    shapes_of,
)
from igroteka_agents.sb3.zoo import CHECKPOINT, Zoo, zoo_of

STATISTICS = "vecnormalize.pkl"
FACTORY = "apply its wrappers in a module:factory"


def wrappers_of(model: NamedModel, saved: dict[str, Any], given: Box) -> Wrappers:
    """For playing an env with the observations `given`."""
    path, trained = model.path, saved["observation_space"]
    zoo = zoo_of(path)
    if zoo and zoo.unknown_wrappers and model.normalize is None:
        raise BadValue(
            f"{path}: was trained under {' and '.join(zoo.unknown_wrappers)}: {FACTORY}; "
            f"if that changes no observation or action, or only normalises, {_naming(path)}"
        )
    stack = _stack(path, trained, given, model.padding or (zoo.padding if zoo else None))
    evidence = Evidence(saved, given, stack)
    shapes = [given.shape, *shapes_of(trained)]
    rescaled = not same_bounds(trained, given)
    if model.normalize is None:
        normalizer = _found(path, zoo, evidence, shapes, rescaled, is_image_space(given))
    elif model.normalize:
        normalizer = _named(path, model.normalize, evidence, shapes)
    elif evidence.outside_bounds and (rescaled or not evidence.without_vec_normalize):
        raise BadValue(f"{path}: did not see raw observations: name its statistics, or {FACTORY}")
    else:
        normalizer = None
    if normalizer is None:
        return Wrappers(stack)
    return Wrappers(stack, normalizer.apply, normalizer.mean.shape != given.shape)


def _stack(path: Path, trained: Box, given: Box, padding: Padding | None) -> FrameStack | None:
    shapes = shapes_of(trained)
    if given.shape in shapes:
        return None
    stack = next(filter(None, (FrameStack.between(given.shape, shape) for shape in shapes)), None)
    if stack and (padding := padding or _stated_padding(stack, trained, given)):
        return stack._replace(padding=padding)
    way = f", or {FACTORY}"
    if stack:
        way = (
            f"; or, if it saw a stack of {stack.frames} frames, name it as {path},padding=zero "
            "(VecFrameStack) or with padding=reset (FrameStackObservation's default)"
        )
    raise BadValue(
        f"{path}: is for observations of shape {list(shapes[0])}, but this task has "
        f"{list(given.shape)}: give the options that it was trained with{way}"
    )


def _stated_padding(stack: FrameStack, trained: Box, given: Box) -> Padding | None:
    """Only `VecFrameStack` joins an image's channels, or repeats each bound in its place."""
    if stack.axis != len(given.shape) - 1:
        return None
    ends, whole = np.stack([given.low, given.high]), np.stack([trained.low, trained.high])
    repeated = np.array_equal(ends.repeat(stack.frames, axis=-1), whole)
    tiled = np.array_equal(np.tile(ends, stack.frames), whole)
    return "zero" if is_image_space(given) or (repeated and not tiled) else None


def _named(path: Path, file: Path, evidence: Evidence, shapes: list[Shape]) -> Normalizer | None:
    statistics = _read(file, shapes)
    if not evidence.confirms(statistics) and evidence.contradicts(statistics):
        raise BadValue(f"{path}: its last observations show that {file} is not its statistics")
    return statistics.normalizer


def _found(
    path: Path,
    zoo: Zoo | None,
    evidence: Evidence,
    shapes: list[Shape],
    rescaled: bool,
    image: bool,
) -> Normalizer | None:
    # `VecNormalize` changes the bounds of an image, and of nothing else.
    if rescaled and (evidence.without_vec_normalize or not image):
        raise BadValue(
            f"{path}: is for observations with other bounds than this task's, as under "
            f"NormalizeObservation or other options: {_naming(path)}, or {FACTORY}"
        )
    if evidence.saw_raw():
        return None
    files = [file for file in _placements(path) if file.is_file()]
    for file in files:
        with contextlib.suppress(BadValue):
            if evidence.confirms(statistics := _read(file, shapes)):
                return statistics.normalizer
    if zoo and zoo.normalize and (file := zoo.folder / STATISTICS).is_file():
        if CHECKPOINT.fullmatch(path.resolve().stem):  # Zoo keeps none of a checkpoint's moment
            return _read(file, shapes).normalizer
        return _named(path, file, evidence, shapes)
    stated_raw = not zoo.normalize if zoo else evidence.untrained and not files
    if stated_raw and not (evidence.outside_bounds or rescaled):
        return None
    if evidence.without_vec_normalize:
        raise BadValue(f"{path}: saw observations outside this task's bounds: {FACTORY}")
    known = "was" if evidence.outside_bounds else "may have been"
    beside = f", and nothing shows that {files[0]} is its own" if files else ""
    raise BadValue(f"{path}: {known} trained under VecNormalize{beside}: {_naming(path)}")


def _placements(path: Path) -> Iterator[Path]:
    """Where statistics are usually saved. A file there counts only if the model confirms it."""
    for model in (path, path.resolve()) if path.is_symlink() else (path,):
        yield model.with_name(f"{model.stem}_{STATISTICS}")
        if name := CHECKPOINT.fullmatch(model.stem):
            yield model.with_name(f"{name[1]}_vecnormalize_{name[2]}.pkl")
        yield model.with_name(STATISTICS)
        yield from sorted(model.parent.glob(f"*/{STATISTICS}"))


def _read(file: Path, shapes: list[Shape]) -> Statistics:
    normalizer, batch = read_statistics(file)
    if normalizer and normalizer.mean.shape not in shapes:
        raise BadValue(
            f"{file}: is for observations of shape {list(normalizer.mean.shape)}, "
            f"but this task has {list(shapes[0])}"
        )
    return Statistics(
        normalizer, batch if batch is not None and batch.shape[1:] in shapes else None
    )


def _naming(path: Path) -> str:
    return (
        f"name it as {path},normalize=FILE with its statistics, or normalize=false if it has none"
    )
