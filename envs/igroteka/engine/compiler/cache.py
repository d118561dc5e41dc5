"""Machine code on disk.

numba's own cache watches only the file that defines a function, and trusts what it reads. Here a
file is named after all that its code was made from and made for, and begins with a checksum.
"""

import contextlib
import copy
import functools
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, config, serialize
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target

from igroteka.support.digests import digest

KEPT = 4  # versions of one kernel, so that an edit can be undone and a table swept

_CHECKSUM = hashlib.sha256().digest_size
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")


def key_of(name: str) -> str:
    """All that decides a kernel's machine code."""
    return digest(name, _machine(), _compiler())


class Entry:
    """The file of one kernel, in numba's folder for the function `beside`, if there is one."""

    def __init__(self, beside: Callable[..., Any], role: object, key: str) -> None:
        """`role` tells a kernel from the others there, and stays the same through edits."""
        self._family = f"{Path(beside.__code__.co_filename).stem}-{digest(role, _machine())}"
        self._file: Path | None = None
        with contextlib.suppress(RuntimeError, OSError):  # it has no source, or none is writable
            folder = caching.CompileResultCacheImpl(beside).locator.get_cache_path()
            self._file = Path(folder, f"{self._family}-{key}.nbc")

    def load(self) -> Any:
        """`None` if the file is missing or damaged."""
        try:
            data = self._file.read_bytes() if self._file else b""
        except OSError:
            return None
        if hashlib.sha256(data[_CHECKSUM:]).digest() != data[:_CHECKSUM]:
            return None
        cpu_target.target_context.refresh()
        return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(data[_CHECKSUM:]))

    def save(self, result: Any) -> None:
        """Code that holds an address, as of a table over a megabyte, is for this process alone."""
        if self._file is None or result.library.has_dynamic_globals:
            return
        # The arguments' types may name a user's classes, which another process need not have.
        bare = result._replace(fndesc=copy.copy(result.fndesc), signature=None, type_annotation="")
        bare.fndesc.argtypes = ()
        data = serialize.dumps(bare._reduce())
        draft = self._file.with_suffix(f".{uuid.uuid4().hex}")
        with contextlib.suppress(OSError):  # a full disk fails only the saving
            try:
                draft.write_bytes(hashlib.sha256(data).digest() + data)
                draft.replace(self._file)
            finally:
                draft.unlink(missing_ok=True)
            versions = [file for file in draft.parent.iterdir() if self._is_kin(file)]
            for file in sorted(versions, key=lambda file: file.stat().st_mtime)[:-KEPT]:
                file.unlink()

    def _is_kin(self, file: Path) -> bool:
        return file.name.startswith(self._family) and file.suffix == ".nbc"


class Overloads(caching.NullCache):  # type: ignore[misc]
    """In place of numba's cache, for a dispatcher."""

    def __init__(self, function: Callable[..., Any], name: Callable[[], str]) -> None:
        self._function, self._name = function, name

    def load_overload(self, signature: Any, _: Any) -> Any:
        if (result := self._entry(signature).load()) is None:
            return None
        result.fndesc.argtypes = tuple(signature)
        return result._replace(signature=result.fndesc.restype(*signature))

    def save_overload(self, signature: Any, result: Any) -> None:
        self._entry(signature).save(result)

    def _entry(self, signature: Any) -> Entry:
        key = key_of(digest(self._name(), str(signature)))
        return Entry(self._function, (self._function.__qualname__, str(signature)), key)


def _machine() -> object:
    """The system, and the CPU with its features."""
    return cpu_target.target_context.codegen().magic_tuple(), sys.implementation.cache_tag


@functools.cache
def _compiler() -> str:
    versions = numba.__version__, llvmlite.__version__, np.__version__
    settings = [getattr(config, name) for name in _SETTINGS]
    return digest(versions, settings)
