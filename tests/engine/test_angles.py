"""Angles wrap round as Python's `%` has it, however large they are."""

from hypothesis import example, given
from hypothesis import strategies as st

from igroteka.engine.angles import TURN, wrapped
from igroteka.engine.compiler import entry_to

kernel = entry_to(wrapped)


@given(st.integers(-(2**31), 2**31) | st.integers(-(2**62), 2**62))
@example(-(2**18) * TURN - 1)
@example(2**31 - 2**18 * TURN - 1)
@example(2**31 // TURN * TURN - 2**18 * TURN - 1)
def test_an_angle_wraps_round(angle):
    assert wrapped(angle) == kernel(angle) == angle % TURN
