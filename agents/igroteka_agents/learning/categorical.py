"""A choice for each part of an action, from masked scores.

On the CPU, log-probabilities and entropies come from compiled code, as torch is slow on many
short rows. Only they do: whatever loss is made of them is differentiated by torch.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from igroteka_agents.envs import cached_njit

MASKED = -1e9  # the score of a masked choice

Floats = NDArray[np.float32]
Wholes = NDArray[np.int64]


class Categorical:
    """`scores` and `masks` have the parts side by side. An action has a column for each part."""

    def __init__(self, scores: Tensor, masks: Tensor, sizes: tuple[int, ...]) -> None:
        self.scores, self.masks, self.sizes = scores, masks, sizes

    def parts(self) -> tuple[Tensor, ...]:
        """The masked scores of each part."""
        return self.scores.masked_fill(~self.masks, MASKED).split_with_sizes(self.sizes, dim=1)

    def log_softmax(self) -> Tensor:
        """The log-probability of every choice."""
        return torch.cat([part.log_softmax(dim=1) for part in self.parts()], dim=1)

    def greedy(self) -> Tensor:
        return torch.stack([part.max(dim=1).indices for part in self.parts()], dim=1)

    def sample(self, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Actions, and their log-probabilities."""
        scores, masks = self.scores.detach().cpu().numpy(), self.masks.cpu().numpy()
        noise = random.random((len(scores), len(self.sizes)), np.float32)
        actions, log_probs = np.empty(noise.shape, np.int64), np.empty(len(scores), np.float32)
        _draw(np.array(self.sizes), np.ascontiguousarray(scores), masks, noise, actions, log_probs)
        device = self.scores.device
        return torch.from_numpy(actions).to(device), torch.from_numpy(log_probs).to(device)

    def pick(self, per_choice: Tensor, actions: Tensor) -> Tensor:
        """Of a number for every choice, those of the chosen ones: a column for each part."""
        firsts = torch.tensor(np.cumsum([0, *self.sizes[:-1]]), device=actions.device)
        return per_choice.gather(1, actions + firsts)

    def evaluate(self, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the entropy of each row."""
        if self.scores.is_cpu and self.scores.dtype == torch.float32:
            given = self.scores, self.masks, actions, np.array(self.sizes)
            return _Evaluation.apply(*given)  # type: ignore[no-untyped-call, no-any-return]
        logs = self.log_softmax()
        return self.pick(logs, actions).sum(dim=1), -(logs.exp() * logs).sum(dim=1)


class _Evaluation(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, scores: Tensor, masks: Tensor, actions: Tensor, sizes: Any) -> Any:
        given = (each.detach().contiguous().numpy() for each in (scores, masks, actions))
        context.slopes, sums = torch.empty(2, *scores.shape), torch.empty(2, len(scores))
        _evaluate(sizes, *given, context.slopes.numpy(), sums.numpy())
        return sums[0], sums[1]

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, of_log_probs: Tensor, of_entropies: Tensor) -> Any:
        gradient = context.slopes[0] * of_log_probs[:, None]
        return gradient.addcmul_(context.slopes[1], of_entropies[:, None]), None, None, None


@cached_njit
def _softmax(scores: Floats, masks: Any, row: int, start: int, stop: int, probs: Floats) -> Any:
    """Fill in the probabilities of one part's choices; return the log of the sum of their exps."""
    top, total = np.float32(-np.inf), np.float32(0)
    for i in range(start, stop):
        top = scores[row, i] if masks[row, i] and scores[row, i] > top else top
    for i in range(start, stop):
        probs[i] = np.exp(scores[row, i] - top) if masks[row, i] else np.float32(0)
        total += probs[i]
    for i in range(start, stop):
        probs[i] /= total
    return top + np.log(total)


@cached_njit
def _draw(
    sizes: Wholes, scores: Floats, masks: Any, noise: Floats, actions: Wholes, log_probs: Floats
) -> None:
    probs = np.empty(masks.shape[1], np.float32)
    for row in range(len(scores)):
        log_prob, start = 0.0, 0
        for part in range(len(sizes)):
            stop = start + sizes[part]
            log_total = _softmax(scores, masks, row, start, stop, probs)
            left, chosen = noise[row, part], start
            for i in range(start, stop):
                chosen = i if left >= 0 and probs[i] > 0 else chosen
                left -= probs[i]
            actions[row, part] = chosen - start
            log_prob += scores[row, chosen] - log_total
            start = stop
        log_probs[row] = log_prob


@cached_njit
def _evaluate(
    sizes: Wholes, scores: Floats, masks: Any, actions: Wholes, slopes: Floats, sums: Floats
) -> None:
    """`sums` gets the log-probabilities and then the entropies, and `slopes` their gradients."""
    probs = np.empty(masks.shape[1], np.float32)
    for row in range(len(scores)):
        sums[0, row] = sums[1, row] = start = 0
        for part in range(len(sizes)):
            stop, entropy = start + sizes[part], np.float32(0)
            log_total = _softmax(scores, masks, row, start, stop, probs)
            for i in range(start, stop):
                log_prob = scores[row, i] - log_total if masks[row, i] else np.float32(0)
                slopes[0, row, i], slopes[1, row, i] = -probs[i], -probs[i] * log_prob
                entropy += slopes[1, row, i]
            for i in range(start, stop):
                slopes[1, row, i] -= probs[i] * entropy
            chosen = start + min(max(actions[row, part], 0), sizes[part] - 1)
            slopes[0, row, chosen] += masks[row, chosen]
            sums[0, row] += (scores[row, chosen] if masks[row, chosen] else MASKED) - log_total
            sums[1, row] += entropy
            start = stop
