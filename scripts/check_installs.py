"""Try Igroteka as its users install it, from outside the checkout: all checks, or those named.

`make installs` runs them all, and CI runs `quick`. Environments are made in a temporary folder.
"""

import contextlib
import os
import re
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TORCH = "torch==2.13.0"
EXTRAS = ("render", "train", "data", "ray", "tune")
# Ray probes the addresses of cloud services, so it runs where there is nothing but loopback.
ISOLATED = (
    "unshare",
    "--map-root-user",
    "--net",
    *("--pid", "--mount-proc", "--kill-child"),  # no process of a cluster outlives the command
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
)

STEP_ALL = """
import importlib.util, sys
import agents, configs, envs, gymnasium, igroteka
assert all(module.MINE for module in (agents, configs, envs))
assert "site-packages" in igroteka.__file__
if "base" in sys.argv:
    assert not importlib.util.find_spec("torch") and not importlib.util.find_spec("pygame")
for entry in igroteka.registry.TASKS.values():
    env = gymnasium.make(entry.id)
    env.reset(seed=0)
    assert env.step(env.action_space.sample())[0] in env.observation_space
"""
STEP_ONE = """
import gymnasium, igroteka
envs = gymnasium.make_vec("igroteka/Tetris-v0", 8)
envs.reset(seed=0)
print(sum(envs.step(envs.expert_action())[0].sum() for _ in range(50)))
"""
SHOW_ALL = """
import gymnasium, igroteka
for entry in igroteka.registry.TASKS.values():
    env = gymnasium.make(entry.id, render_mode="human")
    env.reset(seed=0)
    env.step(env.action_space.sample())
    env.close()
"""
OWN_NETWORK = """
from torch import nn
class Net(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.block = nn.TransformerEncoderLayer(9, 3, 16, activation="gelu", batch_first=True)
        self.head = nn.Linear(spec.inputs, spec.outputs)
    def forward(self, observations):
        return self.head(self.block(observations.view(-1, 40, 9)).flatten(1))
"""
READ_VIDEOS = """
import av
from PIL import Image
assert Image.open("watch.gif").n_frames > 1
assert len(list(av.open("watch.mp4").decode(video=0))) > 1
"""
READ_DATASET = """
import minari, numpy as np
dataset = minari.load_dataset("mine/pixels-v0")
env = dataset.recover_environment()
assert np.array_equal(dataset[1].observations[0], env.reset(seed=1)[0])
"""
READ_BOARDS = """
from pathlib import Path
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
boards = [EventAccumulator(str(file)).Reload() for file in Path("runs").rglob("*tfevents*")]
assert boards and all(board.Tags()["scalars"] for board in boards)
"""
READ_TEXTS = """
from pathlib import Path
from igroteka.support.textfiles import read_text
for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp437"):
    Path("text").write_text("a \\u2588", encoding)
    assert read_text("text", "cp437") == "a \\u2588"
"""
ON_RAY = """
export PATH="$PWD/.venv/bin:$PATH"
ray start --head --node-ip-address=127.0.0.1 --port=6390 --num-cpus=1 --temp-dir="$0" \\
    --include-dashboard=false --object-store-memory=100000000 &&
igroteka tournament fleet-duel random random --matches 2 --ray 127.0.0.1:6390
"""


class Skipped(Exception):
    """This machine lacks what a check needs."""


class Project:
    """A user's project, with packages called as our folders are, and an environment."""

    def __init__(self, folder: Path, python: str = sys.executable) -> None:
        self.folder = folder
        self.python = folder / ".venv" / "bin" / "python"
        for package in ("envs", "agents", "configs"):
            (folder / package).mkdir(parents=True)
            (folder / package / "__init__.py").write_text("MINE = True\n")
        self.run(python, "-m", "venv", ".venv")

    def start(self, *command: object, **variables: str) -> "subprocess.Popen[str]":
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=kept | variables,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, *command: object, **variables: str) -> str:
        return finish(self.start(*command, **variables))

    def install(self, *requirements: object) -> None:
        self.run(self.python, "-m", "pip", "install", "--quiet", "--no-compile", *requirements)

    def igroteka(self, line: str, **variables: str) -> None:
        self.run(self.python.with_name("igroteka"), *line.split(), **variables)

    def use_base(self, compiled: bool = True) -> None:
        self.run(self.python, "-c", STEP_ALL, "base", NUMBA_DISABLE_JIT=str(int(not compiled)))
        self.igroteka("evaluate tetris-small --policy random --episodes 3")

    def use_extras(self) -> None:
        self.igroteka("watch tetris-small --steps 5 --out watch.gif")
        (self.folder / "short.toml").write_text(
            'steps = 64\nnum_envs = 4\n[algorithm]\nname = "PPO"\nn_steps = 16\n'
            "[evaluation]\nepisodes = 2\noptions = { step_limit = 20 }\n"
        )
        self.igroteka("train tetris-small --config short.toml")
        self.igroteka("train tetris-small --steps 1 --option step_limit=20")

    def train_own_network(self) -> None:
        """Leaves the run `own`, and not the network's code."""
        (self.folder / "attending.py").write_text(OWN_NETWORK)
        self.igroteka(
            "train tetris-small --steps 1 --option step_limit=20 --set num_envs=4 "
            "--set algorithm.network=attending:Net --out own"
        )
        (self.folder / "attending.py").unlink()

    def example(self, name: str, *before: str) -> None:
        self.run(
            *before, self.python, ROOT / "examples" / f"{name}.py", RAY_USAGE_STATS_ENABLED="0"
        )


