"""A recurrent state that can be put on any network."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from igroteka_agents.networks.compiled import can_multiply, torchs_gradients
from igroteka_agents.networks.mlp import HEAD_GAIN, initialized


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
        first, second = self.from_inputs, self.from_state
        recur: Any = _States.apply if can_multiply(features) else _states
        states = recur(
            features,
            ~starts[..., None],
            state,
            first.weight,
            first.bias,
            second.weight,
            second.bias,
        )
        return self.head(states), states[-1]


def _states(features: Tensor, going_on: Tensor, state: Tensor, *weights: Tensor) -> Tensor:
    sizes, states = [2 * (width := state.shape[1]), width], []
    for seen, goes_on in zip(
        linear(features, *weights[:2]).unbind(), going_on.unbind(), strict=True
    ):
        state = state * goes_on
        gates, new = seen.split(sizes, dim=1)
        held_gates, held_new = linear(state, *weights[2:]).split(sizes, dim=1)
        reset, keep = torch.split(torch.sigmoid(gates + held_gates), width, dim=1)
        state = torch.lerp(torch.tanh(torch.addcmul(new, reset, held_new)), state, keep)
        states.append(state)
    return torch.stack(states)


class _States(torch.autograd.Function):
    """`_states` in NumPy, in half the time. The three gates come first, so each is contiguous."""

    @staticmethod
    @np.errstate(all="ignore")
    def forward(context: Any, *given: Tensor) -> Tensor:
        context.save_for_backward(*given)
        features, going_on, state, *weights = _by_gate(*given)
        of_inputs, of_state = (np.ascontiguousarray(each.mT) for each in weights[::2])
        states, context.steps = np.empty((len(features), *state.shape), np.float32), []
        for t in range(len(features)):
            before = state * going_on[t]
            seen, held = features[t] @ of_inputs, before @ of_state
            seen += weights[1]
            held += weights[3]
            reset, keep = 0.5 + 0.5 * np.tanh(0.5 * (seen[:2] + held[:2]))  # the sigmoid
            new = np.tanh(seen[2] + reset * held[2])
            kept = keep * (before - new)
            state = np.add(new, kept, out=states[t])
            context.steps.append((before, reset, keep, new, kept, held[2]))
        return torch.from_numpy(states)

    @staticmethod
    @np.errstate(all="ignore")
    def backward(context: Any, gradient: Tensor) -> Any:
        given = context.saved_tensors
        if torch.is_grad_enabled():
            return torchs_gradients(context, [gradient], [_states(*given)], *given)
        features, going_on, state, *weights = _by_gate(*given)
        of_features, sums = np.empty(features.shape, np.float32), [*map(np.zeros_like, weights)]
        later, slopes = np.zeros_like(state), np.empty((3, *state.shape), np.float32)
        ones = np.ones((1, len(state)), np.float32)
        for t, own in reversed([*enumerate(gradient.numpy())]):
            before, reset, keep, new, kept, held = context.steps[t]
            passed = (later := later + own) * (1 - keep)
            slopes[2] = passed * (1 - new * new)
            through_reset = slopes[2] * reset
            slopes[0], slopes[1] = through_reset * held * (1 - reset), passed * kept
            sums[0] += slopes.mT @ features[t]
            sums[1] += ones @ slopes
            (slopes @ weights[0]).sum(axis=0, out=of_features[t])
            slopes[2] = through_reset
            sums[2] += slopes.mT @ before
            sums[3] += ones @ slopes
            later = (later * keep + (slopes @ weights[2]).sum(axis=0)) * going_on[t]
        of_weights = (torch.from_numpy(x).view_as(y) for x, y in zip(sums, given[3:], strict=True))
        return torch.from_numpy(of_features), None, torch.from_numpy(later), *of_weights


def _by_gate(features: Tensor, going_on: Tensor, state: Tensor, *weights: Tensor) -> list[Any]:
    shapes = [(3, state.shape[1], -1), (3, 1, -1)] * 2
    split = (each.numpy().reshape(shape) for each, shape in zip(weights, shapes, strict=True))
    return [features.numpy(), going_on.float().numpy(), state.numpy(), *split]
