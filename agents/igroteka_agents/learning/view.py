"""What a network is shown of an observation. Only that is kept in a rollout."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import Tensor, nn

from igroteka.support.mistakes import BadType, BadValue, refuse_unknown
from igroteka.support.values import as_known
from igroteka_agents.envs import Env, Envs, action_sizes, game_in, spaces_of
from igroteka_agents.learning.pictures import check_window, cut_window, overview, overview_shape
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.compiled import can_compile
from igroteka_agents.networks.spec import Block, NetworkSpec, Table, stretches


def spec_of(envs: Env | Envs, has_critic: bool) -> NetworkSpec:
    (space, actions), game = spaces_of(envs), game_in(envs)
    if not isinstance(space, Box):
        raise BadType(f"observations must be a Box, not {space}")
    shape, sizes = space.shape or (1,), tuple(action_sizes(actions))
    if game is not None and game.batch.observation.space.shape != shape:
        game = None  # a wrapper has rearranged its parts
    layout = vars(envs).get("observation_layout", game.observation_layout if game else {})
    picture = Block(0, shape[0], shape[1], (*shape, 1)[2]) if len(shape) in (2, 3) else None
    members = Block(0, shape[0], 1, shape[1]) if len(shape) == 2 else None
    if game and game.observation_map:
        name, (rows, columns, *depth), mark = game.observation_map
        codes = 0 if depth else int(space.high[layout[name]].max()) + 1
        sides = rows, columns, (*depth, 1)[0]
        picture = Block(layout[name].start, *sides, codes, mark.centred, mark.upright)
    if game and game.observation_list:
        name, (rows, *_), mark = game.observation_list
        part = layout[name]
        width = (part.stop - part.start) // rows
        members = Block(part.start, rows, 1, width, centred=mark.nearest_first)
    table = _table(game.observation_table) if game else None
    return NetworkSpec(shape, layout, sizes, sum(sizes) + has_critic, picture, members, table)


def _table(parts: Sequence[Any]) -> Table | None:
    columns, relations = (tuple(x.name for x in parts if len(x.shape) == n) for n in (1, 2))
    acting = max((part.shape[0] for part in parts if part.mark.acts), default=0)
    return Table(max(x.shape[0] for x in parts), columns, relations, acting) if parts else None


def shown_places(spec: NetworkSpec, ignored: Sequence[str]) -> Any:
    """A mask over a flattened observation, false in the `ignored` parts."""
    ignored = [as_known(name, spec.layout) for name in ignored]
    refuse_unknown(dict.fromkeys(ignored), tuple(spec.layout), "part of the observation")
    if ignored and len(spec.observation_shape) > 1:
        raise BadValue("algorithm.ignore needs a flat observation")
    shown = np.ones(spec.inputs, np.bool_)
    for name in ignored:
        shown[spec.layout[name]] = False
    if not shown.any():
        raise BadValue("algorithm.ignore leaves nothing of the observation")
    return shown


class View(nn.Module):
    """Drops the parts that are ignored, cuts a list short and a window from a picture.

    `spec` is what is left.
    """

    def __init__(self, whole: NetworkSpec, architecture: Architecture) -> None:
        super().__init__()
        shown, window = shown_places(whole, architecture.ignore), architecture.window
        picture, members = (
            x if x and shown[x.part].all() else None for x in (whole.picture, whole.members)
        )
        shape = whole.observation_shape
        if architecture.nearest is not None:
            if members is None:
                raise BadValue("nearest needs a list of things that is not ignored")
            members = _shortened(members, shown, rows=min(members.rows, architecture.nearest))
            shape, picture = (shape, picture) if len(shape) == 1 else (members.shape[::2], None)
        self.shown, self._window, self._picture = shown, window, picture
        before, after = shown.copy(), np.zeros_like(shown)
        if window is not None:
            check_window(window, picture)
            assert picture is not None
            after[picture.part.stop :], before[picture.start :] = shown[picture.part.stop :], False
            if window.channel is None:  # it is always in one place
                top, left = (length // 2 - window.side // 2 for length in picture.shape[:2])
                middle = before[picture.part].reshape(picture.shape)
                middle[top : top + window.side, left : left + window.side] = True
            picture = _shortened(picture, shown, rows=window.side, columns=window.side)
            if len(shape) > 1:
                shape, members = (window.side, window.side, *shape[2:]), None
        self._before, self._after = stretches(before), stretches(after)
        self._changes = window is not None or not shown.all()
        self.spec = self._with_overview(_left_of(whole, shown, shape, picture, members))

    def forward(self, observations: Tensor) -> Tensor:
        if not self._changes:
            return observations if observations.ndim > 1 else observations[:, None]
        flat, window, picture = observations.flatten(1), self._window, self._picture
        before, after = ([flat[:, part] for part in each] for each in (self._before, self._after))
        if window is not None and picture is not None:
            images = flat[:, picture.part].reshape(-1, *picture.shape)
            if window.channel is not None:
                before.append(cut_window(images, window, picture).flatten(1))
            if window.overview is not None:
                after.append(overview(images, picture, window.overview).flatten(1))
        return _joined(before + after).view(-1, *self.spec.observation_shape)

    def _with_overview(self, spec: NetworkSpec) -> NetworkSpec:
        """It comes last, so what is shown is flat."""
        if not (self._picture and self._window and self._window.overview):
            return spec
        block = Block(spec.inputs, *overview_shape(self._picture, self._window.overview))
        flat = len(spec.observation_shape) == 1
        layout = (spec.layout if flat else {"window": slice(0, spec.inputs)}) | {
            "overview": block.part
        }
        shape = (block.part.stop,)
        return dataclasses.replace(spec, observation_shape=shape, layout=layout, overview=block)


def _shortened(block: Block, shown: Any, **sides: Any) -> Block:
    """Its end is no longer `shown`."""
    short = dataclasses.replace(block, **sides)
    shown[short.part.stop : block.part.stop] = False
    return short


def _left_of(
    whole: NetworkSpec, shown: Any, shape: tuple[int, ...], *blocks: Block | None
) -> NetworkSpec:
    place, layout = np.append(0, shown.cumsum()).tolist(), whole.layout  # where each comes to lie
    if len(shape) == 1:
        parts = {name: slice(place[x.start], place[x.stop]) for name, x in layout.items()}
        shape, layout = (place[-1],), {k: x for k, x in parts.items() if x.stop > x.start}
    picture, members = (x and dataclasses.replace(x, start=place[x.start]) for x in blocks)
    table = None
    if whole.table is not None:
        columns, relations = (
            tuple(name for name in names if name in layout)
            for names in (whole.table.columns, whole.table.relations)
        )
        if columns or relations:
            table = dataclasses.replace(whole.table, columns=columns, relations=relations)
    return NetworkSpec(shape, layout, whole.action_sizes, whole.outputs, picture, members, table)


def _joined(pieces: list[Tensor]) -> Tensor:
    """NumPy copies short rows several times faster."""
    if can_compile(pieces[0]) and not pieces[0].requires_grad:
        return torch.from_numpy(np.concatenate([each.numpy() for each in pieces], axis=1))
    return torch.cat(pieces, dim=1)
