"""Muon for the hidden matrices, and Adam for all else.

torch's own do not serve: its Muon works in bfloat16, which is slow on most CPUs, and its
optimisers spend more time on each small tensor than a product takes. Here all weights are one.
"""

import math

import torch
from torch import Tensor, nn

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # the coefficients of Jordan and others (2024)
ITERATIONS = 5
BETAS, EPSILON = (0.9, 0.999), 1e-5


class Optimiser(nn.Module):
    """A module only so that its state is saved and moved like one."""

    first: Tensor  # the moments of the gradient; for Muon, the first is its momentum
    second: Tensor
    count: Tensor

    def __init__(self, model: nn.Module, matrices: list[Tensor], muon_factor: float) -> None:
        super().__init__()
        self._factor = muon_factor
        self._matrices = matrices if muon_factor else []
        others = [x for x in model.parameters() if not any(x is each for each in self._matrices)]
        self._adam = slice(sum(each.numel() for each in self._matrices), None)
        parameters = [*self._matrices, *others]
        self._weights = nn.utils.parameters_to_vector(parameters).detach()
        self._gradient = torch.zeros_like(self._weights)
        sizes = [each.numel() for each in parameters]
        pieces = zip(
            *(x.split_with_sizes(sizes) for x in (self._weights, self._gradient)), strict=True
        )
        for each, (weights, gradient) in zip(parameters, pieces, strict=True):
            each.data, each.grad = weights.view_as(each), gradient.view_as(each)
        self.register_buffer("first", torch.zeros_like(self._weights))
        self.register_buffer("second", torch.zeros_like(self._weights[self._adam]))
        self.register_buffer("count", torch.zeros((), dtype=torch.int64))

    @torch.no_grad()
    def step(self, rate: float, max_norm: float) -> float:
        """Use up the gradient, cut to the length `max_norm`. Returns the length that it had."""
        gradient, adam = self._gradient, self._adam
        norm = float(torch.linalg.vector_norm(gradient))
        gradient *= min(max_norm / (norm + 1e-6), 1)

        self.count += 1
        first_bias, second_bias = (1 - beta ** int(self.count) for beta in BETAS)
        self.first[adam].lerp_(gradient[adam], 1 - BETAS[0])
        self.second.lerp_(gradient[adam].square(), 1 - BETAS[1])
        spread = (self.second / second_bias).sqrt_().add_(EPSILON)
        self._weights[adam].addcdiv_(self.first[adam], spread, value=-rate / first_bias)

        muon = slice(adam.start)
        self.first[muon].lerp_(gradient[muon], 1 - MOMENTUM)
        gradient[muon].lerp_(self.first[muon], MOMENTUM)  # Nesterov's look ahead
        for matrix in self._matrices:
            assert matrix.grad is not None
            direction = orthogonalised(matrix.grad.flatten(1))
            stretch = math.sqrt(max(1, direction.shape[0] / direction.shape[1]))
            matrix.sub_(direction.reshape(matrix.shape), alpha=rate * self._factor * stretch)
        gradient.zero_()
        return norm


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (torch.linalg.vector_norm(matrix) + 1e-7)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
