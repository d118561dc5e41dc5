"""A convolution with its channels last, and its ReLU.

An image has few channels, on which torch's is slow, so the first layer's is compiled.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from igroteka_agents.networks.compiled import (
    WIDE,
    arrays,
    can_multiply,
    is_watched,
    kernel,
    simd,
    torchs_gradients,
)
from igroteka_agents.networks.dense import dense, through_relu

PATCHES = 4  # that a kernel takes at once


def convolved(images: Tensor, layer: nn.Conv2d, covers: bool, rectifies: bool) -> Tensor:
    """It is a plain product if the kernel has one pixel, or `covers` the whole image."""
    weight, bias, stride = layer.weight, layer.get_parameter("bias"), layer.stride[0]
    width = layer.out_channels
    if is_watched(layer):
        return _by_torch(images, layer, rectifies)
    if covers:
        columns = weight.flatten(1).T.contiguous()  # torch is quick only at a plain transpose
        matrix = columns.view(layer.in_channels, -1, width).transpose(0, 1).flatten(0, 1).T
        return dense(images.flatten(1), (matrix, bias), rectifies)[0][:, None, None]
    if layer.kernel_size == layer.stride == (1, 1):
        (rows,) = dense(images.flatten(0, 2), (weight.flatten(1), bias), rectifies)
        return rows.view(-1, *images.shape[1:3], width)
    if can_multiply(images) and not (images.requires_grad or width % WIDE):
        corners, _ = _places(*images.shape, weight.shape[-1], stride)
        if corners.size % PATCHES == 0 and layer.in_channels < WIDE:
            return _Convolution.apply(images, weight, bias, stride, rectifies)  # type: ignore[no-untyped-call, no-any-return]
    return _by_torch(images, layer, rectifies)


def _by_torch(images: Tensor, layer: Callable[[Tensor], Tensor], rectifies: bool) -> Tensor:
    outputs = layer(images.permute(0, 3, 1, 2))
    return (outputs.relu() if rectifies else outputs).permute(0, 2, 3, 1)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, images: Tensor, weight: Tensor, bias: Tensor, stride: int, rectifies: bool
    ) -> Tensor:
        corners, offsets = _places(*images.shape, weight.shape[-1], stride)
        outputs = torch.empty(*corners.shape, len(bias))
        given = (x.ravel() for x in arrays(images, weight.permute(2, 3, 1, 0), bias, outputs))
        _convolve(corners.ravel(), offsets, *given)
        context.stride = stride
        context.save_for_backward(images, weight, bias, outputs.relu_() if rectifies else None)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        images, weight, bias, rectified = context.saved_tensors
        if torch.is_grad_enabled():
            given = {"weight": weight, "bias": bias, "stride": context.stride}
            layer = functools.partial(functional.conv2d, **given)
            again = _by_torch(images, layer, rectified is not None)
            return torchs_gradients(context, [gradient], [again], images, weight, bias)
        corners, offsets = _places(*images.shape, weight.shape[-1], context.stride)
        slopes = np.array(gradient.numpy(), order="C").reshape(-1, len(bias))
        of_bias = torch.from_numpy(
            through_relu(slopes, rectified if rectified is None else rectified.numpy())
        )
        of_weight = torch.zeros(weight.permute(2, 3, 1, 0).shape)
        pixels, sums = (each.ravel() for each in arrays(images, of_weight))
        _correlate(corners.ravel(), offsets, pixels, slopes.ravel(), sums)
        return None, of_weight.permute(3, 2, 0, 1), of_bias, None, None


@functools.lru_cache(8)
def _places(count: int, rows: int, columns: int, channels: int, size: int, stride: int) -> Any:
    """In flattened images: where each patch begins, and where its numbers lie from there."""
    image, row, column = np.ogrid[:count, : rows - size + 1 : stride, : columns - size + 1 : stride]
    corners = ((image * rows + row) * columns + column) * channels
    offsets = np.add.outer(np.arange(size) * columns * channels, np.arange(size * channels))
    return corners.astype(np.uint64), offsets.astype(np.uint64).ravel()


@kernel
def _convolve(corners: Any, offsets: Any, pixels: Any, weight: Any, bias: Any, out: Any) -> None:
    width = len(bias)
    for patch in range(0, len(corners), PATCHES):
        a, b, c, d = corners[patch], corners[patch + 1], corners[patch + 2], corners[patch + 3]
        for channel in range(0, width, WIDE):
            of_a = of_b = of_c = of_d = simd.load(bias, channel, WIDE)
            for i in range(len(offsets)):
                weights, at = simd.load(weight, i * width + channel, WIDE), offsets[i]
                of_a, of_b = of_a + weights * pixels[a + at], of_b + weights * pixels[b + at]
                of_c, of_d = of_c + weights * pixels[c + at], of_d + weights * pixels[d + at]
            simd.store(out, patch * width + channel, of_a)
            simd.store(out, (patch + 1) * width + channel, of_b)
            simd.store(out, (patch + 2) * width + channel, of_c)
            simd.store(out, (patch + 3) * width + channel, of_d)


@kernel
def _correlate(corners: Any, offsets: Any, pixels: Any, slopes: Any, of_weight: Any) -> None:
    width = len(of_weight) // len(offsets)
    for patch in range(0, len(corners), PATCHES):
        a, b, c, d = corners[patch], corners[patch + 1], corners[patch + 2], corners[patch + 3]
        for channel in range(0, width, WIDE):
            of_a = simd.load(slopes, patch * width + channel, WIDE)
            of_b = simd.load(slopes, (patch + 1) * width + channel, WIDE)
            of_c = simd.load(slopes, (patch + 2) * width + channel, WIDE)
            of_d = simd.load(slopes, (patch + 3) * width + channel, WIDE)
            for i in range(len(offsets)):
                at, place = offsets[i], i * width + channel
                first = of_a * pixels[a + at] + of_b * pixels[b + at]
                second = of_c * pixels[c + at] + of_d * pixels[d + at]
                simd.store(of_weight, place, simd.load(of_weight, place, WIDE) + (first + second))
