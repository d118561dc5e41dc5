"""Whether a task is still the game that the benchmark's scales were made for."""

import functools
import json
import subprocess
import sys

from igroteka_agents.benchmarking.protocol import SOURCES
from igroteka_agents.envs import aids, game_folder, make_envs
from igroteka_agents.fingerprints.code import digest
from igroteka_agents.fingerprints.fingerprint import Fingerprint

CHANGED, EDITED = "a changed rule", "edited files of the game"


def fingerprint_of(task: str) -> Fingerprint:
    return Fingerprint.of(make_envs(task, 1, {}))


def note_changes(task: str, untouched: Fingerprint) -> None:
    if fingerprint_of(task).differences(untouched):
        aids.note(CHANGED)
    if source_digest(task) != SOURCES[game_folder(task).name]:
        aids.note(EDITED)


@functools.cache
def source_digest(task: str) -> str:
    """Of the game's code and data, but not of how it is drawn for people."""
    folder = game_folder(task)
    found = (file for suffix in ("py", "toml", "dat") for file in folder.rglob(f"[!.]*.{suffix}"))
    names = sorted(file.relative_to(folder).as_posix() for file in found)
    own = (name for name in names if not name.startswith("render"))
    return digest([(name, (folder / name).read_bytes().splitlines()) for name in own])


@functools.cache
def untouched(tasks: tuple[str, ...]) -> dict[str, Fingerprint]:
    """As a new process has them. In this one, a table may have been patched before it was read."""
    paths = [path for path in sys.path if path]
    code = f"import sys; sys.path[:] = {paths!r}; from {__name__} import _tell; _tell({tasks!r})"
    told = subprocess.run([sys.executable, "-P", "-c", code], stdout=subprocess.PIPE, check=True)
    found = json.loads(told.stdout.splitlines()[-1])
    return {task: Fingerprint(**fields) for task, fields in found.items()}


def _tell(tasks: tuple[str, ...]) -> None:
    print(json.dumps({task: fingerprint_of(task).model_dump() for task in tasks}))
