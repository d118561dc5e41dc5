"""Python that no game of ours happens to use gives the same results in a kernel."""

import collections
import enum
import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka.engine.compiler import compiled, entry_to, inlined

Pair = collections.namedtuple("Pair", "table step")
Side = enum.IntEnum("Side", "LEFT RIGHT", start=0)
CUBE = np.arange(24).reshape(2, 3, 4)
TURNED = CUBE[1].T
NARROW = np.array([5, 3, 4], np.int32)
PEOPLE = np.rec.array([(1.5, 30), (1.8, 40)], [("height", float), ("age", int)])


@inlined
def scaled(value, by=2, *more):
    return value * by + len(more)


@compiled
def arguments(n):
    return scaled(n) + scaled(by=0.5, value=n) + scaled(n, 3, n, n) + scaled(*(n, 4))


@compiled
def swaps(n):
    a, b, c = 0, 1, 2.5
    for _ in range(n):
        a, b, c = b, c, a + b
    return a + 10 * b + 100 * c


@compiled
def set_in_one_branch(n):
    if n > 3:
        found = n * n
    total = 1
    while True:
        total += 1
        if total > n:
            break
    else:
        total = -1
    return total + found if n > 3 else total


@compiled
def maybe(n):
    return None if n % 2 else n


@compiled
def optional(n):
    value = maybe(n)
    return -1 if value is None else value + 1


@compiled
def best_so_far(n):
    best, other = None, None if n > 9 else n
    for value in NARROW[: n % 4]:
        if best is None or value < best:
            best = value
    return (0.5 if other is None else other) + (0 if best is None else best)


@compiled
def columns(n):
    spare = PEOPLE["age"][n % 2] + PEOPLE[0]["age"] + PEOPLE.age[1]
    total = spare + math.gcd(n, 12) + np.lcm(n, 4)
    del spare
    return total


@compiled
def indexing(n):
    total = CUBE[Side.RIGHT, n % 3, 2] + CUBE[0][1][n % 4] + TURNED[n % 4, 1] + CUBE[1, 1:, 0][1]
    for i, row in enumerate(CUBE[n % 2]):
        total += i * row[1]
    return total


@compiled
def entry_of(pair, n):
    return pair.table[n % 2, 1, pair.step]


@compiled
def tuples_of_arrays(n):
    pair, total = Pair(CUBE, 0), 0
    for step in range(n % 4):
        earlier, pair = pair, Pair(CUBE, step)
        total += entry_of(pair, n) * 3 + entry_of(earlier, step)
    return total


@compiled
def built_in(n):
    extremes = max(n, 2.5, np.int8(4)) + min(np.uint8(n), -3) + max(n > 2, n > 5)
    return extremes + int(n / 3) + int(n > 1) + n**2 + 0.5**n + round(n / 4) + math.sqrt(n)


@compiled
def inner_function(n):
    def twice(value):
        return value + n

    return twice(3) + twice(0.5)


@compiled
def picky(n):
    if n >= 50:
        raise IndexError
    if n < 0:
        raise ValueError("too few")
    return n


@compiled
def passes_on(n):
    return picky(n) + 1


CASES = arguments, swaps, set_in_one_branch, optional, best_so_far, columns, indexing
CASES += tuples_of_arrays, built_in, inner_function
KERNELS = {function: entry_to(function) for function in CASES}


@pytest.mark.parametrize("function", KERNELS, ids=lambda function: function.__name__)
@given(n=st.integers(0, 12))
def test_a_kernel_gives_what_python_does(function, n):
    assert KERNELS[function](n) == function(n)


def test_an_error_passes_through_the_callers():
    kernel = entry_to(passes_on)
    assert kernel(3) == 4
    with pytest.raises(ValueError, match="too few"):
        kernel(-1)
    with pytest.raises(IndexError):
        kernel(50)


def test_numbas_own_functions_may_call_marked_ones():
    first, second = (numba.njit(lambda n: swaps(n) + swaps(n + 1)) for _ in range(2))
    assert first(3) == second(3) == swaps(3) + swaps(4)
