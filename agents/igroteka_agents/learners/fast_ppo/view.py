"""How a network reads an observation: as plain numbers, as rows, or with a picture."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from igroteka_agents.envs import BadType, BadValue, Envs, action_sizes, charting, game_in, validate
from igroteka_agents.learners.inputs import shown_places
from igroteka_agents.learners.settings import Fast
from igroteka_agents.policies.layers import Floats, Picture
from igroteka_agents.policies.network import Architecture


class Scaling(NamedTuple):
    """For each number that a network is shown."""

    mean: Floats
    factor: Floats


@dataclass(frozen=True)
class View:
    architecture: Architecture
    space: Box
    places: NDArray[np.intp]  # of the plain numbers that it is shown, in a flattened observation
    rows: int = 1  # into which those are cut
    picture: Picture | None = None

    @classmethod
    def of(cls, envs: Envs, settings: Fast) -> "View":
        space = envs.single_observation_space
        if not isinstance(space, Box):
            raise BadType(f"observations must be a Box, not {space}")
        architecture = settings.network or _suited(envs, space)
        places = shown_places(envs, settings.ignore)
        if architecture != "cnn" and (settings.window or settings.convolutions):
            wanted = "a window needs" if settings.window else "convolutions need"
            raise BadValue(f"{wanted} the cnn network, not {architecture}")
        if architecture != "set" and settings.members:
            raise BadValue(f"members need the set network, not {architecture}")
        if architecture in ("cnn", "set"):
            find = _picture_in if architecture == "cnn" else _list_in
            found = find(envs, space) | {"window": settings.window}
            picture = validate(Picture, found, "algorithm.window")
            outside = (places < picture.start) | (places >= picture.part.stop)
            if (~outside).sum() < picture.size:
                raise BadValue(f"the {architecture} network cannot ignore what it looks at")
            return cls(architecture, space, places[outside], picture=picture)
        if architecture == "planner":
            _check_chartable(envs, settings)
        if architecture in ("mlp", "planner"):
            return cls(architecture, space, places)
        actions, *more_parts = action_sizes(envs.single_action_space)
        if more_parts or len(places) % actions:
            raise BadValue(
                "the afterstate network needs a row of features for each action, but there are "
                f"{len(places)} numbers for {envs.single_action_space}"
            )
        return cls(architecture, space, places, rows=actions)

    @property
    def has_image(self) -> bool:
        return _is_image(self.space)

    @property
    def full_scale(self) -> float:
        """Bytes that go up to 255 are shares of that, as a picture's are."""
        return 255.0 if self.space.dtype == np.uint8 and self.space.high.min() == 255 else 1.0

    @property
    def pixels(self) -> slice:
        return self.picture.part if self.picture else slice(0, 0)

    @property
    def pixel_type(self) -> type[np.number[Any]]:
        return np.uint8 if self.space.dtype == np.uint8 or self.has_chart else np.float32

    @property
    def pixel_count(self) -> int:
        """A planner's chart takes the place of a picture."""
        if self.has_chart:
            return charting().chart_size
        return math.prod(self.picture.seen_shape) if self.picture else 0

    @property
    def has_chart(self) -> bool:
        return self.architecture == "planner"

    def blank_memories(self, lanes: int) -> Floats:
        """From which charts are drawn."""
        return np.zeros((lanes, charting().memory_size if self.has_chart else 0), np.float32)

    def split(
        self,
        observations: NDArray[Any],
        scaling: Scaling,
        memories: Floats,
        numbers: Floats,
        pixels: NDArray[Any],
    ) -> None:
        """Copy a batch of observations into the arrays for its two kinds of input."""
        flat = observations.reshape(len(observations), -1)
        for target, source in self._stretches:
            np.subtract(flat[:, source], scaling.mean[target], out=numbers[:, target])
        numbers *= scaling.factor
        if self.has_chart:
            pixels[:] = charting().draw(flat, memories)
        if self.picture:
            pixels[:] = self.picture.seen(flat).reshape(len(flat), -1)

    def guess_masks(self, observations: NDArray[Any]) -> NDArray[np.bool_]:
        """A truncated episode's last observation has none. A row of zeros is no afterstate."""
        return np.asarray(observations.reshape(len(observations), self.rows, -1).any(axis=2))

    def widened(self, weight: NDArray[Any]) -> NDArray[Any]:
        """Weights whose last rows read the shown numbers, with zeros for the ignored ones too."""
        if self.rows > 1:
            return weight
        pixels, others = self.pixels, len(weight) - len(self.places)
        wide = np.zeros((math.prod(self.space.shape), weight.shape[1]), weight.dtype)
        wide[self.places] = weight[others:]
        return np.vstack([weight[:others], wide[: pixels.start], wide[pixels.stop :]])

    @cached_property
    def _stretches(self) -> list[tuple[slice, slice]]:
        """Neighbouring places are copied as one slice, which is several times faster."""
        runs = np.split(np.arange(len(self.places)), np.flatnonzero(np.diff(self.places) > 1) + 1)
        ends = [run[[0, -1]] for run in runs if run.size]
        return [(slice(a, b + 1), slice(self.places[a], self.places[b] + 1)) for a, b in ends]


def _is_image(space: Box) -> bool:
    return len(space.shape) == 3 and space.dtype == np.uint8


def _suited(envs: Envs, space: Box) -> Architecture:
    game = game_in(envs)
    if _is_image(space) or (game and game.observation_map and len(game.observation_map[1]) == 3):
        return "cnn"
    return "set" if game and game.observation_list else "mlp"


def _check_chartable(envs: Envs, settings: Fast) -> None:
    game = game_in(envs)
    layout = game.observation_layout if game else {}
    if any(layout.get(part) != places for part, places in charting().layout.items()):
        raise BadValue("the planner network needs Monster Land, with obs_type 'vector'")
    if settings.memory:
        raise BadValue("the planner network remembers by its chart, and can have no memory")


def _list_in(envs: Envs, space: Box) -> dict[str, Any]:
    if len(space.shape) == 2:
        return {"start": 0, "rows": space.shape[0], "columns": 1, "channels": space.shape[1]}
    game = game_in(envs)
    if game is None or game.observation_list is None:
        raise BadValue(
            "the set network needs a list of things, such as obs_type 'swarm' or a row for each, "
            f"but the observation has none, and the shape {space.shape}"
        )
    name, rows = game.observation_list
    part = game.observation_layout[name]
    channels = (part.stop - part.start) // rows
    return {"start": part.start, "rows": rows, "columns": 1, "channels": channels}


def _picture_in(envs: Envs, space: Box) -> dict[str, Any]:
    if len(space.shape) in (2, 3):
        rows, columns, channels = (*space.shape, 1)[:3]
        if 4 * rows <= min(columns, channels):
            raise BadValue(f"the image {space.shape} seems to have its channels first, not last")
        return {"start": 0, "rows": rows, "columns": columns, "channels": channels}
    game = game_in(envs)
    if game is None or game.observation_map is None:
        raise BadValue(
            "the cnn network needs an image or a map, such as obs_type 'pixels' or 'grid', "
            f"but the observation is flat, of shape {space.shape}"
        )
    name, (rows, columns, *depth) = game.observation_map
    part = game.observation_layout[name]
    found = {"start": part.start, "rows": rows, "columns": columns}
    if depth:
        return found | {"channels": depth[0]}
    return found | {"channels": 1, "codes": int(space.high[part].max()) + 1}
