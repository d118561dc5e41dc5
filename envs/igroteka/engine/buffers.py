"""Memory for observations. Large arrays that nobody holds any more are used again.

The system hands a large block back when it is freed, and zeroing it anew costs more than a step.
"""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

LARGE = 2**19  # bytes
MOST_KEPT = 4


class Buffers:
    def __init__(self, shape: tuple[int, ...], dtype: Any) -> None:
        self.shape, self._dtype = shape, np.dtype(dtype)
        self._size = math.prod(shape) * self._dtype.itemsize
        self._lent: list[tuple[memoryview, weakref.ref[NDArray[Any]]]] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Buffers, (self.shape, self._dtype)

    def take(self) -> NDArray[Any]:
        """An unwritten array that shares no memory with any that is still alive."""
        if self._size < LARGE:
            return np.empty(self.shape, self._dtype)
        free = next((i for i, (_, holder) in enumerate(self._lent) if holder() is None), None)
        memory = np.empty(self._size, np.uint8).data if free is None else self._lent.pop(free)[0]
        # `frombuffer` puts a memoryview under the array, so every view keeps this very array alive.
        flat = np.frombuffer(memory, self._dtype)
        self._lent = [*self._lent[1 - MOST_KEPT :], (memory, weakref.ref(flat))]
        return flat.reshape(self.shape)
