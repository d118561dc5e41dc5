"""Igroteka beside its peers, in turn and on one core.

Each peer is installed from PyPI into an environment of its own, in `.peers`.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from igroteka_agents.envs import make_envs
from igroteka_agents.speed.measures import yardstick
from igroteka_agents.speed.timing import rate
from published import ROOT
from published.works import one_core, settled_work

FOLDER, WORKER = ROOT / ".peers", Path(__file__).with_name("peer_worker.py")
ROUNDS, SECONDS = 3, 1.0
ENVPOOL_PYTHON = sys.executable if sys.version_info >= (3, 12) else "python3.12"  # it needs that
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


def install(package: str) -> str:
    """Returns the version."""
    own, python = _python_of(package), ENVPOOL_PYTHON if package == "envpool" else sys.executable
    if not own.exists():
        run(python, "-m", "venv", FOLDER / package)
    if package == PUFFERLIB:
        return build_pufferlib(own, FOLDER / package)
    run(own, "-m", "pip", "install", "--quiet", package, "gymnasium")
    return run(own, "-c", f"import importlib.metadata as m; print(m.version({package!r}))").strip()


def _python_of(package: str) -> Path:
    return FOLDER / package / "bin" / "python"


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


def measure(match: Match, notes: dict[str, str]) -> Any:
    envs: Any = make_envs(match.task, 1, match.options)
    works = {"Y": yardstick(), "Igroteka": settled_work(match.task, match.lanes, match.options)}
    speeds: dict[str, list[float]] = {name: [] for name in (*works, *match.peers)}
    sizes = {"Igroteka": envs.single_observation_space.sample().nbytes}
    for _ in range(ROUNDS):
        for name, work in works.items():
            rate(work, SECONDS / 4)
            speeds[name].append(rate(work, SECONDS))
        for name, package in match.peers.items():
            try:
                if not notes[name].startswith("did not"):
                    printed = run(_python_of(package), WORKER, name, SECONDS, cwd=FOLDER)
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


def time_matches() -> list[Any]:
    notes = {}
    for name, package in (pair for match in MATCHES for pair in match.peers.items()):
        try:
            notes[name] = install(package)
        except RuntimeError as error:
            notes[name] = f"did not install: {error}"
    with one_core():
        return [measure(match, notes) for match in MATCHES]
