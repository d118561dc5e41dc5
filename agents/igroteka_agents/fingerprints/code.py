"""Digests of code and of the values that it reads, by name, as they stand in this process.

Comments, docstrings and a function's place in its file do not count. A library is known by its
name alone.
"""

import ast
import contextlib
import dis
import enum
import functools
import hashlib
import importlib.util
import inspect
import re
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Set
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from pydantic import BaseModel

from igroteka_agents.envs import TASKS

Digests = dict[str, str]

OURS = re.compile(r"igroteka(_agents)?\b")
_FOLLOWED = (  # of ours: the games and the learners
    *(f"igroteka.{entry.game}" for entry in TASKS.values()),
    *(f"igroteka_agents.{x}" for x in ("algorithms", "learning", "networks", "specialists", "sb3")),
    "igroteka.adapters.reflex",
)
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_ATOMS = bool, int, float, complex, str, bytes, range, slice, PurePath, np.dtype, type(None)
_DEEPEST = 24
_MOMENT = re.compile(r"\b(time\.\w+|time|(utc)?now|today|mk[ds]temp|uuid[14]|getpid)\(")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def digests(roots: Mapping[str, Any]) -> Digests:
    """Of each root, and of every function, class and value that it reaches."""
    walk = _Walk({_package(getattr(x, "func", x)) for x in roots.values() if callable(x)})
    for name, root in roots.items():
        walk.note(name, root)
    return walk.found


class _Walk:
    def __init__(self, packages: set[str]) -> None:
        """These `packages` are the user's own, even if they are installed."""
        self.found: Digests = {}
        self._packages = packages - sys.stdlib_module_names
        self._names: dict[Any, str] = {}
        self._open: set[int] = set()  # containers that are being described

    def note(self, name: str, value: Any, mentioned: tuple[str, ...] = ()) -> None:
        """`mentioned` are the names in the code that reads it."""
        if not isinstance(value, ModuleType):
            self.found[name] = digest(self._describe(value))
            return
        module, followed = _module_name(value.__name__), self._follows(value.__name__)
        for member in mentioned if followed or OURS.match(module) else ():
            inner, rest = getattr(value, member, None), tuple({*mentioned} - {member})
            if isinstance(inner, ModuleType) or (followed and inner is not None):
                self.note(f"{module}.{member}", inner, tuple(sorted(rest)))
            else:  # a public name may stand for something that is followed
                self._describe(inner if isinstance(inner, FunctionType | type) else None)

    def _follows(self, module: str | None) -> bool:
        if OURS.match(module := module or "__main__"):
            return module.startswith(_FOLLOWED)
        return module.partition(".")[0] in self._packages or not _is_library(module)

    def _describe(self, value: Any) -> object:
        if isinstance(value, enum.Enum):
            return value.name, self._describe(value.value)
        if isinstance(value, _ATOMS):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, FunctionType | type) and not hasattr(value, "__wrapped__"):
            return self._name(value)
        if id(value) in self._open or len(self._open) > _DEEPEST:
            return ...
        self._open.add(id(value))
        try:
            return [self._describe(each) for each in self._contents(value)]
        finally:
            self._open.remove(id(value))

    def _contents(self, value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return [each for pair in value.items() for each in pair]
        if isinstance(value, Set):
            return sorted(repr(self._describe(each)) for each in value)
        if isinstance(value, list | tuple | np.ndarray):
            return [*np.ravel(value)] if isinstance(value, np.ndarray) else [*value]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property | functools.cached_property):
            return [value.fget if isinstance(value, property) else value.func]
        if (inner := inspect.getattr_static(value, "__wrapped__", None)) is not None:
            return [value.__wrapped__ if isinstance(value, staticmethod | classmethod) else inner]
        return self._state(value)

    def _state(self, value: Any) -> list[Any]:
        """A library's object, such as a logger or a generator, is known by its class."""
        kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(value).__mro__}
        if "torch.Tensor" in kinds:
            return [value.detach().cpu().double().numpy()]
        if "torch.nn.modules.module.Module" in kinds:
            return [type(value), repr(value), value.state_dict()]
        holds_settings = isinstance(value, SimpleNamespace) or "argparse.Namespace" in kinds
        module = type(value).__module__
        if holds_settings or OURS.match(module) or self._follows(module):
            slots = (key for kind in type(value).__mro__ for key in vars(kind).get("__slots__", ()))
            held = [getattr(value, key, None) for key in slots if not key.startswith("_")]
            return [type(value), getattr(value, "__dict__", None), *held]
        return [type(value), getattr(value, "__name__", None), getattr(value, "policy", None)]

    def _name(self, code: Any) -> str:
        """That of a function or a class, which gets a digest of its own if it is followed."""
        name = f"{_module_name(code.__module__)}.{code.__qualname__}"
        if code not in self._names and self._follows(code.__module__):
            while name in self._names.values():  # closures and lambdas share theirs
                name += "'"
            self._names[code] = name
            outer, self._open = self._open, set()
            try:
                (self._note_class if isinstance(code, type) else self._note_function)(name, code)
            finally:
                self._open = outer
        return self._names.get(code, name)

    def _note_class(self, name: str, kind: type) -> None:
        self.found[f"{name}()"] = digest(self._describe(kind.__bases__))
        members = kind.__members__ if isinstance(kind, enum.EnumMeta) else vars(kind)
        if issubclass(kind, BaseModel):  # a learner's settings
            self.note(f"{name}.defaults", {k: x.default for k, x in kind.model_fields.items()})
        for key, value in members.items():
            if isinstance(value, FunctionType) or not key.startswith(("__", "_abc")):
                self.note(f"{name}.{key}", value)

    def _note_function(self, name: str, function: FunctionType) -> None:
        code, scope = function.__code__, function.__globals__
        defaults = self._describe((function.__defaults__, function.__kwdefaults__))
        self.found[f"{name}()"] = digest(_instructions(code), defaults)
        mentioned = tuple(sorted({each for part in _nested(code) for each in part.co_names}))
        for key, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if repr(cell).endswith("empty>"):
                continue
            self.note(f"{name}.{key}", cell.cell_contents, mentioned)
        for key in _operands(code, "LOAD_GLOBAL"):
            if key in scope and not key.startswith("__"):
                value, module = scope[key], str(scope.get("__name__", "__main__"))
                if isinstance(value, _ATOMS) and not OURS.match(module):
                    value = _of_the_moment(module).get(key, value)
                self.note(f"{_module_name(module)}.{key}", value, mentioned)
        for text in (each for part in _nested(code) for each in part.co_consts):
            if named := isinstance(text, str) and re.fullmatch(
                r"([\w.]+):(\w+)", text
            ):  # a network
                self.note(named[1], self._import(named[1], None) or sys, (named[2],))
        for module in _operands(code, "IMPORT_NAME"):
            if (imported := self._import(module, scope.get("__package__"))) is not None:
                self.note(module, imported, mentioned)

    def _import(self, module: str, package: str | None) -> ModuleType | None:
        """What a function will import when it is called, if that is followed."""
        for name in module, f"{package}.{module}".rstrip(".") if package else "":
            if name and (OURS.fullmatch(name) or self._follows(name)):
                try:
                    return importlib.import_module(name)
                except ImportError:
                    continue
        return None


