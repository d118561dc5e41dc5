"""Networks and libraries draw from the global generators, so they are lent states of their own."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

CPU = torch.device("cpu")


class Generators:
    """States for the global generators of Python, NumPy and torch."""

    def __init__(self, seed: int = 0, device: torch.device = CPU) -> None:
        seed %= 2**32  # NumPy's global generator takes no more
        self._modules: dict[torch.device, Any] = {CPU: torch}
        if device != CPU:
            self._modules[device] = torch.get_device_module(device)
        self._states: tuple[Any, ...] = (
            random.Random(seed).getstate(),
            np.random.MT19937(0),
            np.random.RandomState(seed).get_state(legacy=False),
            [torch.Generator(each).manual_seed(seed).get_state() for each in self._modules],
        )

    @contextlib.contextmanager
    def swapped_in(self) -> Iterator[None]:
        """Inside, the global generators go on from these states; afterwards, from the caller's."""
        callers = self._get()
        try:
            self._set(*self._states)
            yield
        finally:
            self._states = self._get()
            self._set(*callers)

    def _get(self) -> tuple[Any, ...]:
        return (
            random.getstate(),
            np.random.get_bit_generator(),  # type: ignore[attr-defined]
            np.random.get_state(legacy=False),
            [module.get_rng_state() for module in self._modules.values()],
        )

    def _set(self, python: Any, bit_generator: Any, numpy: Any, tensors: list[Any]) -> None:
        random.setstate(python)
        np.random.set_bit_generator(bit_generator)  # type: ignore[attr-defined]
        np.random.set_state(numpy)
        for module, state in zip(self._modules.values(), tensors, strict=True):
            module.set_rng_state(state)
