"""Other people's libraries, which the development environment does not have."""

import re
import shlex
from pathlib import Path

from checks.project import ISOLATED, STEP_ALL, Project, lowest_versions, require_isolation
from make_venv import ROOT

MANUAL = ROOT / "docs" / "guide" / "other-libraries.md"


def rllib(folder: Path, built: Path) -> None:
    """Also the oldest Gymnasium, which RLlib pins."""
    require_isolation()
    project = Project(folder)
    project.install_with_torch(built, "ray[rllib]", lowest_versions()["gymnasium"])
    project.run(project.python, "-c", STEP_ALL, NUMBA_DISABLE_JIT="1")
    for name in ("gymnasium_loop", "pettingzoo_loop", "rllib_one_player", "rllib_two_players"):
        project.example(name, *ISOLATED)


def torchrl(folder: Path, built: Path) -> None:
    project = Project(folder)
    project.install_with_torch(built, "torchrl")
    project.example("torchrl_rollout")


def jax(folder: Path, built: Path) -> None:
    project = Project(folder)
    project.install(built, "jax")
    printed = project.example("jax_scan")
    assert re.search(r"^[1-9][\d,]* games ended", printed, re.MULTILINE), printed


def rl_zoo(folder: Path, built: Path) -> None:
    """The manual's own config and command."""
    project, page = Project(folder), MANUAL.read_text("utf-8")
    project.install_with_torch(built, "rl_zoo3")
    (folder / "zoo.yml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0])
    (words,) = re.findall(r"^python (-m rl_zoo3.*)", page, re.MULTILINE)
    printed = project.run(project.python, *shlex.split(words), "--n-timesteps", 4096)
    assert "ep_rew_mean" in printed, printed
    (model,) = folder.glob("logs/ppo/*/*-v0.zip")
    project.install_with_torch(f"{built}[train]")
    project.igroteka(f"evaluate tetris-small --policy {model.relative_to(folder)} --episodes 3")