def _package(value: Any) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def _module_name(name: str | None) -> str:
    """A worker imports the main script under another name."""
    return "__main__" if name in (None, "__mp_main__") else str(name)


def _is_library(module: str) -> bool:
    if (package := module.partition(".")[0]) in sys.stdlib_module_names:
        return True
    if package in sys.modules:
        file = getattr(sys.modules[package], "__file__", None)
    else:
        file = package.isidentifier() and getattr(importlib.util.find_spec(package), "origin", None)
    borrowed = {"site-packages", "dist-packages"} & {*PurePath(str(file)).parts}  # from elsewhere
    return bool(borrowed) or str(file).startswith(_INSTALLED)


def _of_the_moment(module: str) -> dict[str, str]:
    """The text of each global that is set from the clock or its like, and so is new each time."""
    found: dict[str, str] = {}
    with contextlib.suppress(KeyError, OSError, TypeError, SyntaxError):  # it has no source
        for name, text, words in _assignments(inspect.getsource(sys.modules[module])):
            if _MOMENT.search(text) or found.keys() & words:
                found[name] = text
    return found


@functools.cache
def _assignments(source: str) -> list[tuple[str, str, set[str]]]:
    steps = (x for x in ast.parse(source).body if isinstance(x, ast.Assign))
    texts = ((ast.unparse(step.targets[0]), ast.unparse(step.value)) for step in steps)
    return [(name, text, set(re.findall(r"\w+", text))) for name, text in texts]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@functools.cache
def _operands(code: CodeType, operation: str) -> tuple[str, ...]:
    steps = (step for part in _nested(code) for step in dis.get_instructions(part))
    return tuple(sorted({step.argval for step in steps if step.opname == operation}))


@functools.cache
def _instructions(code: CodeType) -> str:
    """With constants by value and jumps by their order, as a docstring shifts both."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "NOP"]
    places = {step.offset: place for place, step in enumerate(steps)}

    def operand(step: dis.Instruction) -> object:
        if isinstance(step.argval, CodeType):
            return _instructions(step.argval)
        if step.opcode in dis.hasjrel:
            return places.get(step.argval)
        return sorted(map(repr, step.argval)) if isinstance(step.argval, frozenset) else step.argval

    return digest(code.co_varnames, [(step.opname, operand(step)) for step in steps])
