from typing import Annotated

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from igroteka.engine import primitives
from igroteka.engine.compiler import compiled, entry_to, mark
from igroteka.engine.marks import Mark
from igroteka.engine.observation import Bounds, Observation
from igroteka.engine.records import (
    Early,
    Lined,
    Record,
    Records,
    Shape,
    Spared,
    blank_array,
    bytes_of,
    dtype_of,
    early_offsets,
    unspared_spans,
)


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
    ends = primitives.lowest_bit(value | 1 << places), primitives.highest_bit(value | 1 << places)
    return primitives.count_bits(value), *ends


MARKS = dtype_of(Army).fields["marks"][1]


def shuffle(armies):
    primitives.copy_record(armies[0], armies[1])
    primitives.clear(armies[1].units[0])
    primitives.copy_items(armies[1].marks, 1, armies[2].marks, 0, 2)
    primitives.clear(armies[2].marks)
    primitives.clear_bytes(armies[0], MARKS, armies[0].marks.itemsize)


compiled_bit_tricks = entry_to(compiled(bit_tricks))


@given(st.integers(-(2**63), 2**63 - 1), st.integers(0, 62))
def test_bit_primitives_agree_with_plain_python(value, places):
    assert compiled_bit_tricks(value, places) == bit_tricks(value, places)


def test_memory_primitives_agree_with_plain_python():
    results = []
    for function in (shuffle, entry_to(compiled(shuffle))):
        armies = blank_array(Army, 3)
        armies["marks"] = np.arange(9).reshape(3, 3)
        armies["units"]["speed"] = np.arange(6).reshape(3, 2)
        function(armies)
        assert armies["marks"].tolist() == [[0, 4, 5], [3, 6, 7], [0, 0, 0]]
        results.append(bytes_of(armies))
    assert np.array_equal(*results)


def test_a_bounds_check_catches_a_negative_index():
    with pytest.raises(IndexError):
        entry_to(mark(lambda cells, i: cells[i], Mark(checked=True)))(np.zeros(3), -1)


class Pool(Record):
    flag: bool
    speeds: Annotated[NDArray[np.float32], Lined(5)]


class Field(Record):
    frame: int
    pool: Annotated[Pool, Spared()]
    score: int


def test_a_lined_array_begins_on_a_cache_line_in_every_record():
    fields = blank_array(Field, 3)
    assert [field.pool.speeds.ctypes.data % 64 for field in fields] == [0, 0, 0]
    assert fields.itemsize == 256


def test_a_reset_clears_all_around_a_spared_field():
    assert unspared_spans(Field) == ((0, 64), (192, 64))


def test_early_fields_are_found_in_every_row_and_inner_record():
    class Gun(Record):
        rounds: int
        heat: Annotated[float, Early()]

    class Tank(Record):
        guns: Annotated[Records[Gun], Shape(2)]
        tracks: Annotated[NDArray[np.float64], Lined(2, 32), Early()]

    assert sorted(early_offsets(Tank)) == [8, 24, 64, 128, 320, 384]
    assert early_offsets(Field) == []
