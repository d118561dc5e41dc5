"""Linear layers with a ReLU between them, as one operation of torch.

On the CPU, torch's calls for small layers take as long as their products. NumPy's take less, and
its products are several times faster where a layer is narrow.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from igroteka_agents.networks.compiled import WIDE, can_multiply, kernel, simd, torchs_gradients
from igroteka_agents.networks.sparse import Sparse, sparse

_FLOORS = np.float32(-np.inf), np.float32(0)  # without a ReLU, and with one


def dense(inputs: Tensor, weights: Sequence[Tensor], last_relu: bool) -> tuple[Tensor, ...]:
    """The outputs of each layer. `weights` are a matrix and a bias for each; `inputs` are rows."""
    if not can_multiply(inputs):
        return _by_torch(last_relu, inputs, *weights)
    if torch.is_grad_enabled():
        return _Dense.apply(last_relu, inputs, *weights)  # type: ignore[no-untyped-call, no-any-return]
    return _forward(last_relu, inputs, weights)[0]


def _by_torch(last_relu: bool, rows: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
    outputs = []
    for place in range(0, len(weights), 2):
        rows = functional.linear(rows, *weights[place : place + 2])
        outputs.append(rows.relu_() if last_relu or place + 2 < len(weights) else rows)
    return tuple(outputs)


@np.errstate(all="ignore")  # the optimizer says when a run diverges
def _forward(
    last_relu: bool, inputs: Tensor, weights: Sequence[Tensor]
) -> tuple[tuple[Tensor, ...], Sparse | None]:
    rows, given, outputs = inputs.numpy(), [each.numpy() for each in weights], list[Tensor]()
    alike = sparse(rows, len(given[0]))
    for weight, bias in zip(given[::2], given[1::2], strict=True):
        floor = _FLOORS[last_relu or bias is not given[-1]]
        if alike and not outputs:
            rows = alike.times(weight, bias, floor)
        else:
            _add_bias((rows := rows @ weight.T).ravel(), bias, floor)
        outputs.append(torch.from_numpy(rows))
    return tuple(outputs), alike


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, last_relu: bool, inputs: Tensor, *weights: Tensor) -> Any:
        outputs, context.alike = _forward(last_relu, inputs, weights)
        context.last_relu, context.layers = last_relu, len(outputs)
        context.save_for_backward(*weights, inputs, *outputs[: None if last_relu else -1])
        context.set_materialize_grads(False)
        return outputs

    @staticmethod
    @np.errstate(all="ignore")
    def backward(context: Any, *gradients: Tensor | None) -> Any:
        saved, count = context.saved_tensors, 2 * context.layers
        if torch.is_grad_enabled():
            given = context.last_relu, saved[count], *saved[:count]
            return torchs_gradients(context, gradients, _by_torch(*given), *given)
        weights, seen = [x.numpy() for x in saved[:count:2]], [x.numpy() for x in saved[count:]]
        found: list[Any] = [None] * count
        slopes: Any = None
        for place in reversed(range(context.layers)):
            if (own := gradients[place]) is not None:
                slopes = (
                    np.array(own.numpy(), order="C") if slopes is None else slopes + own.numpy()
                )
            elif slopes is None:
                continue
            of_bias = through_relu(slopes, seen[place + 1] if place + 1 < len(seen) else None)
            if context.alike and not place:
                found[:2] = context.alike.weighted_by(slopes, of_bias), of_bias
            else:
                found[2 * place : 2 * place + 2] = slopes.T @ seen[place], of_bias
            slopes = slopes @ weights[place] if place or context.needs_input_grad[1] else None
        return None, *(x if x is None else torch.from_numpy(x) for x in (slopes, *found))


def through_relu(slopes: Any, outputs: Any | None) -> Any:
    """Zero the rows of a gradient where a ReLU's `outputs` are, and return their sum."""
    if outputs is not None:
        _let_pass(slopes.ravel(), outputs.ravel())
    return np.ones(len(slopes), np.float32) @ slopes


@kernel
def _add_bias(numbers: Any, bias: Any, floor: Any) -> None:
    width = len(bias)
    for row in range(0, len(numbers), width):
        for i in range(0, width - width % WIDE, WIDE):
            sums = simd.load(numbers, row + i, WIDE) + simd.load(bias, i, WIDE)
            simd.store(numbers, row + i, simd.where(sums < floor, floor, sums))
        for i in range(width - width % WIDE, width):
            total = numbers[row + i] + bias[i]
            numbers[row + i] = floor if total < floor else total


@kernel
def _let_pass(slopes: Any, outputs: Any) -> None:
    for i in range(len(slopes)):
        slopes[i] *= np.float32(outputs[i] > 0)
