"""A recurrent state that can be put on any network."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from igroteka_agents.networks.compiled import can_multiply, is_watched, torchs_gradients
from igroteka_agents.networks.mlp import HEAD_GAIN, initialized

Layer = Callable[[Tensor], Tensor]


class Memory(nn.Module):
    """A GRU that forgets where an episode starts, and a head on its state."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.width = width
        self.from_inputs = initialized(nn.Linear(inputs, 3 * width), 1)
        self.from_state = initialized(nn.Linear(width, 3 * width), 1)
        self.head = initialized(nn.Linear(width, outputs), HEAD_GAIN)

    def forward(self, features: Tensor, starts: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """By step and lane. Returns the head's outputs, and the last state."""
        layers, going_on = (self.from_inputs, self.from_state), ~starts[..., None]
        if torch.is_grad_enabled() and can_multiply(features) and not any(map(is_watched, layers)):
            weights = (each for layer in layers for each in (layer.weight, layer.bias))
            states = _States.apply(features, going_on, state, *weights)  # type: ignore[no-untyped-call]
        else:
            states = _states(features, going_on, state, *layers)
        return self.head(states), states[-1]


def _states(
    features: Tensor, going_on: Tensor, state: Tensor, from_inputs: Layer, from_state: Layer
) -> Tensor:
    sizes, states = [2 * (width := state.shape[1]), width], []
    for seen, goes_on in zip(from_inputs(features).unbind(), going_on.unbind(), strict=True):
        state = state * goes_on
        gates, new = seen.split_with_sizes(sizes, dim=1)
        held_gates, held_new = from_state(state).split_with_sizes(sizes, dim=1)
        reset, keep = torch.split(torch.sigmoid(gates + held_gates), width, dim=1)
        state = torch.lerp(torch.tanh(torch.addcmul(new, reset, held_new)), state, keep)
        states.append(state)
    return torch.stack(states)


class _States(torch.autograd.Function):
    """`_states` and its gradient, in two thirds of torch's time. A unit has a row of lanes."""

    @staticmethod
    @np.errstate(all="ignore")
    def forward(context: Any, *given: Tensor) -> Tensor:
        context.save_for_backward(*given)
        features, going_on, state, *weights = _arrays(*given)
        states, context.steps = np.empty((len(features), *state.T.shape), np.float32), []
        for t in range(len(features)):
            before = np.multiply(state, going_on[t], order="C")
            seen, held = weights[0] @ features[t].T, weights[2] @ before
            seen += weights[1][:, None]
            held += weights[3][:, None]
            seen, held = seen.reshape(3, *state.shape), held.reshape(3, *state.shape)
            reset, keep = 1 / (1 + np.exp(-seen[:2] - held[:2]))
            new = 2 / (1 + np.exp(-2 * (seen[2] + reset * held[2]))) - 1  # a faster tanh
            kept = keep * (before - new)
            states[t] = (state := new + kept).T
            context.steps.append((before, reset, keep, new, kept, held[2]))
        return torch.from_numpy(states)

    @staticmethod
    @np.errstate(all="ignore")
    def backward(context: Any, gradient: Tensor) -> Any:
        given = context.saved_tensors
        if torch.is_grad_enabled():
            pairs = given[3:5], given[5:]
            layers = (functools.partial(linear, weight=weight, bias=bias) for weight, bias in pairs)
            again = _states(*given[:3], *layers)
            return torchs_gradients(context, [gradient], [again], *given)
        features, going_on, state, *weights = _arrays(*given)
        of_features, sums = np.empty(features.shape, np.float32), [*map(np.zeros_like, weights)]
        later, slopes = np.zeros(state.shape, np.float32), np.empty((3, *state.shape), np.float32)
        rows, ones = slopes.reshape(len(weights[1]), -1), np.ones(state.shape[1], np.float32)
        for t, own in reversed([*enumerate(gradient.numpy())]):
            before, reset, keep, new, kept, held = context.steps[t]
            later += own.T
            passed = later * (1 - keep)
            slopes[2] = passed * (1 - new * new)
            through_reset = slopes[2] * reset
            slopes[0], slopes[1] = through_reset * held * (1 - reset), passed * kept
            sums[0] += rows @ features[t]
            sums[1] += rows @ ones
            np.matmul(rows.T, weights[0], out=of_features[t])
            slopes[2] = through_reset
            sums[2] += rows @ before.T
            sums[3] += rows @ ones
            later = (later * keep + weights[2].T @ rows) * going_on[t]
        first, *others = map(torch.from_numpy, (of_features, later.T, *sums))
        return first, None, *others


def _arrays(features: Tensor, going_on: Tensor, state: Tensor, *weights: Tensor) -> list[Any]:
    return [each.numpy() for each in (features, going_on[..., 0].float(), state.T, *weights)]
