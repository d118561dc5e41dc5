"""Running means and spreads: of observations, of values and of advantages."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from igroteka_agents.envs import cached_njit
from igroteka_agents.networks.compiled import can_compile
from igroteka_agents.teams.team import current_team

LEAST_SHARE = 0.01  # of a batch in the scale, so that one in which nothing happens is not blown up


class Normalizer(nn.Module):
    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(
        self, width: int = 1, least_variance: float = 1e-8, least_share: float = LEAST_SHARE
    ) -> None:
        """A new batch counts for at least `least_share`, so that old ones are forgotten."""
        super().__init__()
        self.least_variance, self._least_share = least_variance, least_share
        self.moved: Callable[[Tensor, Tensor], None] | None = None  # is told the old mean, spread
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))
        self.register_buffer("batches", torch.zeros(()))

    @property
    def spread(self) -> Tensor:
        return (self.variance + self.least_variance).sqrt()

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.spread

    def restore(self, normalized: Tensor) -> Tensor:
        return torch.addcmul(self.mean, normalized, self.spread)

    @torch.no_grad()
    def observe(self, values: Tensor) -> None:
        """Those of all workers count as one batch."""
        if not (self.mean.numel() and (batch := _moments(values.reshape(-1, len(self.mean))))):
            return
        (mean, variance), before = batch, (self.mean.clone(), self.spread)
        self.batches += 1
        share = max(1 / float(self.batches), self._least_share)
        variance += (1 - share) * (mean - self.mean).square()
        self.variance.lerp_(variance, share)
        self.mean.lerp_(mean, share)
        if self.moved:
            self.moved(*before)


class InputNormalizer(Normalizer):
    """From observations of any type to a network's float32.

    Their `unscaled` part is only multiplied by `factor`. The rest is cut into `rows`, which share
    a scale. `unit` is the size of a number before any has been seen.
    """

    scale: Tensor
    offset: Tensor

    def __init__(
        self, size: int, rows: int, unscaled: slice, factor: float, unit: float, floor: float
    ) -> None:
        self._unscaled, self._rows = torch.zeros(size, dtype=torch.bool), rows
        self._unscaled[unscaled] = True
        # The floor keeps a number that is hardly ever set from becoming huge when it is.
        super().__init__(int((~self._unscaled).sum()) // rows, floor * unit**2, least_share=0)
        self.variance.fill_(unit**2)
        self.register_buffer("scale", torch.full((size,), factor))
        self.register_buffer("offset", torch.zeros(size))
        self.register_load_state_dict_post_hook(InputNormalizer.refresh)  # type: ignore[no-untyped-call]
        self.refresh()

    def forward(self, values: Tensor) -> Tensor:
        if values.ndim > 2:
            return self.forward(values.flatten(1)).view_as(values)
        if values.dtype == torch.uint8 and can_compile(values):
            given = values.contiguous(), self.scale, self.offset, torch.empty(values.shape)
            _scale_bytes(*(each.numpy() for each in given))
            return given[-1]
        return torch.addcmul(self.offset, values.float(), self.scale)

    def observe(self, values: Tensor) -> None:
        if self.mean.numel():
            rows = values.flatten(1)
            super().observe((rows[:, ~self._unscaled] if self._unscaled.any() else rows).float())
            self.refresh()

    def set(self, mean: float, spread: float) -> None:
        self.mean.fill_(mean)
        self.variance.fill_(spread**2 - self.least_variance)
        self.refresh()

    def refresh(self, *_: Any) -> None:
        self.scale[~self._unscaled] = (1 / self.spread).repeat(self._rows)
        self.offset[~self._unscaled] = (-self.mean / self.spread).repeat(self._rows)


def _moments(rows: Tensor) -> tuple[Tensor, Tensor] | None:
    """The mean and the variance over the rows of all workers, if there are any."""
    mean = rows.sum(dim=0) / max(len(rows), 1)
    squares, own = (rows - mean).square_().sum(dim=0).cpu().double(), mean.cpu().double()
    sums = torch.ones_like(own) * len(rows), own * len(rows), squares + own**2 * len(rows)
    count, first, second = current_team().sum(torch.stack(sums))
    if not count[0]:
        return None
    return (first / count).to(mean), (second / count - (first / count) ** 2).clamp_(min=0).to(mean)


@cached_njit
def _scale_bytes(rows: Any, scale: Any, offset: Any, scaled: Any) -> None:
    """In one pass over the floats, where torch takes three."""
    for row in range(len(rows)):
        for i in range(len(scale)):
            scaled[row, i] = rows[row, i] * scale[i] + offset[i]
