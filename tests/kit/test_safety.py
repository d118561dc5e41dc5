"""A user's function does what its Python does, or raises with the function and the line."""

import math
import textwrap
from typing import Annotated

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from numpy.typing import NDArray

from igroteka import kit
from igroteka.engine.compiling import Kernel
from igroteka.engine.records import bytes_of
from igroteka.mistakes import BadType, BadValue, Mistake

pytestmark = pytest.mark.xdist_group("safety")


class Pair(kit.Record):
    x: int
    small: np.int8


class Game(kit.GameState):
    a: int
    b: int
    f: float
    flag: bool
    short: np.int16
    single: np.float32
    bytes: Annotated[NDArray[np.uint8], kit.Shape(4)]
    grid: Annotated[NDArray[np.int32], kit.Shape(2, 3)]
    rows: Annotated[kit.Records[Pair], kit.Shape(3)]
    whole: int  # results
    found: float


def usual_game():
    games = kit.blank_array(Game, 1)
    game = games[0]
    game.a, game.b, game.f, game.flag, game.short, game.single = 7, -2, 2.5, True, 30_000, 0.1
    game.bytes, game.grid, game.noise_key = (3, 5, 200, 0), np.arange(6).reshape(2, 3), 2**63 + 5
    games["rows"]["x"] = 10, 20, 30
    return games


def both_ways(body, safe=True):
    """The compiled function and its Python, each as a call on an array of one game."""
    names = {"__name__": "mine", "kit": kit, "np": np, "math": math}
    names["TABLE"] = np.array([(1, 255), (3, 4)], np.uint8)
    lines = textwrap.indent(body.replace("; ", "\n"), "    ")
    exec(f"@kit.compiled\ndef rule(game):\n{lines}\ndef loop(games):\n    rule(games[0])", names)
    kernel = Kernel(names["loop"], names["rule"], safe)
    return [kernel.bind([usual_game()], form) for form in ("fast", "python")]


AS_IN_PYTHON = {
    "abs(int(game.bytes[0]) - int(game.bytes[1]))": 2,
    "game.bytes[0] - game.bytes[1] + game.bytes[2] * game.bytes[2]": 39_998,
    "-game.bytes[0] + ~TABLE[0, 1] + (game.short + game.short)": 59_741,
    "(game.a > 0) + (game.b < 0) - game.flag * 5": -3,
    "game.bytes[game.b] + game.grid[game.b, -1] + game.grid[-1][game.b] + game.rows[-1].x": 236,
    "(4, 5, 6)[game.b] + game.bytes[1:][game.b] + game.grid[..., 1][-1]": 209,
    "game.noise_key % 1000 + (game.noise_key >> 62) + (game.noise_key > game.b)": 816,
    "kit.noise(game.noise_key, 1, game.b) % 1000": int(kit.noise(2**63 + 5, 1, 2**64 - 2)) % 1000,
    "game.bytes[:2].sum() - game.bytes.sum()": -200,
    "min(game.bytes[2], game.b) + np.uint8(3) - 5 + np.abs(game.bytes[0] - 4)": -3,
    "isinstance(game.bytes[0], int) + (0.1 in (game.single,)) + (5 in game.bytes)": 2,
    "game.a // game.b + game.a % game.b + (game.b >> 70) + game.b**3": -14,
    "round(game.f) + math.floor(-game.f) + divmod(game.a, game.b)[1] + int(game.single * 10)": -1,
}


def test_it_gives_what_python_does():
    """In one function, as each would take a while to compile."""
    body = "; ".join(
        f"game.whole += (({x}) == {y}) << {i}" for i, (x, y) in enumerate(AS_IN_PYTHON.items())
    )
    for run in both_ways(body):
        run(games := usual_game())
        wrong = [x for i, x in enumerate(AS_IN_PYTHON) if not (games[0].whole >> i) & 1]
        assert not wrong


