"""A linear layer, with its ReLU in the same pass over its outputs.

NumPy makes the products on the CPU: torch's take up to twice as long on AMD's, and several times
as long where a layer is narrow.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from igroteka_agents.envs import cached_njit
from igroteka_agents.networks.compiled import arrays, can_multiply, torchs_gradients


class Dense(nn.Linear):
    def __init__(self, inputs: int, outputs: int, rectifies: bool = False) -> None:
        super().__init__(inputs, outputs)
        self.rectifies = rectifies

    def forward(self, inputs: Tensor) -> Tensor:
        return dense(inputs, self.weight, self.bias, self.rectifies)


def dense(inputs: Tensor, weight: Tensor, bias: Tensor, rectifies: bool) -> Tensor:
    if not can_multiply(inputs):
        return _by_torch(inputs, weight, bias, rectifies)
    if torch.is_grad_enabled():
        return _Dense.apply(inputs, weight, bias, rectifies)  # type: ignore[no-untyped-call, no-any-return]
    return _outputs(inputs, weight, bias, rectifies)


def product(left: Any, right: Any, out: Any = None) -> Any:
    with np.errstate(all="ignore"):  # the optimizer says when a run diverges
        return np.matmul(left, right, out=out)


def _by_torch(inputs: Tensor, weight: Tensor, bias: Tensor, rectifies: bool) -> Tensor:
    outputs = functional.linear(inputs, weight, bias)
    return outputs.relu_() if rectifies else outputs


def _outputs(inputs: Tensor, weight: Tensor, bias: Tensor, rectifies: bool) -> Tensor:
    outputs = torch.empty(*inputs.shape[:-1], len(weight))
    rows = product(_rows(inputs), _rows(weight).T, _rows(outputs))
    _add_bias(rows, bias.detach().numpy(), np.float32(0 if rectifies else -np.inf))
    return outputs


class _Dense(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor, rectifies: bool) -> Any:
        outputs = _outputs(inputs, weight, bias, rectifies)
        context.save_for_backward(inputs, weight, bias, outputs if rectifies else None)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Any:
        inputs, weight, bias, rectified = context.saved_tensors
        if torch.is_grad_enabled():
            again = _by_torch(inputs, weight, bias, rectified is not None)
            return torchs_gradients(context, gradient, again, inputs, weight, bias)
        slopes, of_bias = before_activation(gradient, rectified)
        of_inputs = torch.empty(inputs.shape) if context.needs_input_grad[0] else None
        if of_inputs is not None:
            product(slopes, _rows(weight), _rows(of_inputs))
        return of_inputs, torch.from_numpy(product(slopes.T, _rows(inputs))), of_bias, None


def before_activation(gradient: Tensor, rectified: Tensor | None) -> tuple[Any, Tensor]:
    """The gradient where a ReLU has let it pass, in rows; and the sum of those."""
    slopes = _rows(gradient.contiguous())
    if rectified is not None:
        given, slopes = slopes, np.empty_like(slopes)
        _let_pass(given.ravel(), arrays(rectified)[0].ravel(), slopes.ravel())
    return slopes, torch.from_numpy(product(np.ones(len(slopes), np.float32), slopes))


def _rows(tensor: Tensor) -> Any:
    return tensor.detach().numpy().reshape(-1, tensor.shape[-1])


@cached_njit
def _add_bias(rows: Any, bias: Any, least: Any) -> None:
    for row in range(len(rows)):
        for i in range(len(bias)):
            value = rows[row, i] + bias[i]
            rows[row, i] = least if value < least else value


@cached_njit
def _let_pass(gradient: Any, outputs: Any, slopes: Any) -> None:
    for i in range(len(slopes)):
        slope = gradient[i]
        slopes[i] = slope if outputs[i] > 0 else np.float32(0)
