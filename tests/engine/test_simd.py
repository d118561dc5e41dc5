"""Each operation on simd is the same in a kernel, in Python, and one number at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka.engine import simd
from igroteka.engine.compiler import compiled, entry_to, mark
from igroteka.engine.marks import Mark
from igroteka.engine.simd import bits_of, convert, greater, lesser, load, pick, same, store, where

seeds = st.integers(0, 2**32)


@compiled
def with_wholes(numbers, out):
    a, b = load(numbers, 1, 8), load(numbers, 9, 8)
    store(out, 0, (a + b) * 3 - (7 - b))
    store(out, 8, (a & b) | (~a ^ 5))
    store(out, 16, (a << 2) + (b >> (a & 3)))
    store(out, 24, where(a >= b, lesser(a, 9), greater(b, a)))
    return bits_of((a < b) | ((a == 2) & ~(b <= 1)) | (a > 100))


whole_kernel = entry_to(with_wholes)


@pytest.mark.parametrize("element", [np.int8, np.uint16, np.int32, np.uint64])
@given(seed=seeds)
def test_whole_numbers_wrap_round_in_their_own_type(element, seed):
    numbers = np.random.default_rng(seed).integers(-(2**63), 2**63, 17).astype(element)
    a, b = numbers[1:9], numbers[9:]
    chosen = np.where(a >= b, np.minimum(a, 9), b)
    expected = [(a + b) * 3 - (7 - b), (a & b) | (~a ^ 5), (a << 2) + (b >> (a & 3)), chosen]
    flags = (a < b) | ((a == 2) & (b > 1)) | (a > 100)
    for function in (with_wholes, whole_kernel):
        out = np.zeros(32, element)
        assert function(numbers, out) == np.packbits(flags, bitorder="little")[0]
        assert out.tolist() == np.concatenate(expected).tolist()


@compiled
def with_floats(numbers, scale, out):
    a = load(numbers, 0, 16)
    store(out, 0, abs(-a) * scale + 1 / a)
    store(out, 16, convert(convert(a * 10, np.int32), np.float32))
    store(out, 32, convert(convert(a, np.float64) / scale, np.float32))


float_kernel = entry_to(with_floats)


@given(seed=seeds)
def test_a_plain_number_takes_the_lanes_precision(seed):
    a = np.random.default_rng(seed).normal(size=16).astype(np.float32)
    a[3], scale = 0, np.float64(0.1)
    with np.errstate(divide="ignore"):
        expected = [abs(a) * np.float32(scale) + 1 / a, np.trunc(a * 10), a / scale]
    for function in (with_floats, float_kernel):
        out = np.zeros(48, np.float32)
        function(a, scale, out)
        assert out.tolist() == np.concatenate(expected).astype(np.float32).tolist()


@compiled
def with_places(table, bits, places, out):
    count = simd.list_bits(places, 0, bits, 20, simd.FALLING)
    count = simd.list_bits(places, count, bits >> 8, 4, simd.RISING)
    picked = pick(table, simd.numbered(3, 4) * 2)
    store(out, 0, simd.repeated(simd.ones_in(picked), 3, 2))
    simd.scatter(out, simd.numbered(9, 2), 77)
    signed = convert(picked, np.int32) - same(np.int32(5), 4)
    return count, simd.least(signed), simd.total_of(signed)


place_kernel = entry_to(with_places)


@given(seed=seeds, bits=st.integers(0, 2**16 - 1))
def test_lanes_are_picked_listed_and_summed(seed, bits):
    table = np.random.default_rng(seed).integers(2**16, size=16).astype(np.uint16)
    picked = table[6:14:2].tolist()
    listed = [20 + i for i in range(7, -1, -1) if bits >> i & 1]
    listed += [4 + i for i in range(8) if bits >> 8 + i & 1]
    for function in (with_places, place_kernel):
        places, out = np.zeros(16, np.int32), np.zeros(12, np.uint16)
        results = function(table, bits, places, out)
        assert results == (len(listed), min(picked) - 5, sum(picked) - 20)
        assert places[: len(listed)].tolist() == listed
        assert out.tolist() == [x.bit_count() for x in picked[:3]] * 2 + [0, 0, 0, 77, 77, 0]


@pytest.mark.parametrize("portable", [False, True])
def test_shuffles_and_choices_are_the_same_without_x86s_instructions(portable, monkeypatch):
    def choose(numbers, places, left, right, out):
        store(out, 0, simd.shuffled(load(numbers, 0, 8), load(places, 0, 8)))
        return simd.if_less(left, right, 1.5, -2)

    if portable:
        monkeypatch.setattr(simd, "cpu_has", lambda feature: False)
    numbers, places = np.arange(8, dtype=np.float32) / 2, np.array([3, 0, 7, 7, 9, 1, 20, 2], "i4")
    for function in (choose, entry_to(compiled(choose))):
        for left, chosen in ((-1.0, 1.5), (0.0, -2), (-0.0, -2), (1.0, -2), (np.nan, -2)):
            out = np.zeros(8, np.float32)
            assert function(numbers, places, left, 0.0, out) == chosen
            assert out.tolist() == [1.5, 0, 3.5, 3.5, 0.5, 0.5, 2, 1]


def test_a_bounds_check_sees_every_lane():
    def touch(array, loaded, stored, picked, scattered):
        store(array, stored, load(array, loaded, 4) + pick(array, simd.numbered(picked, 4)))
        simd.scatter(array, simd.numbered(scattered, 4), 1)

    kernel = entry_to(mark(touch, Mark(checked=True)))
    kernel(np.zeros(8, np.int32), 4, 4, 4, 4)
    for starts in (*np.eye(4, dtype=int) * 5, *-np.eye(4, dtype=int)):
        with pytest.raises(IndexError):
            kernel(np.zeros(8, np.int32), *starts.tolist())
