"""The file of a benchmark's results, and the folder that keeps one for each finished run."""

import json
import math
from collections.abc import Callable, Sequence
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.fingerprints.fingerprint import Fingerprint, named
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.keeping import write_keeping_edits
from igroteka_agents.storage.writing import PARTIAL, atomic_write, write_json

BENCHMARK_FORMAT = Format("benchmark", (dict,))  # version 2 adds `fingerprint` and `curve`
RESULT = "benchmark.json"
REFERENCES = Path(str(resources.files("igroteka_results")), "benchmark")


class Entry(Document):
    task: str
    seed: NonNegativeInt
    steps: NonNegativeInt  # of training
    cpu_seconds: NonNegativeFloat
    episodes: PositiveInt
    mean: float  # of the task's figure
    sd: NonNegativeFloat
    scaled: float
    aids: list[str]  # what it used besides resets and steps
    # Steps, and the mean figure of the training episodes that ended since the point before.
    curve: list[Annotated[list[float], Field(min_length=2, max_length=2)]] = Field(default=[])

    @field_validator("task")
    @classmethod
    def _is_a_problem(cls, task: str) -> str:
        if task not in PROBLEMS:
            raise BadValue(f"the benchmark has no task {task!r}")
        return task


class Record(Document):
    entrant: str  # the learner or the policy
    budget: str | None  # none for a policy
    versions: dict[str, str]
    fingerprint: Fingerprint = Fingerprint()  # in the record of one run
    score: dict[str, Any] | None = None  # of these runs, for readers of the file
    runs: list[Entry] = Field(default=[])
    # Only a published result has these, so they are read and not written.
    machine: str = Field(default="unknown", exclude=True)
    commit: str = Field(default="unknown", exclude=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        """A result is believed only if its figures fit each other."""
        record, seen = BENCHMARK_FORMAT.parse(cls, read_text(path), path), set()
        for run in record.runs:
            place = f"{path}: was edited or is damaged, as {run.task} seed {run.seed}"
            if not math.isclose(run.scaled, PROBLEMS[run.task].scaled(run.mean), abs_tol=1e-6):
                raise BadValue(f"{place} has a `scaled` that does not follow from its `mean`")
            if (key := (run.task, record.budget and run.seed)) in seen:
                raise BadValue(f"{place} repeats another run")
            seen.add(key)
        return record

    def save(self, path: Path) -> None:
        write_json(path, BENCHMARK_FORMAT.stamp(self))

    @property
    def title(self) -> str:
        return self.entrant if self.budget is None else f"{self.entrant} at {self.budget}"


def references() -> dict[str, Record]:
    """The results that ship, by the names of their files."""
    return {file.stem: Record.load(file) for file in sorted(REFERENCES.glob("*.json"))}


class Folder:
    """`TASK/seed-N/` has a run's record, and its policy file if it has one.

    The record at the top gathers them. So two commands may share a folder.
    """

    def __init__(self, path: Path, blank: Record) -> None:
        self.path, self._blank = path, blank
        if (path / RESULT).exists():
            self._own(path / RESULT)
        elif not self.runs():
            if path.is_file() or any(not file.match(PARTIAL) for file in path.glob("*")):
                raise BadValue(f"{path} is neither empty nor a benchmark's folder: choose another")
            path.mkdir(parents=True, exist_ok=True)
            self.gather(blank)

    def runs(self) -> list[Entry]:
        found = {(run.task, run.seed): run for each in self._records() for run in each.runs}
        return sorted(found.values(), key=lambda run: (list(PROBLEMS).index(run.task), run.seed))

    def check_same_code(self, now: Callable[[str], Fingerprint], tasks: Sequence[str]) -> None:
        """`now` gives that of a run of one of the `tasks`. Those of others share its code."""
        for record in self._records():
            for run in record.runs:
                wanted = now(run.task) if run.task in tasks else now(tasks[0]).of_the_users_code
                found = record.fingerprint.differences(wanted)
                if not record.fingerprint.build:  # of release 0.1.0
                    found = wanted.edited_since((self.of(run.task, run.seed) / RESULT).stat())
                if found:
                    raise BadValue(
                        f"{self.path} holds runs from before a change of {named(found)}: "
                        "undo that, or choose another folder"
                    )

    def gather(self, record: Record) -> None:
        text = json.dumps(BENCHMARK_FORMAT.stamp(record), indent=2) + "\n"
        write_keeping_edits(self.path / RESULT, text.encode())

    def _records(self) -> list[Record]:
        return [self._own(file) for file in sorted(self.path.glob(f"*/seed-*/{RESULT}"))]

    def of(self, task: str, seed: int) -> Path:
        return self.path.absolute() / task / f"seed-{seed}"

    def keep(
        self,
        run: Entry,
        versions: dict[str, str],
        fingerprint: Fingerprint,
        files: dict[str, bytes],
    ) -> None:
        (place := self.of(run.task, run.seed)).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(place / name) as file:
                file.write(data)
        made = {"versions": versions, "fingerprint": fingerprint, "runs": [run]}
        self._blank.model_copy(update=made).save(place / RESULT)

    def _own(self, file: Path) -> Record:
        try:
            record = Record.load(file)
        except BadValue as error:
            raise BadValue(f"{error}; delete it to have it made again") from None
        if record.title != self._blank.title:
            raise BadValue(
                f"{self.path} holds the results of {record.title}, not of {self._blank.title}: "
                "choose another folder"
            )
        return record
