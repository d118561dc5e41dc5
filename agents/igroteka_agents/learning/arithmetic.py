"""How torch computes during an update. The caller's settings come back afterwards."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

from igroteka_agents.teams.team import current_team

_stepping: ContextVar[contextlib.ExitStack | None] = ContextVar("stepping", default=None)

# Once glibc has freed so large a block it keeps smaller ones. Else it would return a minibatch's
# memory to the system, and fetch it again page by page.
np.empty(31 * 2**20, np.uint8)


@contextlib.contextmanager
def in_update() -> Iterator[None]:
    """Inside, torch's optimizers share their gradients and flush denormals, as ours does."""
    with _fastest_products(), contextlib.ExitStack() as stepping:
        token = _stepping.set(stepping)
        try:
            yield
        finally:
            _stepping.reset(token)


@contextlib.contextmanager
def flushed_denormals() -> Iterator[None]:
    """An optimizer's moments decay into them, which halves the speed of a run on Intel's CPUs.

    It holds for all that this thread computes, so no game may step inside.
    """
    before = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(before)


@register_optimizer_step_pre_hook
def _before_step(optimizer: torch.optim.Optimizer, *_: Any) -> None:
    if (stepping := _stepping.get()) is not None:
        weights = (each for group in optimizer.param_groups for each in group["params"])
        current_team().average([each.grad for each in weights if each.grad is not None])
        stepping.enter_context(flushed_denormals())


@register_optimizer_step_post_hook
def _after_step(*_: Any) -> None:
    if (stepping := _stepping.get()) is not None:
        stepping.close()


def _fastest_products() -> contextlib.AbstractContextManager[None]:
    return _products_by_onednn() if _onednn_is_faster() else contextlib.nullcontext()


@contextlib.contextmanager
def _products_by_onednn() -> Iterator[None]:
    """torch hands them over only if they may be rounded to bfloat16, which needs Intel's AMX."""
    products: Any = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, products.fp32_precision = products.fp32_precision, "bf16"
    try:
        yield
    finally:
        products.fp32_precision = before


@functools.cache
def _onednn_is_faster() -> bool:
    """MKL leaves AMD's AVX-512 unused, and so takes twice as long. No digit may be lost for it."""
    cpu: Any = getattr(torch.cpu, "get_capabilities", dict)()
    if not (cpu.get("avx512_f") and "AMD" in cpu["cpu_name"]):
        return False
    numbers = torch.linspace(1, 2, 128 * 128).view(128, 128)
    with _products_by_onednn():
        return torch.equal(numbers @ torch.eye(128), numbers)
