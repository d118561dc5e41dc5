"""Time Igroteka beside its peers, in turn and on one core: `python scripts/peers.py --help`.

Each peer is installed from PyPI into an environment of its own.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
from matplotlib.figure import Figure

from igroteka_agents.envs import make_envs
from igroteka_agents.speed.measures import yardstick
from igroteka_agents.speed.timing import rate
from published.tables import Rows, figure, markdown
from published.works import settled_work

WORKER = Path(__file__).with_name("peer_worker.py")
PUFFERLIB, PUFFERLIB_VERSION = "pufferlib", "3.0.0"
_HEADERS = "import numpy, sysconfig as s; print(numpy.get_include()); print(s.get_path('include'))"


class Match(NamedTuple):
    label: str
    task: str
    lanes: int
    options: dict[str, Any]
    peers: dict[str, str]  # the package of each


MATCHES = (
    Match("Tetris, vector", "tetris", 512, {}, {"PufferLib Tetris": PUFFERLIB}),
    Match(
        "Tetris, buffers reused", "tetris", 1024, {"copy": False}, {"PufferLib Tetris": PUFFERLIB}
    ),
    Match(
        "Tetris, board",
        "tetris",
        2048,
        {"obs_type": "board"},
        {"tetris-gymnasium, JAX": "tetris-gymnasium", "tetris-gymnasium": "tetris-gymnasium"},
    ),
    Match(
        "Monster Land",
        "monster-land",
        512,
        {},
        {"PufferLib maze": PUFFERLIB, "EnvPool MiniGrid": "envpool", "Minigrid": "minigrid"},
    ),
    Match(
        "kombat, pixels",
        "kombat",
        32,
        {"obs_type": "pixels", "peek": False, "frame_skip": 1},
        {"ViZDoom": "vizdoom"},
    ),
    Match(
        "dodging, pixels",
        "bullet-hell-dodge",
        32,
        {"obs_type": "pixels", "frame_skip": 1},
        {"ALE Phoenix": "ale-py", "EnvPool Phoenix": "envpool"},
    ),
)


def run(*command: object, cwd: Path | None = None) -> str:
    """What a command prints; a failure's `RuntimeError` has its last line."""
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    except OSError as error:
        raise RuntimeError(str(error)) from None
    if done.returncode:
        raise RuntimeError((done.stderr.strip() or "failed").splitlines()[-1])
    return done.stdout


def install(package: str, folder: Path, python: str) -> str:
    """Returns the version."""
    own = folder / package / "bin" / "python"
    if not own.exists():
        run(python, "-m", "venv", folder / package)
    if package == PUFFERLIB:
        return build_pufferlib(own, folder / package)
    run(own, "-m", "pip", "install", "--quiet", package, "gymnasium")
    return run(own, "-c", f"import importlib.metadata as m; print(m.version({package!r}))").strip()


def build_pufferlib(python: Path, folder: Path) -> str:
    """Two envs from its source package, whose own set-up would install torch and download more."""
    name = f"{PUFFERLIB}-{PUFFERLIB_VERSION}"
    if not (folder / name).exists():
        run(python, "-m", "pip", "install", "--quiet", "numpy<2", "unearth")
        wanted = f"{PUFFERLIB}=={PUFFERLIB_VERSION}"
        run(python, "-m", "unearth", "--no-binary", "--download", folder, wanted)
        shutil.unpack_archive(folder / f"{name}.tar.gz", folder, filter="data")
    raylib = folder / name / "raylib-5.5_linux_amd64"
    headers = run(python, "-c", _HEADERS).splitlines()
    for game in ("tetris", "grid"):
        (folder / game).mkdir(exist_ok=True)
        run(
            *("cc", "-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC", "-w"),
            *(f"-I{path}" for path in (*headers, raylib / "include")),
            folder / name / "pufferlib" / "ocean" / game / "binding.c",
            *(raylib / "lib" / "libraylib.a", "-lm", "-o", folder / game / "binding.so"),
        )
    return PUFFERLIB_VERSION


