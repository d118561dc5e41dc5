import numpy as np
import pytest
import torch

from igroteka.engine.buffers import LARGE, Buffers


def address(array):
    return array.ctypes.data


def test_a_dropped_array_is_used_again():
    buffers = Buffers((LARGE, 1), np.uint8)
    first = address(buffers.take())
    decoy = np.empty(LARGE, np.uint8)
    assert address(buffers.take()) == first != address(decoy)


@pytest.mark.parametrize(
    "hold",
    [lambda a: a, lambda a: a[7:][0], lambda a: a.T.view(np.int8), memoryview, torch.from_numpy],
)
def test_an_array_that_is_held_in_any_way_is_not(hold):
    buffers = Buffers((LARGE, 1), np.uint8)
    array = buffers.take()
    array[:] = 1
    held = hold(array)
    del array
    for _ in range(6):
        buffers.take()[:] = 2
    assert (np.asarray(held) == 1).all()
