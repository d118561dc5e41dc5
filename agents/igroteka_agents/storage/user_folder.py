"""A person's own files: the cache, and the scores and keys, which several windows may share."""

import os
import warnings
from pathlib import Path

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka_agents.envs import Kept, Memory
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.writing import write_json

FOLDER_VARIABLE = "IGROTEKA_USER_FOLDER"
SCORES_FORMAT = Format("scores")

_LOCK_SECONDS = 3


def scores_file() -> Path:
    usual = require("platformdirs", "render").user_data_dir("igroteka", appauthor=False)
    return Path(os.path.expanduser(os.environ.get(FOLDER_VARIABLE) or usual), "scores.json")


def cache_folder() -> Path:
    """It holds nothing that cannot be made again."""
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(os.path.expanduser(chosen), "cache")
    return Path(require("platformdirs", "train").user_cache_dir("igroteka", appauthor=False))


class SavedMemory(Memory):
    """A file that cannot be read or written is left alone, with a warning, and play goes on."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._filelock = require("filelock", "render")
        self.save()

    def save(self) -> None:
        """Add this window's changes to what the file holds by now."""
        try:
            self.kept = self._write() if self.unsaved else self._read()
        except BadValue as error:
            self._complain(f"{error}. It is left as it is: mend it, or remove it to start anew")
        except self._filelock.Timeout:
            self._complain(f"another window does not let go of {self._path}")
        except OSError as error:
            where = f"cannot use {self._path}: {error.strerror}" if error.strerror else str(error)
            self._complain(f"{where}; {FOLDER_VARIABLE} may name another folder")
        else:
            self.trouble = ""
            super().save()

    def _read(self) -> Kept:
        if not self._path.exists():
            return Kept()
        return SCORES_FORMAT.parse(Kept, read_text(self._path), self._path)

    def _write(self) -> Kept:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._filelock.FileLock(self._path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            kept = self._read()
            for change in self.unsaved:
                change(kept)
            write_json(self._path, SCORES_FORMAT.stamp(kept))
        return kept

    def _complain(self, cause: str) -> None:
        if cause != self.trouble:
            warnings.warn(f"scores and keys are not being saved: {cause}", stacklevel=3)
        self.trouble = cause
