"""Run folders: choosing one, and keeping other trainers out of it."""

import contextlib
import itertools
import os
import platform
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE
from igroteka_agents.storage.writing import PARTIAL, numbered

RUNS = Path("runs")
RECORD = "run.json"  # written first, so it marks a folder as a run's
REPORT = "evaluation.json"  # written after all but the pictures, so it marks a run as finished
LOGS = "tensorboard"
CURVE, GIF = "curve.png", "play.gif"

_LOCK = ".lock"
_LIBRARIES = (
    "numpy",
    "numba",
    "gymnasium",
    "torch",
    "onnxruntime",
    "stable-baselines3",
    "sb3-contrib",
)


def fresh_folder(name: str) -> Path:
    """Create `runs/NAME`, or the number after the newest. Two callers never get the same."""
    RUNS.mkdir(exist_ok=True)
    newest = max(_numbered_runs(name), default=0)
    for number, folder in enumerate(numbered(RUNS / name), start=1):
        if number > newest:
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def numbered_folders(name: str) -> list[Path]:
    """Those that `fresh_folder` made, from the newest."""
    return [folder for _, folder in sorted(_numbered_runs(name).items(), reverse=True)]


def check_free(folder: Path, resume: bool) -> None:
    """Refuse a folder that holds anything but the run to be resumed."""
    if (folder / RECORD).exists():
        if not resume:
            raise BadValue(f"{folder} already holds a run: add --resume, or choose another --out")
    elif folder.is_dir():
        if any(file.name != _LOCK and not file.match(PARTIAL) for file in folder.iterdir()):
            raise BadValue(f"{folder} is neither empty nor a run folder: choose another --out")
    elif os.path.lexists(folder):
        raise BadValue(f"{folder} is not a folder: choose another --out")


@contextlib.contextmanager
def claim(folder: Path, resume: bool) -> Iterator[None]:
    """Hold `folder` against other trainers. The system frees the lock of a killed process."""
    filelock = require("filelock", "train")
    check_free(folder, resume)
    lock = filelock.FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BadValue(f"{folder} is in use by another trainer") from None
    except OSError as error:
        raise OSError(f"cannot write {folder}: {error.strerror}") from None
    try:
        check_free(folder, resume)  # another trainer may have come and gone since the first look
        for leftover in folder.rglob(PARTIAL):
            leftover.unlink()
        yield
    finally:
        lock.release()


def versions() -> dict[str, str]:
    """Of the libraries that are installed."""
    found = (
        x for name in _LIBRARIES for x in itertools.islice(metadata.distributions(name=name), 1)
    )
    libraries = {each.name.lower().replace("_", "-"): each.version for each in found}
    return {"igroteka": RELEASE, "python": platform.python_version(), **libraries}


def _numbered_runs(name: str) -> dict[int, Path]:
    pattern = re.compile(re.escape(name) + r"(?:-(\d+))?")
    matches = {folder: pattern.fullmatch(folder.name) for folder in RUNS.glob("*")}
    return {int(match[1] or 1): folder for folder, match in matches.items() if match}
