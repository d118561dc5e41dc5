"""Muon for the hidden matrices, and Adam for all else.

torch's own do not serve: its Muon works in bfloat16, which is slow on most CPUs, and its
optimizers spend more time on each small tensor than a product takes. Here all weights are one.
"""

import math

import torch
from torch import Tensor, nn

from igroteka.support.mistakes import BadValue
from igroteka_agents.learning.arithmetic import flushed_denormals
from igroteka_agents.teams.team import current_team

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # the coefficients of Jordan and others (2024)
ITERATIONS = 5
BETAS, EPSILON = (0.9, 0.999), 1e-5


class Diverged(BadValue):
    def __init__(self) -> None:
        super().__init__(
            "training has diverged: lower the learning rate, or look for NaN in the env"
        )


class Optimizer(nn.Module):
    """A module only so that its state is saved like one."""

    first: Tensor  # the moments of the gradient; for Muon, the first is its momentum
    second: Tensor
    count: Tensor

    def __init__(
        self,
        model: nn.Module,
        heads: list[nn.Linear],
        muon_factor: float,
        max_norm: float,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__()
        self.rate, self._factor, self._max_norm = 0.0, muon_factor, max_norm
        kinds = nn.Linear, nn.Conv1d, nn.Conv2d
        layers = (x for x in model.modules() if isinstance(x, kinds) and x not in heads)
        inner = {id(layer.weight) for layer in layers}
        hidden = inner if muon_factor else set()
        learned = [each for each in model.parameters() if each.requires_grad]
        self._matrices = [each for each in learned if id(each) in hidden]
        self._decay = weight_decay * (muon_factor or 1)
        self._decayed = [each for each in learned if weight_decay and id(each) in inner]
        self._all = [*self._matrices, *(each for each in learned if id(each) not in hidden)]
        if not self._all:
            raise BadValue("the network has no weights to learn")
        self._sizes = [each.numel() for each in self._all]
        self._adam = slice(sum(self._sizes[: len(self._matrices)]), None)
        self._weights = nn.utils.parameters_to_vector(self._all).detach()
        for each, weights in zip(
            self._all, self._weights.split_with_sizes(self._sizes), strict=True
        ):
            each.data = weights.view_as(each)
        self.register_buffer("first", torch.zeros_like(self._weights))
        self.register_buffer("second", torch.zeros_like(self._weights[self._adam]))
        self.register_buffer("count", torch.zeros((), dtype=torch.int64))

    def minimize(self, loss: Tensor) -> None:
        """One step down the gradient of `loss`, which is cut to the length `max_norm`."""
        with flushed_denormals():
            torch.autograd.backward(loss)
            pieces = [torch.zeros_like(x) if x.grad is None else x.grad for x in self._all]
            for each in self._all:
                each.grad = None
            self._step(torch.cat([piece.reshape(-1) for piece in pieces]))

    @torch.no_grad()
    def _step(self, gradient: Tensor) -> None:
        current_team().average([gradient])
        if not math.isfinite(norm := float(torch.linalg.vector_norm(gradient))):
            raise Diverged
        gradient *= min(self._max_norm / (norm + 1e-6), 1)
        self.count += 1
        adam, muon = self._adam, slice(self._adam.start)
        # Steps do not shrink with the gradient, so noise alone makes the weights grow.
        for each in self._decayed:
            each.mul_(1 - self.rate * self._decay)

        first_bias, second_bias = (1 - beta ** int(self.count) for beta in BETAS)
        self.first[adam].lerp_(gradient[adam], 1 - BETAS[0])
        self.second.lerp_(gradient[adam].square(), 1 - BETAS[1])
        spread = (self.second / second_bias).sqrt_().add_(EPSILON)
        self._weights[adam].addcdiv_(self.first[adam], spread, value=-self.rate / first_bias)

        self.first[muon].lerp_(gradient[muon], 1 - MOMENTUM)
        gradient[muon].lerp_(self.first[muon], MOMENTUM)  # Nesterov's look ahead
        if self._matrices:
            self._weights[muon].sub_(
                self._directions(gradient[muon]), alpha=self.rate * self._factor
            )

    def _directions(self, gradient: Tensor) -> Tensor:
        """Muon's, in place. Each worker makes those of some of the matrices."""
        team, pieces = current_team(), gradient.split_with_sizes(self._sizes[: len(self._matrices)])
        for place, (matrix, piece) in enumerate(zip(self._matrices, pieces, strict=True)):
            rows = piece.view(len(matrix), -1)
            if place % team.size == team.rank:
                stretch = math.sqrt(max(1, rows.shape[0] / rows.shape[1]))
                torch.mul(orthogonalized(rows), stretch, out=rows)
            else:
                rows.zero_()
        return team.sum(gradient)


def orthogonalized(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1.

    Each iteration multiplies it by a polynomial of its Gram matrix. Those small factors are
    gathered first, and on the CPU by NumPy, whose calls cost less.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (torch.linalg.vector_norm(matrix) + 1e-7)
    small = matrix @ matrix.T, a * torch.eye(len(matrix), device=matrix.device)
    gram, constant = (each.numpy() if each.is_cpu else each for each in small)
    whole = factor = constant + b * gram + c * (gram @ gram)
    for _ in range(ITERATIONS - 1):
        gram = factor @ gram @ factor
        factor = constant + b * gram + c * (gram @ gram)
        whole = factor @ whole
    return torch.as_tensor(whole) @ matrix
