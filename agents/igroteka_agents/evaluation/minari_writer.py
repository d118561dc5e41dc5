"""Minari in a process of its own: after a failed write, HDF5 crashes the one that it is in."""

import contextlib
import multiprocessing
import os
import re
import signal
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import EnvSpec

from igroteka_agents.interrupts import ENDINGS
from igroteka_agents.workers import follow_parent

ROOT_VARIABLE = "MINARI_DATASETS_PATH"  # Minari takes its folder from the environment alone

Episode = dict[str, Any]  # the arguments of an `EpisodeBuffer`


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
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle, (root,)) as writer:

        def call(work: Callable[..., None], *arguments: Any) -> None:
            try:
                writer.submit(work, name, *arguments).result()
            except (BrokenProcessPool, OSError, RuntimeError) as error:
                told = re.search(r"errno = (\d+)", str(error))
                number = int(told[1]) if told else getattr(error, "errno", None)
                cause = os.strerror(number) if number else "the disk is full, or a file too large"
                raise OSError(f"cannot write {shown}: {cause}") from error

        call(_create, spec, facts, scores)
        yield lambda episodes: call(_add, episodes)


def _settle(root: Path) -> None:
    """The parent says what went wrong, and when to stop."""
    os.environ[ROOT_VARIABLE] = str(root)
    for number in ENDINGS:
        signal.signal(number, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    follow_parent()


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
