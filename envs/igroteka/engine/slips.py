"""What an author may write that a kernel cannot do, said with the function, the line and a cure."""

import contextlib
import linecache
import random
import re
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import errors, ir, ir_utils

from igroteka.engine.marks import mark_of
from igroteka.support.mistakes import BadType, Mistake

_GENERATORS = np.random.RandomState, np.random.Generator, random.Random
_ALLOCATION = re.compile("NRT required|Only accept returning of array")
_HINTS = (  # by the cause and, on the next line, the code
    (
        r"\n.*\bactions\b(?!\[[^]]*[,]|\[\w+\]\[)",
        "an action is a number only as actions[seat, part]",
    ),
    (r"Unknown attribute '(\w+)'.*\n.*world\.\1", "a per-episode option is in game.settings"),
)
_LONGEST = 300  # characters of numba's own complaint

# The function, the line and the cause; a callee's before its caller's.
failures: list[tuple[CodeType, int | None, BaseException]] = []


def worded(function: str, file: str, line: int | None, cause: str) -> str:
    code = linecache.getline(file, line or 0).partition("  #")[0].strip()
    quoted = f": `{code}`" if code and not code.startswith("@") else ""
    hints = "".join(f"; {hint}" for text, hint in _HINTS if re.search(text, f"{cause}\n{code}"))
    return f"{function}() {cause} ({Path(file).name}, line {line}{quoted}){hints}"


def is_machinery(file: str) -> bool:
    """Whether it is of the engine or its check, and not of a game."""
    package = Path(__file__).parents[1]
    return any(Path(file).is_relative_to(package / name) for name in ("engine", "checking"))


def note_failure(code: CodeType, error: BaseException) -> None:
    failures.append((code, _line_in(code, getattr(error, "loc", None)), error))


def refuse_foreign_values(state: Any) -> None:
    """Look at all that a function takes from outside, before it is typed."""
    if state.func_ir.is_generator:
        raise _slip_at(state.func_id.code, None, "yields, which a kernel cannot: write a loop")
    known: dict[str, Any] = {}
    for block in state.func_ir.blocks.values():
        for step in block.find_insts(ir.Assign):
            source = step.value
            if isinstance(source, ir.Global | ir.FreeVar):
                name, value = source.name, source.value
            elif getattr(source, "op", "") == "getattr" and source.value.name in known:
                name, value = source.attr, getattr(known[source.value.name], source.attr, None)
            else:
                continue
            if cause := _objection(state.typingctx, name, value):
                raise _slip_at(state.func_id.code, step.loc, cause)
            if isinstance(value, ModuleType):
                known[step.target.name] = value


def _objection(context: Any, name: str, value: Any) -> str | None:
    owner = getattr(value, "__self__", value)
    if value is np.random or value is random or isinstance(owner, _GENERATORS):
        return (
            "draws from np.random or random, which no seed or snapshot would repeat: "
            "use kit.random_below(game, count) or kit.random_fraction(game)"
        )
    if value is print:
        return "prints, which a kernel cannot: run it as Python, with NUMBA_DISABLE_JIT=1"
    if isinstance(value, list | dict | set):
        return f"reads the {type(value).__name__} {name}: make it a NumPy array or a tuple"
    if isinstance(value, FunctionType) and mark_of(value) is None:
        try:
            context.resolve_value_type(value)
        except (ValueError, errors.NumbaError):
            return f"calls {name}(), which is not compiled: if it is yours, mark it @kit.compiled"
    return None


def refuse_counting_from_the_end(state: Any, index: Any, place: Any) -> None:
    """An array's index that only turns out negative is left to a bounds check."""
    made = ir_utils.guard(ir_utils.get_definition, state.func_ir, index)
    for part in made.items if getattr(made, "op", "") == "build_tuple" else [index]:
        kind = state.typemap[part.name]
        for each in kind if isinstance(kind, types.BaseTuple) else [kind]:
            if isinstance(each, types.IntegerLiteral) and each.literal_value < 0:
                cause = "uses a negative index, and with safe=False none counts from the end"
                raise _slip_at(state.func_id.code, place, f"{cause}: write a[len(a) - 1] for a[-1]")


def refuse_escaping_arrays(state: Any) -> None:
    """numba lets a function return only an array that it was given."""
    if isinstance(state.return_type, types.Array):
        for block in state.func_ir.blocks.values():
            if isinstance(end := block.terminator, ir.Return):
                given = state.func_ir.get_definition(end.value).value.name
                if given not in state.func_ir.arg_names:
                    raise errors.TypingError("NRT required", end.loc)


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Blame the innermost function that failed to compile."""
    failures.clear()
    try:
        yield
    except Mistake:
        raise
    except Exception as error:
        if not failures:
            raise
        code, line, cause = failures[0]
        raise BadType(worded(code.co_name, code.co_filename, line, _in_words(cause))) from error


def without_colours(error: BaseException) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", str(error))


def _in_words(error: BaseException) -> str:
    text = without_colours(error)
    if isinstance(error, KeyError) and isinstance(error.args[0], str):
        return f"uses the field {text}, which its record does not declare"
    if "re-entrant" in text:
        return "calls itself, which a kernel cannot: write a loop"
    if _ALLOCATION.search(text):
        return (
            "allocates memory, which a kernel cannot: keep arrays in the game's record or the "
            "world's scratch, and write loops in place of lists and operations on whole arrays"
        )
    lines = [line for line in text.partition("\n\nFile")[0].splitlines() if line.strip()]
    said = " ".join(line.strip() for line in lines if not line.startswith(("Failed in", "During")))
    said = re.sub(r"Record\(.*;(True|False)\)", "record", said.partition("There are")[0])
    return f"cannot be typed by numba: {said.strip()[:_LONGEST]}"


def _slip_at(code: CodeType, place: Any, cause: str) -> BadType:
    return BadType(worded(code.co_name, code.co_filename, _line_in(code, place), cause))


def _line_in(code: CodeType, place: Any) -> int:
    """`place` may be missing, or inside numba."""
    inside = getattr(place, "filename", None) == code.co_filename
    return int(place.line) if inside else code.co_firstlineno
