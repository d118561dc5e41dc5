"""How threads share a batch."""

import threading
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from igroteka.engine import threads


def runner(entry, games, count):
    made = threads.Runner(SimpleNamespace(bind=lambda *_: entry), games, list(range(count)))
    made._work = 1.0  # as after a slow call
    return made


@given(games=st.integers(1, 300), count=st.integers(1, 5))
def test_each_game_is_played_once(games, count):
    played = []

    def entry(start, stop, world):
        played.extend(range(start, stop))
        return stop - start

    assert runner(entry, games, count)() == games
    assert sorted(played) == list(range(games))


def test_a_thread_that_is_done_takes_over_from_one_that_is_held_up():
    done, rest_is_done = [0, 0], threading.Event()

    def entry(start, stop, world):
        if world == 1:
            assert rest_is_done.wait(10)
        done[world] += stop - start
        if done[0] >= 48:
            rest_is_done.set()
        return 0

    runner(entry, 64, 2)()
    assert done in ([48, 16], [64, 0])


def test_an_error_in_any_thread_reaches_the_caller():
    def entry(start, stop, world):
        raise IndexError("in a game")

    with pytest.raises(IndexError, match="in a game"):
        runner(entry, 64, 2)()
