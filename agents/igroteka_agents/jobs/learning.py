"""`train` and `selfplay`"""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from igroteka.support.extras import require
from igroteka.support.mistakes import BadType, BadValue
from igroteka.support.values import plain
from igroteka_agents.envs import Options
from igroteka_agents.jobs.launching import dismiss, followed, launched_for
from igroteka_agents.jobs.results import Finished, Selfplayed, Trained
from igroteka_agents.league.config import LEAGUE
from igroteka_agents.names import load, require_learning
from igroteka_agents.printable import printable
from igroteka_agents.runs.callbacks import Callback
from igroteka_agents.runs.plan import Plan, plan_training
from igroteka_agents.storage.writing import Place, path_of

if TYPE_CHECKING:
    from igroteka_agents.runs.run import Run

F = TypeVar("F", bound=Finished)

_LIBRARIES = {"train": ("tensorboard", "matplotlib"), "render": ("av", "PIL")}


class Stopped(KeyboardInterrupt):
    """Ctrl-C, in a run that can go on."""

    def __init__(self, folder: Path, foreign: dict[str, str]) -> None:
        super().__init__(f"to go on, call it again with out={str(folder)!r} and resume=True")
        self.folder, self.foreign = folder, foreign


def train(
    task: str,
    steps: int | None = None,
    seed: int | None = None,
    out: Place | None = None,
    *,
    start: Place | None = None,
    config: Place | None = None,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int | None = None,
    torch_threads: int | None = None,
    device: str | None = None,
    callback: Callback | None = None,
    pictures: bool = True,
    progress: bool = True,
    options: Options | None = None,
    **more_options: Any,
) -> Trained:
    """Train an agent, and evaluate it beside random play and the expert.

    `start` is a policy file, a run or "pretrained" to begin from.
    `workers` are the processes that share the run; by default as many as it can use.
    `changes` are values for the config, by dotted key. `callback` is called after each update,
    and ends training by returning `False`. Other keywords are options of the environment.
    """
    flags = {"steps": steps, "seed": seed, "start": start}
    flags |= {"workers": workers, "torch_threads": torch_threads, "device": device}
    asked = _asked(config, out, resume, {**(options or {}), **more_options}, changes, flags)
    return _carry_out(
        Trained, plan_training, "runs.training:Training", task, asked, callback, pictures, progress
    )


def selfplay(
    task: str,
    steps: int | None = None,
    seed: int | None = None,
    out: Place | None = None,
    *,
    minutes: float | None = None,
    start: Place | None = None,
    config: Place | None = None,
    changes: Mapping[str, Any] | None = None,
    resume: bool = False,
    workers: int | None = None,
    torch_threads: int | None = None,
    device: str | None = None,
    callback: Callback | None = None,
    pictures: bool = True,
    progress: bool = True,
    options: Options | None = None,
    **more_options: Any,
) -> Selfplayed:
    """Train a player of a game for two against itself and its past selves. See `train`."""
    flags = {"steps": steps, "minutes": minutes, "seed": seed, "start": start}
    flags |= {"workers": workers, "torch_threads": torch_threads, "device": device}
    asked = _asked(config, out, resume, {**(options or {}), **more_options}, changes, flags)
    return _carry_out(
        Selfplayed, LEAGUE.plan, "league.selfplay:League", task, asked, callback, pictures, progress
    )


def require_training() -> None:
    require_learning()
    for extra, modules in _LIBRARIES.items():
        for module in modules:
            require(module, extra)


def _asked(
    config: Place | None,
    out: Place | None,
    resume: bool,
    options: Options,
    changes: Mapping[str, Any] | None,
    flags: Mapping[str, Any],
) -> dict[str, Any]:
    """The arguments of a plan."""
    if not (isinstance(changes := changes or {}, Mapping) and all(type(x) is str for x in changes)):
        raise BadType(f"changes must be like {{'algorithm.gamma': 0.9}}, not {changes!r}")
    if "num_envs" in options:
        raise BadValue("the lanes are a key of the config: use --set or changes, and not an option")
    file, folder = (None if place is None else path_of(place) for place in (config, out))
    if isinstance(start := flags["start"], os.PathLike):
        flags = {**flags, "start": os.fspath(start)}
    given = plain({"options": options, "changes": changes, **flags})
    return {"config_file": file, "out": folder, "resume": resume, **given}


def _carry_out(
    kind: type[F],
    make_plan: Callable[..., Plan[Any]],
    run_class: str,
    task: str,
    asked: dict[str, Any],
    callback: Callback | None,
    pictures: bool,
    progress: bool,
) -> F:
    if not (callback is None or callable(callback)):
        raise BadType(f"callback must be a function that takes an update, not {callback!r}")
    team = launched_for(task, asked)
    if team and team.rank:
        return kind(*followed(team), [], None)
    plan = make_plan(task, **asked)
    require_training()
    run: Run[Any] = load(run_class)(plan, progress, team)
    if asked["resume"] and not plan.resume and progress:
        begins = f"There is nothing to resume in {run.folder}, so the run begins."
        print(printable(begins), file=sys.stderr)
    with _resumable(run):
        report = run.complete(callback)
    if callback and progress and not run.covers(report):
        print(f"The callback has ended training after {report['steps']:,} steps.", file=sys.stderr)
    evaluation = {key: value for key, value in report.items() if key != "folder"}
    if team:
        dismiss(team, run.folder, evaluation)
    draw = _resumable(run)(functools.partial(run.illustrate, report))
    result = kind(run.folder, evaluation, list(run.pictures()), draw)
    if pictures:
        result.draw()
    return result


@contextlib.contextmanager
def _resumable(run: "Run[Any]") -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped(run.folder, run.config.algorithm.foreign) from None
