"""What a network is shown of an observation. Only that is kept in a rollout."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from torch import Tensor, nn

from igroteka_agents.envs import (
    BadType,
    BadValue,
    Env,
    Envs,
    action_sizes,
    as_known,
    cached_njit,
    game_in,
    refuse_unknown,
    spaces_of,
)
from igroteka_agents.learning.settings import Window
from igroteka_agents.networks.compiled import can_compile
from igroteka_agents.networks.spec import Block, NetworkSpec

OUTSIDE = 64  # the shade of what a window shows beyond its image, so that edges are seen


def spec_of(envs: Env | Envs, has_critic: bool) -> NetworkSpec:
    (space, actions), game = spaces_of(envs), game_in(envs)
    if not isinstance(space, Box):
        raise BadType(f"observations must be a Box, not {space}")
    shape, sizes = space.shape or (1,), tuple(action_sizes(actions))
    if game is not None and game.batch.observation.space.shape != shape:
        game = None  # a wrapper has rearranged its parts
    layout = vars(envs).get("observation_layout", game.observation_layout if game else {})
    picture = Block(0, *(*shape, 1)[:3]) if len(shape) in (2, 3) else None
    members = Block(0, shape[0], 1, shape[1]) if len(shape) == 2 else None
    if game and game.observation_map:
        name, (rows, columns, *depth) = game.observation_map
        codes = 0 if depth else int(space.high[layout[name]].max()) + 1
        picture = Block(layout[name].start, rows, columns, (*depth, 1)[0], codes)
    if game and game.observation_list:
        name, rows = game.observation_list
        part = layout[name]
        members = Block(part.start, rows, 1, (part.stop - part.start) // rows)
    return NetworkSpec(shape, layout, sizes, sum(sizes) + has_critic, picture, members)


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
    """Drops the `ignored` parts, and cuts a `window` from the picture. `spec` is what is left."""

    def __init__(self, whole: NetworkSpec, ignored: Sequence[str], window: Window | None) -> None:
        super().__init__()
        shown = shown_places(whole, ignored)
        picture, members = (
            x if x and shown[x.part].all() else None for x in (whole.picture, whole.members)
        )
        self.shown, self._window, self._picture = shown, window, picture
        before, after = shown.copy(), np.zeros_like(shown)
        if window is not None:
            _check_window(window, picture)
            assert picture is not None
            after[picture.part.stop :], before[picture.start :] = shown[picture.part.stop :], False
            picture = dataclasses.replace(picture, rows=window.side, columns=window.side)
            shown[picture.part.stop : self._picture_part.stop] = False
        if window and self._picture and window.channel is None:  # it is always in one place
            middle = before[self._picture_part].reshape(self._picture.shape)
            top, left = (length // 2 - window.side // 2 for length in middle.shape[:2])
            middle[top : top + window.side, left : left + window.side] = True
            self._window = None
        self._before, self._after = _stretches(before), _stretches(after)
        self._changes = window is not None or not shown.all()
        place = np.append(0, shown.cumsum()).tolist()  # where each number comes to lie
        shape, layout = whole.observation_shape, whole.layout
        if len(shape) == 1:
            parts = {name: slice(place[x.start], place[x.stop]) for name, x in layout.items()}
            shape, layout = (place[-1],), {k: x for k, x in parts.items() if x.stop > x.start}
        elif window is not None:
            shape, members = (window.side, window.side, *shape[2:]), None
        picture, members = (
            x and dataclasses.replace(x, start=place[x.start]) for x in (picture, members)
        )
        self.spec = NetworkSpec(shape, layout, whole.action_sizes, whole.outputs, picture, members)

    @property
    def _picture_part(self) -> slice:
        return self._picture.part if self._picture else slice(0, 0)

    def forward(self, observations: Tensor) -> Tensor:
        if not self._changes:
            return observations if observations.ndim > 1 else observations[:, None]
        flat = observations.flatten(1)
        pieces = [flat[:, part] for part in self._before]
        if self._window is not None and self._picture is not None:
            images = flat[:, self._picture.part].reshape(-1, *self._picture.shape)
            pieces.append(_cut(images, self._window, self._picture).flatten(1))
        pieces += [flat[:, part] for part in self._after]
        return _joined(pieces).view(-1, *self.spec.observation_shape)


def _joined(pieces: list[Tensor]) -> Tensor:
    """NumPy copies short rows several times faster."""
    if can_compile(pieces[0]) and not pieces[0].requires_grad:
        return torch.from_numpy(np.concatenate([each.numpy() for each in pieces], axis=1))
    return torch.cat(pieces, dim=1)


def _cut(images: Tensor, window: Window, picture: Block) -> Tensor:
    (rows, columns, channels), side = picture.shape, window.side
    if can_compile(images) and not images.requires_grad:
        cut = images.new_full((len(images), side, side * channels), OUTSIDE)
        _cut_around(images.flatten(2).contiguous().numpy(), channels, window.channel, cut.numpy())
        return cut.view(-1, side, side, channels)
    lanes = torch.arange(images.shape[0], device=images.device)
    across = images.amax(dim=1)[..., window.channel].argmax(dim=1)  # the leftmost of the brightest
    column = across[:, None, None].expand(-1, rows, 1)
    down = images[..., window.channel].gather(2, column)[..., 0].argmax(dim=1)
    offsets = torch.arange(side, device=images.device) - side // 2
    ys, xs = (down[:, None] + offsets)[:, :, None], (across[:, None] + offsets)[:, None]
    places = (lanes[:, None, None] * rows + ys.clamp(0, rows - 1)) * columns + xs.clamp(
        0, columns - 1
    )
    outside = (ys < 0) | (ys >= rows) | (xs < 0) | (xs >= columns)
    cut = images.reshape(-1, channels).index_select(0, places.flatten())
    return cut.view(-1, side, side, channels).masked_fill(outside[..., None], OUTSIDE)


@cached_njit
def _cut_around(images: Any, channels: int, channel: int, cut: Any) -> None:
    """What the rest of `_cut` does, ten times as fast. A row has its channels side by side."""
    (rows, width), side = images.shape[1:], cut.shape[1]
    tops = np.empty(width, images.dtype)
    for lane in range(len(images)):
        image = images[lane]
        for i in range(width):
            tops[i] = image[0, i]
        for row in range(rows):
            for i in range(width):
                tops[i] = max(tops[i], image[row, i])
        across = tops[channel::channels].argmax()
        top = image[:, across * channels + channel].argmax() - side // 2
        left = (across - side // 2) * channels
        first, last = max(left, 0), min(left + side * channels, width)
        for row in range(max(top, 0), min(top + side, rows)):
            source, target = image[row, first:last], cut[lane, row - top, first - left :]
            for i in range(len(source)):
                target[i] = source[i]


def _check_window(window: Window, picture: Block | None) -> None:
    if picture is None:
        raise BadValue("a window needs an image or a map that is not ignored")
    if window.channel is None and window.side > min(picture.rows, picture.columns):
        size = f"{picture.rows}x{picture.columns}"
        raise BadValue(f"a window of {window.side} does not fit an image of {size}")
    if window.channel is not None and (picture.codes or window.channel >= picture.channels):
        raise BadValue(f"a window needs an image with a channel {window.channel}")


def _stretches(shown: Any) -> list[slice]:
    """Neighbouring places are copied as one slice, which is several times faster."""
    edges = np.flatnonzero(np.diff(shown, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
