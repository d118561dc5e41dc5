"""Drawing actions from masked logits, in compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import cached_njit


@cached_njit
def softmax(
    logits: NDArray[np.float32],
    masks: NDArray[np.bool_],
    row: int,
    start: int,
    stop: int,
    chances: NDArray[np.float32],
) -> Any:
    """Fill in the chances of one part's choices; return the log of the sum of their exps."""
    top, total = np.float32(-np.inf), np.float32(0)
    for i in range(start, stop):
        top = logits[row, i] if masks[row, i] and logits[row, i] > top else top
    for i in range(start, stop):
        chances[i] = np.exp(logits[row, i] - top) if masks[row, i] else np.float32(0)
        total += chances[i]
    for i in range(start, stop):
        chances[i] /= total
    return top + np.log(total)


@cached_njit
def draw(
    sizes: NDArray[np.int64],
    logits: NDArray[np.float32],
    masks: NDArray[np.bool_],
    noise: NDArray[np.float32],
    actions: NDArray[np.int64],
    log_chances: NDArray[np.float32],
) -> None:
    """An action for each row, and the log of its chance. `noise` is uniform, a number a part."""
    chances = np.empty(masks.shape[1], np.float32)
    for row in range(len(logits)):
        log_chance, start = 0.0, 0
        for part in range(len(sizes)):
            stop = start + sizes[part]
            log_total = softmax(logits, masks, row, start, stop, chances)
            left, chosen = noise[row, part], start
            for i in range(start, stop):
                chosen = i if left >= 0 and chances[i] > 0 else chosen
                left -= chances[i]
            actions[row, part] = chosen - start
            log_chance += logits[row, chosen] - log_total
            start = stop
        log_chances[row] = log_chance
