"""Random play and the expert, which every run is measured beside, play their episodes only once.

They are kept in the user's cache, and those of the slow experts ship. Only a built-in task's are,
as a fingerprint does not see all that a user's own code may read.
"""

import contextlib
import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from igroteka_agents.envs import TASKS, Games, Options
from igroteka_agents.evaluation.episodes import Episode, Episodes, evaluation_envs
from igroteka_agents.evaluation.scoring import DEFAULT_LANES, document, evaluate
from igroteka_agents.fingerprints import released
from igroteka_agents.fingerprints.code import digest
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.storage.user_folder import cache_folder
from igroteka_agents.storage.writing import atomic_write

SHIPPED = Path(__file__).with_name("data")
REPLAYED = 4  # of the episodes that ship, the shortest: they must come out the same here


def reference(
    task: str, player: str, seeds: range, options: Options, progress: bool = False
) -> dict[str, Any]:
    """What `evaluate` returns."""

    def played() -> dict[str, Any]:
        return evaluate(task, player, len(seeds), seeds.start, progress=progress, **options)

    with contextlib.closing(evaluation_envs(task, min(len(seeds), DEFAULT_LANES), options)) as envs:
        if envs.task.name not in TASKS:
            return played()
        name = file_name(envs, player, seeds.start)
        code = digest(Fingerprint.of(envs).model_dump(), released.package_digest())
        kept = cache_folder() / "references" / f"{code}-{name}"
        if not (episodes := _read(kept, len(seeds))):
            episodes = _shipped(envs, player, name, len(seeds)) or played()["per_episode"]
            with contextlib.suppress(OSError):  # a full disk fails only the keeping
                write(kept, episodes)
        return document(task, player, envs, episodes)


def file_name(envs: Games, player: str, seed: int) -> str:
    return f"{envs.task.name}-{player}-{digest(sorted(envs.options.items()), seed)}.json.gz"


def write(file: Path, episodes: Sequence[Episode]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(file) as out:
        out.write(gzip.compress(json.dumps(episodes).encode(), mtime=0))


def replays(envs: Games, player: str, episodes: Sequence[Episode]) -> bool:
    shortest = {x["seed"]: x for x in sorted(episodes, key=lambda x: x["length"])[:REPLAYED]}
    again = Episodes(envs, load_policy(player, envs), list(shortest))
    return all(episode == shortest[episode["seed"]] for episode in again)


def _shipped(envs: Games, player: str, name: str, count: int) -> list[Episode]:
    episodes, task = _read(SHIPPED / name, count), envs.task.name
    if episodes and not released.changes(task, released.untouched((task,))[task]):
        return episodes * replays(envs, player, episodes)
    return []


def _read(file: Path, count: int) -> list[Episode]:
    """The first so many, or none. gzip has a checksum."""
    try:
        episodes: list[Episode] = json.loads(gzip.decompress(file.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        return []
    return episodes[:count] if len(episodes) >= count else []
