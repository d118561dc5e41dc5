"""Running means and spreads: of observations, of values and of advantages."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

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
        if not values.numel():
            return
        rows, before = values.reshape(-1, len(self.mean)), (self.mean.clone(), self.spread)
        self.batches += 1
        share = max(1 / float(self.batches), self._least_share)
        mean = rows.mean(dim=0)
        variance = (rows - mean).square().mean(dim=0) + (1 - share) * (mean - self.mean).square()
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
        if values.dtype == torch.float32:
            return torch.addcmul(self.offset, values, self.scale)
        scaled = values.float().mul_(self.scale)
        return scaled.add_(self.offset) if self.mean.numel() else scaled

    def observe(self, values: Tensor) -> None:
        super().observe(values.flatten(1)[:, ~self._unscaled].float())
        self.refresh()

    def set(self, mean: float, spread: float) -> None:
        self.mean.fill_(mean)
        self.variance.fill_(spread**2 - self.least_variance)
        self.refresh()

    def refresh(self, *_: Any) -> None:
        self.scale[~self._unscaled] = (1 / self.spread).repeat(self._rows)
        self.offset[~self._unscaled] = (-self.mean / self.spread).repeat(self._rows)
