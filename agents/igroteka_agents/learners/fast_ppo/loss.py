"""PPO's loss, twice: as a plain formula, and as its gradient in one compiled pass for the CPU.

A row of `outputs` has the logits of each part of an action, side by side, and then the value.
Both give the same `FIGURES`, each a mean over the rows.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from igroteka_agents.envs import cached_njit
from igroteka_agents.learners.fast_ppo.sampling import softmax
from igroteka_agents.learners.settings import Fast

FIGURES = (
    *("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction"),
    "imitation_loss",
)
_MASKED = -1e9  # the logit of a masked choice


class Targets(NamedTuple):
    """What the rollout says of each row."""

    masks: Tensor
    actions: Tensor
    log_chances: Tensor  # of those actions, when they were taken
    advantages: Tensor
    returns: Tensor  # scaled, as the value is
    weights: Tensor  # 1, or 0 for a step that only reset its lane
    advice: Tensor  # the expert's actions


def formula(
    outputs: Tensor, targets: Targets, sizes: list[int], settings: Fast, imitation: float = 0
) -> tuple[Tensor, Tensor]:
    """The loss and its figures. Change the loss here, and set `COMPILED` to false to try it.

    `imitation` is the share that goes from PPO's own term to the cross-entropy with the expert.
    """
    logits = outputs[:, :-1].masked_fill(~targets.masks, _MASKED)
    parts = [part.log_softmax(dim=1) for part in logits.split_with_sizes(sizes, dim=1)]
    taken = [part.gather(1, targets.actions[:, [i]]) for i, part in enumerate(parts)]
    advised = [part.gather(1, targets.advice[:, [i]]) for i, part in enumerate(parts)]
    log_ratio = torch.cat(taken, dim=1).sum(dim=1) - targets.log_chances
    ratio, clip = log_ratio.exp(), settings.clip_range
    clipped = ratio.clamp(1 - clip, 1 + clip)
    logs = torch.cat(parts, dim=1)
    terms = (
        -torch.minimum(ratio * targets.advantages, clipped * targets.advantages),
        (outputs[:, -1] - targets.returns).square(),
        (logs.exp() * logs).sum(dim=1),
        ratio - 1 - log_ratio,
        (ratio != clipped).float(),
        -torch.cat(advised, dim=1).sum(dim=1) * (imitation > 0),
    )
    figures = (torch.stack(terms) * targets.weights).mean(dim=1)
    policy = (1 - imitation) * figures[0] + imitation * figures[5]
    loss = policy + settings.vf_coef * figures[1] + settings.ent_coef * figures[2]
    return loss, figures.detach()


COMPILED = True


def backward(
    outputs: Tensor, targets: Targets, sizes: list[int], settings: Fast, imitation: float = 0
) -> NDArray[Any]:
    """Send the loss's gradient back through the network, and return its figures."""
    if not (COMPILED and outputs.is_cpu):
        loss, figures = formula(outputs, targets, sizes, settings, imitation)
        torch.autograd.backward(loss)
        return figures.cpu().numpy()
    gradient, sums = torch.empty(outputs.shape), np.zeros(len(FIGURES))
    arrays = (each.numpy() for each in (outputs.detach(), *targets, gradient))
    factors = settings.clip_range, settings.vf_coef, settings.ent_coef, float(imitation)
    _gradient(np.array(sizes), *factors, *arrays, sums)
    torch.autograd.backward(outputs, gradient)
    return sums


@cached_njit
def _gradient(
    sizes: NDArray[np.int64],
    clip: float,
    vf_coef: float,
    ent_coef: float,
    imitation: float,
    outputs: NDArray[np.float32],
    masks: NDArray[np.bool_],
    actions: NDArray[np.int64],
    log_chances: NDArray[np.float32],
    advantages: NDArray[np.float32],
    returns: NDArray[np.float32],
    weights: NDArray[np.float32],
    advice: NDArray[np.int64],
    gradient: NDArray[np.float32],
    figures: NDArray[np.float64],
) -> None:
    choices = masks.shape[1]
    chances = np.empty(choices, np.float32)
    for row in range(len(outputs)):
        share = weights[row] / len(outputs)

        log_ratio, start = -np.float64(log_chances[row]), 0
        for part in range(len(sizes)):
            stop = start + sizes[part]
            log_total = softmax(outputs, masks, row, start, stop, chances)
            log_ratio += outputs[row, start + actions[row, part]] - log_total
            entropy = 0.0
            for i in range(start, stop):
                entropy -= chances[i] * (outputs[row, i] - log_total)
            for i in range(start, stop):
                surprise = outputs[row, i] - log_total + entropy
                gradient[row, i] = share * ent_coef * chances[i] * surprise
            figures[2] -= share * entropy
            if imitation > 0:
                for i in range(start, stop):
                    gradient[row, i] += share * imitation * chances[i]
                gradient[row, start + advice[row, part]] -= share * imitation
                figures[5] -= share * (outputs[row, start + advice[row, part]] - log_total)
            start = stop

        ratio, advantage = np.exp(log_ratio), advantages[row]
        clipped = min(max(ratio, 1 - clip), 1 + clip)
        if (ratio - clipped) * advantage <= 0:
            push, start = share * (1 - imitation) * ratio * advantage, 0
            for i in range(choices):
                gradient[row, i] += push * chances[i]
            for part in range(len(sizes)):
                gradient[row, start + actions[row, part]] -= push
                start += sizes[part]

        error = outputs[row, choices] - returns[row]
        gradient[row, choices] = share * vf_coef * 2 * error

        figures[0] -= share * min(ratio * advantage, clipped * advantage)
        figures[1] += share * error * error
        figures[3] += share * (ratio - 1 - log_ratio)
        figures[4] += share * (ratio != clipped)
