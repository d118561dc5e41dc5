"""A window of a picture, and an overview of the whole. Pictures have their channels last."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import cached_njit
from igroteka_agents.networks.architecture import Window
from igroteka_agents.networks.compiled import can_compile
from igroteka_agents.networks.spec import Block

OUTSIDE = 64  # the shade of what a window shows beyond its image, so that edges are seen


def check_window(window: Window, picture: Block | None) -> None:
    if picture is None:
        raise BadValue("a window needs an image or a map that is not ignored")
    if window.overview and picture.codes:
        raise BadValue("an overview needs an image or a map of channels, not one of codes")
    if window.channel is None and window.side > min(picture.rows, picture.columns):
        size = f"{picture.rows}x{picture.columns}"
        raise BadValue(f"a window of {window.side} does not fit an image of {size}")
    if window.channel is not None and (picture.codes or window.channel >= picture.channels):
        raise BadValue(f"a window needs an image with a channel {window.channel}")


def cut_window(images: Tensor, window: Window, picture: Block) -> Tensor:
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
    """The rest of `cut_window`, ten times as fast. A row has its channels side by side."""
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


def overview_shape(picture: Block, side: int) -> tuple[int, int, int]:
    return math.ceil(picture.rows / side), math.ceil(picture.columns / side), picture.channels


def overview(images: Tensor, picture: Block, side: int) -> Tensor:
    """The largest value of each channel in each square."""
    if can_compile(images) and not images.requires_grad:
        coarse = images.new_empty((len(images), *overview_shape(picture, side)))
        pixels, width = images.flatten(1).numpy(), picture.columns * picture.channels
        _keep_largest(pixels, width, side, coarse.numpy())
        return coarse
    pooled = functional.max_pool2d(images.permute(0, 3, 1, 2).float(), side, ceil_mode=True)
    return pooled.permute(0, 2, 3, 1).to(images.dtype)


@cached_njit
def _keep_largest(images: Any, width: int, side: int, coarse: Any) -> None:
    """First down each band of rows, and then along it, so that every loop is long."""
    _, bands, squares, channels = coarse.shape
    band = np.empty(side * width, images.dtype)
    tops, widest = np.empty(width, images.dtype), np.empty(width, images.dtype)
    for lane in range(len(images)):
        for row in range(bands):
            own = images[lane, row * side * width : (row + 1) * side * width]
            for i in range(len(own)):
                band[i] = own[i]
            for i in range(width):
                tops[i] = band[i]
            for start in range(width, len(own), width):
                _raise_to(tops, band[start : start + width])
            for i in range(width):
                widest[i] = tops[i]
            for shift in range(channels, side * channels, channels):
                _raise_to(widest, tops[shift:])
            for square in range(squares):
                for channel in range(channels):
                    coarse[lane, row, square, channel] = widest[square * side * channels + channel]


@cached_njit
def _raise_to(tops: Any, numbers: Any) -> None:
    for i in range(len(numbers)):
        tops[i] = max(tops[i], numbers[i])