RAISING = {
    "game.bytes[game.a] = 1": IndexError,
    "game.bytes[game.b - 3] += 1": IndexError,
    "game.whole = game.grid[0, 3]": IndexError,
    "game.whole = game.grid[0][game.a - 4]": IndexError,
    "game.whole = game.bytes[:2][game.a - 5]": IndexError,
    "game.grid[game.a - 5, :] = 0": IndexError,
    "game.rows[game.a].x = 1": IndexError,
    "game.whole = TABLE[game.noise_key >> 1, 0]": IndexError,
    "game.whole = (1, 2)[game.a]": IndexError,
    "game.whole = game.a // game.bytes[3]": ZeroDivisionError,
    "game.whole = game.a % (game.b + 2)": ZeroDivisionError,
    "game.found = game.f / game.bytes[3]": ZeroDivisionError,
    "game.whole = divmod(1, game.bytes[3])[0]": ZeroDivisionError,
    "game.bytes[2] += 100": OverflowError,
    "game.bytes[0] = game.b": OverflowError,
    "game.rows[0].small = game.f * 100": OverflowError,
    "game.bytes.fill(game.b)": OverflowError,
    "game.bytes[:2] = (1, game.b)": OverflowError,
    "game.whole = game.a << 62": OverflowError,
    "game.whole = game.a**30": OverflowError,
    "game.whole = np.uint8(game.short)": OverflowError,
    "game.whole = int(game.f * math.inf)": OverflowError,
    "game.whole = 1 << game.b": ValueError,
    "game.found = math.sqrt(game.b)": ValueError,
    "game.whole = kit.random_below(game, game.b + 2)": ValueError,
    "game.whole = found": UnboundLocalError,
    "game.whole = never": UnboundLocalError,
}


def test_it_raises_what_python_does_with_the_line():
    start = "if game.a < 0:;     found = 1; for never in range(game.b):;     pass"
    cases = "".join(f"; if game.steps == {i}:;     {code}" for i, code in enumerate(RAISING))
    compiled, as_python = both_ways(start + cases)
    for i, error in enumerate(RAISING.values()):
        (games := usual_game())[0].steps = i
        before = bytes_of(games).copy()
        with pytest.raises(error, match=rf"^rule\(\) .*line {8 + 2 * i}\b") as caught:
            compiled(games)
        assert isinstance(caught.value, Mistake)
        assert np.array_equal(bytes_of(games), before)
        with pytest.raises(error):
            as_python(games)


def test_an_inner_function_is_guarded_too():
    compiled, _ = both_ways(
        "def at(i):;     return game.bytes[i]; game.whole = at(-1) + at(game.a)"
    )
    with pytest.raises(IndexError, match="line 4"):
        compiled(usual_game())


def test_a_whole_number_that_became_a_float_does_not_lose_its_digits_unseen():
    compiled, _ = both_ways("bits = game.noise_key if game.flag else 0; game.found = bits % 10")
    with pytest.raises(OverflowError, match=r"beyond 2\*\*53"):
        compiled(usual_game())


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("game.rows[0], game.rows[1] = game.rows[1], game.rows[0]", "a view and no copy"),
        (
            "key = game.rows[2]; for i in range(2):;     game.rows[2 - i] = game.rows[1 - i]; "
            "game.rows[0] = key",
            "a view and no copy.*line 6",
        ),
        ("game.flag = ~game.flag", "write `not`"),
        ("game.found = round(game.f, 2)", "rounds to digits"),
        ("game.whole = game.grid.flat[9]", "reshape"),
        ("try:;     game.bytes[2] += 100; except Exception:;     pass", "has a `try`"),
    ],
)
def test_what_would_differ_is_refused(body, said):
    with pytest.raises(BadType, match=rf"rule\(\) .*{said}"):
        both_ways(body)


def test_records_may_be_copied_and_numbers_swapped():
    shift = "game.rows[0] = game.rows[1]; game.rows[1] = game.rows[2]"
    for run in both_ways(f"{shift}; game.a, game.b = game.b, game.a"):
        run(games := usual_game())
        assert (games["rows"]["x"].tolist(), games[0].a, games[0].b) == ([[20, 30, 30]], -2, 7)


def test_values_may_be_unpacked_and_looped_over():
    unpacked = "game.a, game.b = divmod(game.a, 4); x, y = TABLE[game.a]; game.short = y"
    loops = "for i, row in enumerate(game.rows):;     row.x = i; for x in game.bytes.flat:;     "
    more = "for _, z in np.ndenumerate(game.bytes):;     game.found -= -z"
    for run in both_ways(f"{unpacked}; {loops}game.whole += 2 * x; {more}"):
        run(games := usual_game())
        game = games[0]
        assert (game.a, game.b, game.short, game.whole, game.found) == (1, 3, 4, 416, 208)
        assert games["rows"]["x"].tolist() == [[0, 1, 2]]


