"""Whether a task is still the game that the benchmark's scales and the shipped figures are of."""

import functools
import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from igroteka_agents.envs import game_folder, make_envs
from igroteka_agents.fingerprints.code import digest
from igroteka_agents.fingerprints.fingerprint import Fingerprint

CHANGED, EDITED = "a changed rule", "edited files of the game"

# The digests of the games' files as they ship. A test says when one is out of date.
SOURCES = {
    "tetris": "7e0839cb8d28",
    "kombat": "95a40f6b2fe4",
    "monster_land": "4636ba1259ca",
    "bullet_hell": "54a3b408e0d9",
    "fleet_battle": "8653109e70a1",
}


def fingerprint_of(task: str) -> Fingerprint:
    return Fingerprint.of(make_envs(task, 1, {}))


def changes(task: str, untouched: Fingerprint) -> list[str]:
    changed = bool(fingerprint_of(task).differences(untouched))
    return [CHANGED] * changed + [EDITED] * (source_digest(task) != SOURCES[game_folder(task).name])


@functools.cache
def source_digest(task: str) -> str:
    """Of the game's code and data, but not of how it is drawn for people, or of its reflex."""
    folder = game_folder(task)
    return digest(
        [each for each in _sources(folder) if not each[0].startswith(("render", "reflex"))]
    )


@functools.cache
def package_digest() -> str:
    """Of all games and of their engine."""
    return digest(*_sources(game_folder("tetris").parent))


@functools.cache
def untouched(tasks: tuple[str, ...]) -> dict[str, Fingerprint]:
    """As a new process has them. In this one, a table may have been patched before it was read."""
    paths = [path for path in sys.path if path]
    code = f"import sys; sys.path[:] = {paths!r}; from {__name__} import _tell; _tell({tasks!r})"
    told = subprocess.run([sys.executable, "-P", "-c", code], stdout=subprocess.PIPE, check=True)
    found = json.loads(told.stdout.splitlines()[-1])
    return {task: Fingerprint(**fields) for task, fields in found.items()}


def _sources(folder: Path) -> Iterable[tuple[str, list[bytes]]]:
    found = (file for suffix in ("py", "toml", "dat") for file in folder.rglob(f"[!.]*.{suffix}"))
    names = sorted(file.relative_to(folder).as_posix() for file in found)
    return ((name, (folder / name).read_bytes().splitlines()) for name in names)


def _tell(tasks: tuple[str, ...]) -> None:
    print(json.dumps({task: fingerprint_of(task).model_dump() for task in tasks}))
