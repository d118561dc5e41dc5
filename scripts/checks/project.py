"""A user's project in a temporary folder, with an environment of its own."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from make_venv import ROOT, install_cpu_torch, torch_version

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
        # Lending our pip saves the seconds that installing one takes.
        lent = python == sys.executable
        self.run(python, "-m", "venv", ".venv", *["--without-pip"] * lent)
        self._pip_install = [
            *(sys.executable if lent else str(self.python), "-m", "pip"),
            *("--python", str(self.python), "install", "--quiet", "--no-compile"),
        ]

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
        self.run(*self._pip_install, *requirements)

    def install_with_torch(self, *requirements: object) -> None:
        """Its tested CPU build, where pip alone would take gigabytes of CUDA."""
        install_cpu_torch(self._pip_install)
        self.install(*requirements, f"torch=={torch_version()}")

    def igroteka(self, line: str, **variables: str) -> None:
        self.run(self.python.with_name("igroteka"), *line.split(), **variables)

    def example(self, name: str, *before: str) -> str:
        return self.run(
            *before, self.python, ROOT / "examples" / f"{name}.py", RAY_USAGE_STATS_ENABLED="0"
        )


def finish(process: "subprocess.Popen[str]") -> str:
    printed = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"{process.args!r} failed:\n{printed[-3000:]}")
    return printed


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
