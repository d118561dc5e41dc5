"""A sweep's folder: choosing one, keeping other sweeps out of it, and naming those inside."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka_agents.runs.folder import fresh_folder, numbered_folders
from igroteka_agents.sweeps.results import earlier_rows

NAME = "sweep"
_LOCK = ".sweep.lock"
# A path on Windows has 260 characters. Two such names and a run's own files leave 80 for the sweep.
LONGEST_NAME = 48

Check = Callable[[Path], bool]  # raises if a folder does not suit; tells if it has begun this work


def inside(out: Path, *names: str) -> Path:
    """A long name is cut, and ends in its digest. Older sweeps have it whole, and keep it."""
    for name in names:
        if len(name) > LONGEST_NAME and not os.path.isdir(out / name):
            ending = f"~{hashlib.sha256(name.encode()).hexdigest()[:10]}"
            name = name[: LONGEST_NAME - len(ending)] + ending
        out /= name
    return out


@contextlib.contextmanager
def claimed(out: Path | None, check: Check) -> Iterator[Path]:
    """With no `out`: a folder in `runs/` that has begun this work, else one that suits it."""
    with contextlib.ExitStack() as stack:
        if out is not None:
            yield stack.enter_context(_held(out, check))
            return
        for folder in _candidates(check):
            with contextlib.suppress(BadValue):
                stack.enter_context(_held(folder, check))
                break
        yield folder


def _candidates(check: Check) -> Iterator[Path]:
    begun = {}
    for folder in filter(Path.is_dir, numbered_folders(NAME)):
        with contextlib.suppress(BadValue):
            begun[folder] = check(folder)
    yield from sorted(begun, key=lambda folder: not begun[folder])
    while True:
        yield fresh_folder(NAME)


@contextlib.contextmanager
def _held(folder: Path, check: Check) -> Iterator[Path]:
    """The system frees the lock of a killed process."""
    filelock = require("filelock", "train")
    earlier_rows(folder)  # a folder that is another's is refused before anything is put into it
    lock = filelock.FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BadValue(f"{folder} is in use by another sweep: choose another --out") from None
    except OSError as error:
        raise OSError(f"cannot write {folder}: {error.strerror}") from None
    try:
        check(folder)
        yield folder
    finally:
        lock.release()