def measure(match: Match, folder: Path, notes: dict[str, str], rounds: int, seconds: float) -> Any:
    envs: Any = make_envs(match.task, 1, match.options)
    works = {"Y": yardstick(), "Igroteka": settled_work(match.task, match.lanes, match.options)}
    speeds: dict[str, list[float]] = {name: [] for name in (*works, *match.peers)}
    sizes = {"Igroteka": envs.single_observation_space.sample().nbytes}
    for _ in range(rounds):
        for name, work in works.items():
            rate(work, seconds / 4)
            speeds[name].append(rate(work, seconds))
        for name, package in match.peers.items():
            try:
                if not notes[name].startswith("did not"):
                    printed = run(
                        folder / package / "bin" / "python", WORKER, name, seconds, cwd=folder
                    )
                    result = json.loads(printed.splitlines()[-1])
                    speeds[name].append(result["speed"])
                    sizes[name] = result["bytes"]
            except RuntimeError as error:
                notes[name] = f"did not run: {error}"
    medians = {name: median(each) for name, each in speeds.items() if each}
    return {
        "label": match.label,
        "speeds": medians,
        "bytes": sizes,
        "notes": {name: notes[name] for name in match.peers},
    }


def table(results: list[Any]) -> Rows:
    yield "game", "suite", "observation, bytes", "steps a second", "in Y", "ours is"
    for result in results:
        speeds, label = result["speeds"], result["label"]
        for name, note in {"Igroteka": "", **result["notes"]}.items():
            cells = ["", "", "", ""]
            if name in speeds:
                ratio = f"{figure(speeds['Igroteka'] / speeds[name], 2)}x" if note else ""
                in_y = figure(speeds[name] / speeds["Y"], 2)
                cells = [f"{result['bytes'][name]:,}", figure(speeds[name]), in_y, ratio]
            yield label, f"{name} {note}".strip(), *cells
            label = ""


def chart(results: list[Any], path: Path) -> None:
    picture = Figure((7, 4.6), layout="constrained")
    axes = picture.subplots()
    bars = [
        (f"Igroteka: {result['label']}" if name == "Igroteka" else name, speed, name == "Igroteka")
        for result in results
        for name, speed in result["speeds"].items()
        if name != "Y"
    ]
    names, speeds, ours = zip(*bars, strict=True)
    colours = ["#d1495b" if own else "#8d99ae" for own in ours]
    drawn = axes.barh(range(len(bars)), speeds, tick_label=names, color=colours, log=True)
    axes.bar_label(drawn, list(map(figure, speeds)), padding=3)
    axes.set(xlabel="steps a second on one core", xlim=(1e3, 10 * max(speeds)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    picture.savefig(path, dpi=100)


def measure_all(folder: Path, envpool_python: str, rounds: int, seconds: float) -> list[Any]:
    folder, notes = folder.absolute(), {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, package in (pair for match in MATCHES for pair in match.peers.items()):
        try:
            notes[name] = install(
                package, folder, envpool_python if package == "envpool" else sys.executable
            )
        except RuntimeError as error:
            notes[name] = f"did not install: {error}"
    with one_core():
        return [measure(match, folder, notes, rounds, seconds) for match in MATCHES]


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """The peers' processes inherit it."""
    with contextlib.ExitStack() as stack:
        if hasattr(os, "sched_setaffinity"):
            stack.callback(os.sched_setaffinity, 0, cores := os.sched_getaffinity(0))
            os.sched_setaffinity(0, {min(cores)})
        yield


folder_flag = click.option(
    "--folder", type=click.Path(path_type=Path), default=".peers", help="For the peers."
)
python_flag = click.option(
    "--envpool-python", default="python3.12", help="EnvPool needs 3.12 or newer."
)


@click.command(context_settings={"show_default": True})
@folder_flag
@python_flag
@click.option("--rounds", type=click.IntRange(1), default=5)
@click.option("--seconds", type=click.FloatRange(0.01), default=1.0, help="For each timing.")
@click.option("--chart", "picture", type=click.Path(path_type=Path), help="Write a .png too.")
def main(
    folder: Path, envpool_python: str, rounds: int, seconds: float, picture: Path | None
) -> None:
    """Print the median speeds, and their ratios."""
    results = measure_all(folder, envpool_python, rounds, seconds)
    print(markdown(table(results)))
    if picture:
        chart(results, picture)


if __name__ == "__main__":
    main()
