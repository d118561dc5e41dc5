"""Ways to damage a good file, and what must hold of whatever is made of it."""

import contextlib
import copy
import json
import math
import warnings

import numpy as np
from hypothesis import event, given, settings
from hypothesis import strategies as st

from igroteka.mistakes import Mistake

LONG = settings.default is settings.get_profile("fuzz")

USUAL = [0, 1, -1, 2, 3, 8, 20, -20, 32, 64, 256, 360, 600, 1000, -1000, 0.5, 1e-3, 1e-300]
EXTREME = [10**4, 10**6, 10**7, 10**12, 2**31, 2**63, 2**64, 10**400, 1e300, math.inf, math.nan]
TEXTS = [
    "",
    " ",
    "\0",
    "a\0b",
    "ß" * 24,
    "я" * 49,
    "a\u202eb",
    "\x1b[2J",
    "{0}%s",
    "../x",
    "x" * 999,
]
NUMBERS = st.sampled_from(USUAL) | st.sampled_from(USUAL + EXTREME)
ANYTHING = NUMBERS | st.sampled_from([*TEXTS, "a\nb", "\ud800", True, False, None, [], {}, [[]]])


def fuzz(examples, sample, damaged, play):
    """Play a good `sample`, then `examples` of `damaged`; `make fuzz` takes many times as many."""
    play(sample)  # kernels compile here, outside the deadline

    @settings(max_examples=examples * settings.default.max_examples // 100)
    @given(damaged)
    def check(case):
        with _refusable():
            play(case)

    check()


@contextlib.contextmanager
def _refusable():
    complaint = ""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    except Mistake as error:
        complaint = str(error)
        event("refused")
    else:
        event("played")
    assert "\n" not in complaint


@contextlib.contextmanager
def naming(file):
    """A refusal names the file."""
    try:
        yield
    except Mistake as error:
        if str(file) not in str(error):
            raise AssertionError(f"no file is named in: {error}") from None
        raise


def play_on(envs, steps):
    """The expert plays. Having loaded, the file may no longer be refused."""
    try:
        assert envs.reset(seed=0)[0] in envs.observation_space
        for step in range(steps):
            observations, rewards, *_ = envs.step(envs.expert_action())
            assert observations in envs.observation_space
            assert np.isfinite(rewards).all()
            if step in (steps // 3, steps - 1):
                assert envs.render()[0].dtype == np.uint8
    except Mistake as error:
        raise AssertionError(f"refused in play: {error}") from None


@st.composite
def trees(draw, samples, keys=lambda path: (), words=()):
    """One of the samples, with a few values replaced, deleted, repeated, renamed or added.

    `keys(path)` are those that a table there may have, and `words` are texts that mean something.
    """
    tree = copy.deepcopy(draw(st.sampled_from(samples)))
    texts = st.sampled_from([*words, *TEXTS])
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(tree))):
            break
        path, parent, key = places[draw(st.integers(0, len(places) - 1))]
        old = parent[key]
        match draw(st.sampled_from(["alike"] * 4 + ["add"] * 3 + ["any", "move", "drop", "copy"])):
            case "alike" if isinstance(old, str):
                parent[key] = draw(texts)
            case "alike" if isinstance(old, int | float):
                parent[key] = not old if isinstance(old, bool) else draw(NUMBERS)
            case "add" if isinstance(parent, dict) and keys(path):
                value = NUMBERS | NUMBERS.map(abs) | st.just(True) | texts
                parent[draw(st.sampled_from(keys(path)))] = draw(value)
            case "any":
                parent[key] = copy.deepcopy(draw(ANYTHING))
            case "move":
                _, other, name = places[draw(st.integers(0, len(places) - 1))]
                parent[key] = copy.deepcopy(other[name])
            case "drop":
                del parent[key]
            case _ if isinstance(parent, list):
                count = draw(st.sampled_from([1, 3, 7, 15, 64]))
                parent[key:key] = [copy.deepcopy(old) for _ in range(count)]
            case _:
                parent[draw(st.sampled_from([*keys(path), *words, *TEXTS]))] = copy.deepcopy(old)
    return tree


def _places(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield path, node, key
            yield from _places(node[key], (*path, key) if isinstance(node, dict) else path)


@st.composite
def grids(draw, samples, words):
    """One of the sample texts, with a few words or lines replaced, deleted or repeated."""
    lines = [line.split(" ") for line in draw(st.sampled_from(samples)).split("\n")]
    odd = words | words | ANYTHING.map(str) | st.text("0123456789 .-#\t\n\x1a\xa0", max_size=9)
    for _ in range(draw(st.integers(1, 4))):
        row = draw(st.integers(0, len(lines) - 1))
        column = draw(st.integers(0, len(lines[row]) - 1))
        match draw(st.sampled_from(["word"] * 6 + ["line", "drop", "copy"])):
            case "word":
                lines[row][column] = draw(odd)
            case "line":
                lines[row][1:-1] = [draw(words)] * (len(lines[row]) - 2)
            case "drop":
                del lines[row]
            case "copy":
                lines.insert(row, [*lines[row]])
    return "\n".join(map(" ".join, lines))


def save(file, text):
    file.write_bytes(text.encode(errors="surrogatepass"))
    return str(file)


def toml(tree):
    return "\n".join(f"{_inline(key)} = {_inline(value)}" for key, value in tree.items())


def _inline(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)} = {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)
