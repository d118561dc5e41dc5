from typing import Annotated

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from igroteka.engine import primitives
from igroteka.engine.jit import FLAGS
from igroteka.engine.observation import Bounds, Observation
from igroteka.engine.records import Record, Records, Shape, blank_array, bytes_of, dtype_of


class Unit(Record):
    alive: bool
    speed: Annotated[float, Bounds(-2, 2)]


class Army(Record):
    ready: bool
    units: Annotated[Records[Unit], Shape(2)]
    marks: Annotated[NDArray[np.int16], Shape(3), Bounds(0, [1, 2, 3])]


def test_a_declaration_gives_an_aligned_record_with_attributes():
    armies = blank_array(Army, 2)
    armies[1].units[1].speed = 1.5
    assert armies["units"]["speed"].tolist() == [[0, 0], [0, 1.5]]
    assert armies.dtype.fields["units"][1] == 8
    assert armies["marks"].dtype == np.int16


def test_bad_declarations_are_refused():
    class Shadowing(Record):
        size: int

    class Shapeless(Record):
        cells: NDArray[np.uint8]

    class Flags(Record):
        seen: Annotated[NDArray[np.bool_], Shape(3)]

    with pytest.raises(TypeError, match=r"Flags\.seen.*use np\.uint8"):
        dtype_of(Flags)
    with pytest.raises(TypeError, match="has that name itself"):
        dtype_of(Shadowing)
    with pytest.raises(TypeError, match="Shape"):
        dtype_of(Shapeless)


def test_an_observation_record_gives_the_bounds_and_the_layout():
    observation = Observation.of_record(print, Army)
    assert observation.space.low.tolist() == [0, 0, -2, 0, -2, 0, 0, 0]
    assert observation.space.high.tolist() == [1, 1, 2, 1, 2, 1, 2, 3]
    assert observation.layout == {"ready": slice(0, 1), "units": slice(1, 5), "marks": slice(5, 8)}


def bit_tricks(value, places):
    counts = primitives.count_bits(value), primitives.count_bits16(value)
    return *counts, primitives.rotate16(value, places)


def shuffle(armies):
    primitives.copy_record(armies[0], armies[1])
    primitives.clear(armies[1].units[0])
    primitives.copy_items(armies[1].marks, 1, armies[2].marks, 0, 2)
    primitives.clear(armies[2].marks)


compiled_bit_tricks = numba.njit(**FLAGS)(bit_tricks)


@given(st.integers(-(2**63), 2**63 - 1), st.integers(-16, 16))
def test_bit_primitives_agree_with_plain_python(value, places):
    assert compiled_bit_tricks(value, places) == bit_tricks(value, places)


def test_memory_primitives_agree_with_plain_python():
    results = []
    for function in (shuffle, numba.njit(**FLAGS)(shuffle)):
        armies = blank_array(Army, 3)
        armies["marks"] = np.arange(9).reshape(3, 3)
        armies["units"]["speed"] = np.arange(6).reshape(3, 2)
        function(armies)
        assert armies["marks"].tolist() == [[3, 4, 5], [3, 6, 7], [0, 0, 0]]
        results.append(bytes_of(armies))
    assert np.array_equal(*results)


def test_a_bounds_check_catches_a_negative_index():
    with pytest.raises(IndexError):
        numba.njit(boundscheck=True, **FLAGS)(lambda cells, i: cells[i])(np.zeros(3), -1)
