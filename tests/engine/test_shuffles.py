"""Each vector operation in a kernel equals its plain Python."""

import numba
import numpy as np
import pytest

from igroteka.engine import shuffles
from igroteka.engine.primitives import either, flat
from igroteka.engine.shuffles import bit_spreader, look_up, picker, read_word, weaver, write_word

spread, weave = bit_spreader([3, 0, 77, 8, 9, 200]), weaver(3, 70)
pick = picker([5, -1, 40, 0, 5], fill=24)
spread_runs = bit_spreader([*range(48, 58), *range(32, 42), 16, 17, 25, 20, 31, 0, 7])


def everything(source, target, floats):
    look_up(target, 1, source, 2, source, 3)
    weave(target, 70, source, 5)
    spread(target, 270, source, 1)
    spread(floats, 1, source, 2)
    pick(target, 290, source, 7)
    spread_runs(floats, 8, source, 292)  # to the source's last byte
    write_word(target, 280, read_word(source, 9))
    return either(source[0] & 1, 4, source[1]), flat(source.reshape(20, 15))[47]


@pytest.mark.parametrize("fast", {False, shuffles.CAN_LOOK_UP})
def test_kernels_and_python_agree(fast, monkeypatch):
    monkeypatch.setattr(shuffles, "CAN_LOOK_UP", fast)
    compiled = numba.njit(everything)
    for seed in range(20):
        random = np.random.default_rng(seed)
        source = random.integers(256, size=300, dtype=np.uint8) * (random.random(300) < 0.8)
        outputs = [(np.zeros(300, np.uint8), np.zeros(35, np.float32)) for _ in range(2)]
        assert compiled(source, *outputs[0]) == everything(source, *outputs[1])
        assert all(map(np.array_equal, *outputs))
