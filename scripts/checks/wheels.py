"""The wheel and the git URL, with other versions and in awkward places."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from collections.abc import Callable
from pathlib import Path

from checks.project import EXTRAS, STEP_ALL, Project, Skipped, finish, lowest_versions
from checks.uses import do_main_job, train_own_network, use_base, use_everything, use_extras
from make_venv import ROOT

STEP_ONE = """
import gymnasium, igroteka
envs = gymnasium.make_vec("igroteka/Tetris-v0", 8)
envs.reset(seed=0)
print(sum(envs.step(envs.expert_action())[0].sum() for _ in range(50)))
"""


def build_wheel(folder: Path) -> Path:
    """From a copy, so that no stale build folder of the checkout gets into it."""
    source = folder / "source"
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = settings["tool"]["setuptools"]["package-dir"]
    for part in packages.values():
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps"]
    subprocess.run([*pip, "--wheel-dir", folder, source], check=True)
    wheel = next(folder.glob("*.whl"))
    wanted = {
        Path(package, file.relative_to(source / part)).as_posix()
        for package, part in packages.items()
        for file in (source / part).rglob("*.*")
        if file.is_file()
    }
    if missing := wanted - set(zipfile.ZipFile(wheel).namelist()):
        raise RuntimeError(f"the wheel lacks {', '.join(sorted(missing))}")
    return wheel


def quick(folder: Path, built: Path) -> None:
    """The wheel, with only Tetris compiled, and the extras borrowed from this environment."""
    project = Project(folder)
    project.install("--constraint", ROOT / "constraints.txt", built)
    use_base(project, compiled=False)
    site = next(folder.glob(".venv/lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    use_extras(project)
    train_own_network(project)
    (site / "borrowed.pth").unlink()
    project.igroteka("evaluate tetris-small --policy own --episodes 3")


def wheel(folder: Path, built: Path) -> None:
    """With the newest of all that it depends on, Gymnasium too."""
    project = Project(folder)
    project.install(built)
    use_base(project)
    project.install_with_torch(f"{built}[render,train]")
    do_main_job(project)
    use_extras(project)


def lowest(folder: Path, built: Path) -> None:
    """With the oldest of all that it names, but torch. What those need in turn is the newest."""
    project = Project(folder)
    pins = lowest_versions().values()
    project.install_with_torch("--only-binary=:all:", f"{built}[{','.join(EXTRAS)}]", *pins)
    use_everything(project)


def git(folder: Path, built: Path) -> None:
    """The last commit."""
    project = Project(folder)
    project.install_with_torch(f"igroteka[render,train] @ git+file://localhost{ROOT}")
    project.run(project.python, "-c", STEP_ALL, NUMBA_DISABLE_JIT="1")
    do_main_job(project)


def other_python(version: str) -> Callable[[Path, Path], None]:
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
        use_base(project)
        project.install(f"{built}[render]")
        project.igroteka("watch tetris-small --steps 5 --out watch.gif")

    return check


def plain_numba(folder: Path, built: Path) -> None:
    """All the contract tests, on the newest numba, with only the plain back end left."""
    project = Project(folder)
    project.install_with_torch(f"{built}[render,train]", "pytest", "hypothesis")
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
    project.install_with_torch(f"{built}[render,train,data]")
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
