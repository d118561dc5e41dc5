"""Minari in a process of its own: after a failed write, HDF5 crashes the one that it is in."""

import contextlib
import os
import re
import signal
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import EnvSpec

from igroteka.support.mistakes import BadValue
from igroteka_agents.interrupts import ENDINGS
from igroteka_agents.workers import Helper

ROOT_VARIABLE = "MINARI_DATASETS_PATH"  # Minari takes its folder from the environment alone
_USUAL_ROOT = "~/.minari/datasets"
_DATA = "data"  # Minari takes any folder with a child of this name for a dataset

Episode = dict[str, Any]  # the arguments of an `EpisodeBuffer`


def check_id(name: str) -> None:
    """Minari must read it, and find the dataset by it again."""
    from minari.dataset.minari_dataset import gen_dataset_id, parse_dataset_id

    try:
        sound = gen_dataset_id(*parse_dataset_id(name)) == name == Path(name).as_posix()
    except (ValueError, TypeError):  # the second, if it has no version
        sound = False
    if not sound:
        raise BadValue(
            f"Minari takes an id like group/name-v0, with a group of two or more letters, "
            f"not {name!r}"
        )
    if _DATA in name.lower().split("/"):
        raise BadValue(
            f"{name} has a part {_DATA!r}, which would break Minari's list of datasets: "
            "choose another --id"
        )


def check_place(root: Path, name: str) -> None:
    """Minari must still list this dataset, and all others."""
    if (root / name).exists():
        raise BadValue(f"{root / name} exists: choose another --id or --out")
    for folder in (root / group for group in Path(name).parents):
        if folder.is_file():
            raise BadValue(f"{folder} is a file, not a folder: choose another --id or --out")
        if (folder / _DATA).exists():
            raise BadValue(
                f"{folder} holds {_DATA!r}, so Minari takes it for a dataset and would find "
                "none inside it: choose another --id or --out"
            )
    usual = Path(os.environ.get(ROOT_VARIABLE) or _USUAL_ROOT).expanduser().resolve()
    if usual in root.resolve().parents:
        raise BadValue(
            f"{root} is inside Minari's folder {usual}, where a dataset's place must be its id: "
            "leave --out out, and name the group in --id"
        )


@contextlib.contextmanager
def dataset_writer(
    root: Path,
    name: str,
    spec: EnvSpec,
    shown: Path,
    facts: dict[str, Any],
    scores: dict[str, float],
) -> Iterator[Callable[[list[Episode]], None]]:
    """Creates a dataset under `root`, and gives the function that adds to it."""
    with Helper(_settle, root) as writer:

        def call(work: Callable[..., None], *arguments: Any) -> None:
            try:
                writer.submit(work, name, *arguments).result()
            except (BrokenProcessPool, OSError, RuntimeError) as error:
                told = re.search(r"errno = (\d+)", str(error))
                number = int(told[1]) if told else getattr(error, "errno", None)
                cause = os.strerror(number) if number else "the disk is full, or a file too large"
                if work is _create and isinstance(error, BrokenProcessPool):
                    cause += ", or a script lacks `if __name__ == '__main__':`"
                raise OSError(f"cannot write {shown}: {cause}") from error

        call(_create, spec, facts, scores)
        yield lambda episodes: call(_add, episodes)


def _settle(root: Path) -> None:
    """The parent says what went wrong, and when to stop."""
    os.environ[ROOT_VARIABLE] = str(root)
    for number in ENDINGS:
        signal.signal(number, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _create(name: str, spec: EnvSpec, facts: dict[str, Any], scores: dict[str, float]) -> None:
    import minari

    # JPEG would be lossy.
    dataset = minari.create_dataset_from_buffers(
        name, [], env=spec, data_format="hdf5", jpeg_encoding=False, **facts
    )
    dataset.storage.update_metadata(scores)


def _add(name: str, episodes: list[Episode]) -> None:
    import minari

    buffers = [minari.data_collector.EpisodeBuffer(**episode) for episode in episodes]
    minari.load_dataset(name).update_dataset_from_buffer(buffers)