def finish(process: "subprocess.Popen[str]") -> str:
    printed = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"{process.args!r} failed:\n{printed[-3000:]}")
    return printed


def build_wheel(folder: Path) -> Path:
    """From a copy, so that no stale build folder of the checkout gets into it."""
    source = folder / "source"
    for part in ("envs", "agents", "configs"):
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--wheel-dir", folder, source], check=True, capture_output=True)
    wheel = next(folder.glob("*.whl"))
    places = {"envs": "", "agents": "", "configs": "igroteka_configs"}
    wanted = {
        Path(place, file.relative_to(source / part)).as_posix()
        for part, place in places.items()
        for file in (source / part).rglob("*.*")
        if file.is_file() and ".egg-info" not in str(file)
    }
    if missing := wanted - set(zipfile.ZipFile(wheel).namelist()):
        raise RuntimeError(f"the wheel lacks {', '.join(sorted(missing))}")
    return wheel


def lowest_versions() -> dict[str, str]:
    """For each dependency of the base and the users' extras, a pin at its lower bound."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    pins = {}
    for line in project["dependencies"] + [line for extra in EXTRAS for line in extras[extra]]:
        if not (bound := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", line)):
            raise RuntimeError(f"{line} has no lower bound")
        pins[bound[1]] = f"{bound[1]}=={bound[2]}"
    return pins


def require_isolation() -> None:
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        raise Skipped("no network namespace can be made")


def quick(folder: Path, built: Path) -> None:
    """The wheel, with only Tetris compiled, and the extras borrowed from this environment."""
    project = Project(folder)
    project.install("--constraint", ROOT / "constraints.txt", built)
    project.use_base(compiled=False)
    site = next(folder.glob(".venv/lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    project.use_extras()
    project.train_own_network()
    (site / "borrowed.pth").unlink()
    project.igroteka("evaluate tetris-small --policy own --episodes 3")


def wheel(folder: Path, built: Path) -> None:
    """With the newest of all that it depends on, Gymnasium too."""
    project = Project(folder)
    project.install(built)
    project.use_base()
    project.install(f"{built}[render,train]", TORCH)
    project.use_extras()


def lowest(folder: Path, built: Path) -> None:
    """With the oldest of all that it names, but torch. What those need in turn is the newest."""
    project = Project(folder)
    pins = lowest_versions() | {"torch": TORCH}
    project.install("--only-binary=:all:", f"{built}[{','.join(EXTRAS)}]", *pins.values())
    use_everything(project)


def use_everything(project: Project) -> None:
    """Only Tetris and the battles are compiled."""
    plain = {"NUMBA_DISABLE_JIT": "1"}
    project.run(project.python, "-c", STEP_ALL, **plain)
    project.run(project.python, "-c", SHOW_ALL, SDL_VIDEODRIVER="dummy", **plain)
    project.run(project.python, ROOT / "examples" / "pettingzoo_loop.py", **plain)
    project.run(project.python, "-c", READ_TEXTS)
    project.use_extras()
    project.train_own_network()
    project.run(project.python, "-c", READ_BOARDS)
    project.igroteka("watch tetris-small --steps 5 --out watch.mp4")
    project.run(project.python, "-c", READ_VIDEOS)
    project.igroteka(
        "dataset kombat --policy random --episodes 2 --option obs_type=pixels "
        "--option step_limit=2 --id mine/pixels-v0 --out datasets",
        **plain,
    )
    project.run(project.python, "-c", READ_DATASET, MINARI_DATASETS_PATH="datasets", **plain)
    project.igroteka("watch tetris-small --steps 5 --out watch.html")
    project.igroteka(
        "sweep tetris-small --config short.toml --trials 2 --set algorithm.gamma=0.5..0.9"
    )
    project.igroteka("compare runs/sweep --out report.html")
    project.igroteka("battle skirmish --runs 10 --report")
    project.igroteka("tournament fleet-duel random random --matches 2 --out matrix.png", **plain)
    project.run(project.python, "-c", "import igroteka_agents.league.selfplay")
    require_isolation()
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:  # sockets need short paths
        project.run(
            *ISOLATED, "sh", "-c", ON_RAY, scratch, RAY_USAGE_STATS_ENABLED="0", **token, **plain
        )


def git(folder: Path, built: Path) -> None:
    """The last commit."""
    project = Project(folder)
    project.install(f"igroteka[render,train] @ git+file://localhost{ROOT}", TORCH)
    project.run(project.python, "-c", STEP_ALL, NUMBA_DISABLE_JIT="1")
    project.use_extras()


def _other_python(version: str) -> Callable[[Path, Path], None]:
    def check(folder: Path, built: Path) -> None:
        ask = [f"python{version}", "-c", "import sys; print(sys.executable)"]
        try:
            python = subprocess.check_output(
                ask, env=os.environ | {"PYENV_VERSION": version}, text=True
            )
        except (OSError, subprocess.CalledProcessError):
            raise Skipped(f"there is no python{version}") from None
        project = Project(folder, python.strip())
        project.install(built)
        project.use_base()
        project.install(f"{built}[render]")
        project.igroteka("watch tetris-small --steps 5 --out watch.gif")

    return check


def plain_numba(folder: Path, built: Path) -> None:
    """All the contract tests, on the newest numba, with only the plain back end left."""
    project = Project(folder)
    project.install(f"{built}[render,train]", TORCH, "pytest", "hypothesis")
    for file in folder.glob(".venv/lib/*/site-packages/igroteka/engine/compiler/*.py"):
        if file.name not in ("__init__.py", "plain.py"):
            file.unlink()
    project.run(project.python, "-m", "pytest", "-q", ROOT / "tests" / "contract")


def read_only(folder: Path, built: Path) -> None:
    """Neither the installation nor any cache folder can be written."""
    project = Project(folder)
    project.install(built)
    powerless = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    project.run("chmod", "-R", "a-w", folder)
    try:
        project.run(
            *powerless, project.python, "-c", STEP_ONE, HOME=str(folder), XDG_CACHE_HOME=str(folder)
        )
        assert not list(folder.rglob("*.nbc"))
    finally:
        project.run("chmod", "-R", "u+w", folder)


def race(folder: Path, built: Path) -> None:
    """Eight processes compile into one empty cache, and a ninth reads it."""
    project, cache = Project(folder), str(folder / "cache")
    project.install(built)
    racers = [
        project.start(project.python, "-c", STEP_ONE, NUMBA_CACHE_DIR=cache) for _ in range(8)
    ]
    results = set(map(finish, racers))
    written = {file: file.stat().st_mtime_ns for file in Path(cache).rglob("*.*")}
    assert results == {project.run(project.python, "-c", STEP_ONE, NUMBA_CACHE_DIR=cache)}
    assert written == {file: file.stat().st_mtime_ns for file in Path(cache).rglob("*.nbc")}
    assert written


def own_game(folder: Path, built: Path) -> None:
    """Every command on copies of the two examples."""
    project = Project(folder)
    project.install(f"{built}[render,train,data]", TORCH)
    for name in ("snake.py", "cycles.py"):
        shutil.copy(ROOT / "examples" / name, folder)
    snake, cycles = "snake:example/Snake-v0", "cycles:example/Cycles-v0"
    for line in (
        f"check {snake}",
        f"train {snake} --out snaking",
        f"evaluate {snake} --policy snaking",
        f"watch {snake} --policy snaking --out snake.gif",
        f"dataset {snake} --policy snaking --episodes 5 --out datasets",
        f"sweep {snake} --seeds 0-1 --steps 50000",
        f"selfplay {cycles} --steps 200000 --out league",
        f"tournament {cycles} random league league",
    ):
        project.igroteka(line)


def rllib(folder: Path, built: Path) -> None:
    """Also the oldest Gymnasium, which RLlib pins."""
    require_isolation()
    project = Project(folder)
    project.install(built, "ray[rllib]", TORCH, lowest_versions()["gymnasium"])
    project.run(project.python, "-c", STEP_ALL, NUMBA_DISABLE_JIT="1")
    for name in ("gymnasium_loop", "pettingzoo_loop", "rllib_one_player", "rllib_two_players"):
        project.example(name, *ISOLATED)


def torchrl(folder: Path, built: Path) -> None:
    project = Project(folder)
    project.install(built, "torchrl", TORCH)
    project.example("torchrl_rollout")


CHECKS: dict[str, Callable[[Path, Path], None]] = {
    check.__name__: check
    for check in (quick, wheel, lowest, git, plain_numba, read_only, race, own_game, rllib, torchrl)
}
CHECKS |= {version: _other_python(version) for version in ("3.12", "3.13")}


def main(names: list[str]) -> int:
    if unknown := set(names) - set(CHECKS):
        sys.exit(f"no check is called {', '.join(unknown)}; they are {', '.join(CHECKS)}")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        built = build_wheel(Path(scratch))
        for name in names or list(CHECKS)[1:]:
            folder, verdict = Path(scratch) / name, "ok"
            try:
                CHECKS[name](folder, built)
            except Skipped as reason:
                verdict = f"skipped: {reason}"
            except (RuntimeError, AssertionError) as error:
                failures, verdict = failures + 1, f"FAILED: {error!s}"
            print(f"{name}: {verdict}", flush=True)
            with contextlib.suppress(OSError):
                shutil.rmtree(folder)
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
