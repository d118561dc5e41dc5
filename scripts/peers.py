"""Time Igroteka beside its peers, in turn and on one core: `python scripts/peers.py --help`.

Each peer is installed from PyPI into an environment of its own.
"""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click
from matplotlib.figure import Figure

from igroteka_agents.envs import make_envs
from igroteka_agents.speed.measures import yardstick
from igroteka_agents.speed.timing import batched_work, rate

WORKER = Path(__file__).with_name("peer_worker.py")


class Match(NamedTuple):
    label: str
    task: str
    lanes: int
    options: dict[str, Any]
    peers: dict[str, str]  # the package of each


MATCHES = (
    Match(
        "Tetris, board",
        "tetris",
        8192,
        {"obs_type": "board"},
        {"tetris-gymnasium, JAX": "tetris-gymnasium", "tetris-gymnasium": "tetris-gymnasium"},
    ),
    Match(
        "Monster Land",
        "monster-land",
        2048,
        {},
        {"EnvPool MiniGrid": "envpool", "Minigrid": "minigrid"},
    ),
    Match(
        "kombat, pixels",
        "kombat",
        64,
        {"obs_type": "pixels", "peek": False, "frame_skip": 1},
        {"ViZDoom": "vizdoom"},
    ),
    Match(
        "dodging, pixels",
        "bullet-hell-dodge",
        128,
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
    run(own, "-m", "pip", "install", "--quiet", package, "gymnasium")
    return run(own, "-c", f"import importlib.metadata as m; print(m.version({package!r}))").strip()


def measure(match: Match, folder: Path, notes: dict[str, str], rounds: int, seconds: float) -> Any:
    envs: Any = make_envs(match.task, match.lanes, match.options)
    works = {"Y": yardstick(), "Igroteka": batched_work(envs)}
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


def table(results: list[Any]) -> str:
    lines = [
        "| game | suite | observation, bytes | steps a second | in Y | ours is |",
        "|---" * 6 + "|",
    ]
    for result in results:
        speeds, label = result["speeds"], result["label"]
        for name, note in {"Igroteka": "", **result["notes"]}.items():
            cells = ["", "", "", ""]
            if name in speeds:
                ratio = f"{speeds['Igroteka'] / speeds[name]:,.0f}x" if note else ""
                speed = f"{float(f'{speeds[name]:.3g}'):,.0f}"
                cells = [
                    f"{result['bytes'][name]:,}",
                    speed,
                    f"{speeds[name] / speeds['Y']:.2g}",
                    ratio,
                ]
            lines.append(f"| {label} | {f'{name} {note}'.strip()} | {' | '.join(cells)} |")
            label = ""
    return "\n".join(lines)


def chart(results: list[Any], path: Path) -> None:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    bars = [
        (f"Igroteka: {result['label']}" if name == "Igroteka" else name, speed, name == "Igroteka")
        for result in results
        for name, speed in result["speeds"].items()
        if name != "Y"
    ]
    names, speeds, ours = zip(*bars, strict=True)
    drawn = axes.barh(
        names, speeds, color=["#d1495b" if own else "#8d99ae" for own in ours], log=True
    )
    axes.bar_label(drawn, [f"{float(f'{speed:.3g}'):,.0f}" for speed in speeds], padding=3)
    axes.set(xlabel="steps a second on one core", xlim=(1e3, 10 * max(speeds)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


@click.command(context_settings={"show_default": True})
@click.option("--folder", type=click.Path(path_type=Path), default=".peers", help="For the peers.")
@click.option("--envpool-python", default="python3.12", help="EnvPool needs 3.12 or newer.")
@click.option("--rounds", type=click.IntRange(1), default=5)
@click.option("--seconds", type=click.FloatRange(0.01), default=1.0, help="For each timing.")
@click.option("--chart", "picture", type=click.Path(path_type=Path), help="Write a .png too.")
def main(
    folder: Path, envpool_python: str, rounds: int, seconds: float, picture: Path | None
) -> None:
    """Print the median speeds, and their ratios."""
    folder, notes = folder.absolute(), {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, package in (pair for match in MATCHES for pair in match.peers.items()):
        try:
            notes[name] = install(
                package, folder, envpool_python if package == "envpool" else sys.executable
            )
        except RuntimeError as error:
            notes[name] = f"did not install: {error}"
    with contextlib.suppress(AttributeError):  # the peers' processes inherit it
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    results = [measure(match, folder, notes, rounds, seconds) for match in MATCHES]
    print(table(results))
    if picture:
        chart(results, picture)


if __name__ == "__main__":
    main()
