"""Where a run keeps its learner, so that a kill loses little."""

import contextlib
from pathlib import Path

from igroteka_agents.envs import BadValue
from igroteka_agents.learners.interface import Learner, Notes

KEPT = 2

_NAMES = {"FastPPO": "checkpoints/{}.npz", "FVI": "checkpoints/{}.npz", "CEM": "search.npz"}
_SB3_NAME = "checkpoints/{}.zip"


class Checkpoints:
    """The newest few, named by their step counts. A search has only one."""

    def __init__(self, run: Path, algorithm: str) -> None:
        self._run = run
        self._name = _NAMES.get(algorithm, _SB3_NAME)

    def save(self, learner: Learner, notes: Notes) -> None:
        path = self._run / self._name.format(learner.steps)
        path.parent.mkdir(exist_ok=True)
        learner.save(path, notes)
        for old in self._files()[:-KEPT]:
            with contextlib.suppress(PermissionError):  # on Windows, while it is being read
                old.unlink()

    def restore(self, learner: Learner) -> Notes | None:
        """Load the newest, if there is one."""
        if not (files := self._files()):
            return None
        try:
            return learner.load(files[-1])
        except BadValue as error:
            raise BadValue(f"{error}; delete it to go on from an earlier point") from error

    def exist(self) -> bool:
        return bool(self._files())

    def _files(self) -> list[Path]:
        found = self._run.glob(self._name.format("*"))
        files = [file for file in found if file.stem.isdecimal() or file.name == self._name]
        return sorted(files, key=lambda file: (len(file.stem), file.stem))
