"""Keeping a model on disk while it learns, so that a kill loses little."""

import contextlib
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from igroteka_agents.files import atomic_write

KEPT = 2

_REBUILT_ON_LOADING = ("_last_obs", "_last_original_obs", "replay_buffer_class")


def save_model(model: BaseAlgorithm, path: Path) -> None:
    with atomic_write(path) as file:
        stream: Any = file
        model.save(stream, exclude=_REBUILT_ON_LOADING)


class Checkpoints:
    """The newest few models of a run, named by their step counts."""

    def __init__(self, run: Path) -> None:
        self._folder = run / "checkpoints"

    def save(self, model: BaseAlgorithm) -> None:
        self._folder.mkdir(exist_ok=True)
        save_model(model, self._folder / f"{model.num_timesteps}.zip")
        for old in self._files()[:-KEPT]:
            old.unlink()

    def latest(self) -> Path | None:
        return next(reversed(self._files()), None)

    def _files(self) -> list[Path]:
        files = [file for file in self._folder.glob("*.zip") if file.stem.isdecimal()]
        return sorted(files, key=lambda file: int(file.stem))


def tensorboard_log(folder: Path) -> Logger:
    return Logger(str(folder), [TensorBoardOutputFormat(str(folder))])


def learn(
    model: BaseAlgorithm,
    steps: int,
    callback: BaseCallback,
    save: Callable[[], None],
    save_seconds: float,
    log_folder: Path,
) -> None:
    """Train until `steps` in all. `save` is called now and then, at the end, and on Ctrl-C."""
    saver = _Saver(save, save_seconds)
    logger = tensorboard_log(log_folder)
    model.set_logger(logger)
    with contextlib.closing(logger), _first_interrupt_calls(saver.stop):
        try:
            model.learn(steps - model.num_timesteps, [callback, saver], reset_num_timesteps=False)
        except (ValueError, RuntimeError) as error:
            if re.search(r"\bnan\b", str(error)):  # torch's complaint prints a whole tensor
                raise ValueError("training has diverged: lower the learning rate") from error
            raise


class _Saver(BaseCallback):
    """Saves only between updates, when the weights and the optimiser agree."""

    def __init__(self, save: Callable[[], None], seconds: float) -> None:
        super().__init__()
        self._save = save
        self._seconds = seconds
        self._saved_at = time.monotonic()
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        if self._stopping or time.monotonic() - self._saved_at >= self._seconds:
            self._save_or_stop()

    def _on_training_end(self) -> None:
        self._save_or_stop()

    def _save_or_stop(self) -> None:
        self._save()
        self._saved_at = time.monotonic()
        if self._stopping:
            raise KeyboardInterrupt


@contextlib.contextmanager
def _first_interrupt_calls(handler: Callable[[], None]) -> Iterator[None]:
    """A second Ctrl-C acts as usual."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return

    def on_interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        handler()

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
