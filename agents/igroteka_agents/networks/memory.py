"""A recurrent state that can be put on any network."""

import torch
from torch import Tensor, nn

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
        sizes, states = [2 * self.width, self.width], []
        steps = zip(self.from_inputs(features).unbind(), (~starts[..., None]).unbind(), strict=True)
        for seen, going_on in steps:
            state = state * going_on
            gates, new = seen.split(sizes, dim=1)
            held_gates, held_new = self.from_state(state).split(sizes, dim=1)
            reset, keep = torch.split(torch.sigmoid(gates + held_gates), self.width, dim=1)
            state = torch.lerp(torch.tanh(torch.addcmul(new, reset, held_new)), state, keep)
            states.append(state)
        return self.head(torch.stack(states)), state