def test_a_task_may_leave_arithmetic_to_the_machine():
    compiled, _ = both_ways("game.bytes[2] += 100; game.whole = 5 // game.bytes[3]", safe=False)
    compiled(games := usual_game())
    assert (games[0].bytes[2], games[0].whole) == (44, 0)


# Generated programs

WHOLES = st.recursive(
    st.sampled_from(
        [
            "game.a",
            "game.b",
            "game.flag",
            "game.short",
            "game.bytes[1]",
            "game.noise_key",
            "game.rows[1].small",
            "TABLE[0,1]",
            "game.bytes.sum()",
            "n",
            "0",
            "1",
            "-1",
            "2",
            "63",
            "255",
            "4611686018427387904",
        ]
    ),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>", "**"]),
            inner,
        ),
        st.builds(
            "({} {} {})".format, inner, st.sampled_from(["<", "<=", "==", "!=", "and", "or"]), inner
        ),
        st.builds(
            "{}({})".format,
            st.sampled_from(["-", "+", "abs", "int", "kit.wide", "np.int16"]),
            inner,
        ),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("game.bytes[int({})]".format, inner),
        st.builds("game.grid[int({}) % 3 - 1, int({})]".format, inner, inner),
        st.builds("({} if {} else {})".format, inner, inner, inner),
    ),
    max_leaves=4,
)
REALS = st.recursive(
    WHOLES | st.sampled_from(["game.f", "game.single", "0.5", "-0.0", "1e18", "x"]),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "/", "//", "%", "**", "<", "=="]),
            inner,
        ),
        st.builds(
            "{}({})".format,
            st.sampled_from(
                [
                    "-",
                    "abs",
                    "int",
                    "float",
                    "round",
                    "math.floor",
                    "math.sqrt",
                    "math.log",
                    "np.float32",
                ]
            ),
            inner,
        ),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
    ),
    max_leaves=3,
)
PLACES = "game.whole game.found game.found game.short game.flag game.bytes[game.b] game.single"
STATEMENTS = st.one_of(
    st.builds(
        "{} {} {}".format, st.sampled_from(PLACES.split()), st.sampled_from(["=", "+="]), REALS
    ),
    st.builds("game.whole = {}".format, WHOLES),
    st.builds("if {}:;         x = {};     game.found = x".format, WHOLES, REALS),
    st.builds("for i in range(game.b):;         n += {};     game.whole = n".format, WHOLES),
)
STARTS = [
    {},
    {"a": 0, "b": 0, "f": 0.0, "flag": False, "noise_key": 3, "short": -5},
    {"a": -3, "b": 3, "f": -1.5, "noise_key": 2**64 - 1, "single": 3},
    {"a": -(2**63), "b": -1, "f": math.nan, "noise_key": 2**53 + 1},
    {"a": 2**63 - 1, "b": 2, "f": math.inf, "flag": False},
]


def outcome(run, start):
    games = usual_game()
    for name, value in start.items():
        games[name] = value
    run(games)
    return np.hstack([games[0][name] for name in ("whole", "short", "flag", "bytes")]).tolist(), [
        games[0].found,
        games[0].single,
    ]


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@settings(max_examples=settings().max_examples // 12, deadline=None)
@given(st.lists(STATEMENTS, min_size=6, max_size=6))
def test_generated_programs_do_what_their_python_does_or_raise(statements):
    cases = "".join(f"; if game.steps == {i}:;     {code}" for i, code in enumerate(statements))
    try:
        compiled, as_python = both_ways(f"n = game.a; if game.flag:;     x = game.f{cases}")
    except BadType:  # a refusal is no wrong result, and Hypothesis complains of too many
        reject()
    for steps in range(len(statements)):
        for start in ({"steps": steps} | each for each in STARTS):
            try:
                wholes, reals = outcome(compiled, start)
            except (OverflowError, BadValue):  # Python may go on, in more than 64 bits or complex
                continue
            except Mistake:
                with pytest.raises((ArithmeticError, IndexError, UnboundLocalError, ValueError)):
                    outcome(as_python, start)
                continue
            assert (wholes, pytest.approx(reals, rel=1e-12, nan_ok=True)) == outcome(
                as_python, start
            )
