"""A run's log for TensorBoard."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from igroteka_agents.storage.writing import naming


@contextlib.contextmanager
def opened_log(folder: Path, first: int) -> Iterator[Callable[[Mapping[str, float], int], None]]:
    """TensorBoard's own writer has a thread, which a full disk kills with a traceback.

    It hides what an earlier try has logged after the `first` steps, from which this one goes on.
    """
    folder.mkdir(exist_ok=True)
    path = folder / f"events.out.tfevents.{time.time():.6f}"
    with path.open("xb", buffering=0) as file:
        records = RecordWriter(file)

        def write(**fields: Any) -> None:
            with naming(path):
                records.write(Event(wall_time=time.time(), **fields).SerializeToString())

        def log(figures: Mapping[str, float], steps: int) -> None:
            values = [Summary.Value(tag=name, simple_value=x) for name, x in figures.items()]
            write(step=steps, summary=Summary(value=values))

        write(file_version="brain.Event:2")
        for _ in range(2):  # one of its readers takes the first that it meets for no restart
            write(step=first + 1, session_log=SessionLog(status=SessionLog.START))
        yield log
