"""Every code block of the manual is run, and every public name is listed."""

import dataclasses
import json
import pkgutil
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from tests.bullet_hell.reading import read_card, read_stage
from tests.viewer.player import script
from torch.distributed import run as torchrun

import igroteka
import igroteka_agents
from igroteka import kit, registry
from igroteka.fleet_battle.simulator.scenario import read_scenario
from igroteka_agents import workers
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.cli import main
from igroteka_agents.runs.config import Config

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
OWN_GAME = ROOT / "docs" / "guide" / "own-game.md"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.usefixtures("own_folder")

# What each command is given after the manual's own words, so that it ends at once.
SHORT = "--option step_limit=3"
TRAINING = f"{SHORT} --steps 1 --set num_envs=64 --set evaluation.episodes=2"
BRIEFLY = {
    "train": TRAINING,
    "sweep": f"{TRAINING} --workers 1 --seeds 0",
    "selfplay": f"{SHORT} --steps 1 --set matches=8 --set measuring.final_matches=2",
    "exploit": f"{SHORT} --steps 1",
    "tournament": f"{SHORT} --matches 2 --workers 1",
    "evaluate": f"{SHORT} --episodes 2",
    "dataset": f"{SHORT} --episodes 2",
    "watch": "--steps 2",
    "battle": "--runs 10",
    "benchmark": "--task fleet-market --workers 1",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@every_page
def test_a_pages_python_runs_from_top_to_bottom(page):
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert bool(names) == ("```python" in page.read_text())


@pytest.fixture
def readers_files(own_folder, monkeypatch):
    """What the manual takes its reader to have, and a benchmark that is brief."""
    Path("my.toml").write_text(blocks(ROOT / "docs" / "games" / "patterns.md", "toml")[0])
    learner = blocks(ROOT / "docs" / "guide" / "benchmark.md", "python")[0]
    Path("mine.py").write_text(learner.partition("result =")[0])
    for example in "connect_four.py", "planning.py":
        shutil.copy(ROOT / "examples" / example, own_folder)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "datasets")
    problem = dataclasses.replace(PROBLEMS["fleet-market"], steps=16_384, episodes=8)
    monkeypatch.setitem(PROBLEMS, "fleet-market", problem)
    monkeypatch.setattr(workers.Workers, "spread", in_this_process)


def in_this_process(_, work, jobs):
    return enumerate(workers.attempt(work, job) for job in jobs)


@pytest.mark.usefixtures("readers_files")
@pytest.mark.parametrize("page", [x for x in PAGES if x != OWN_GAME], ids=lambda page: page.name)
def test_a_pages_commands_run(page, monkeypatch):
    if page.name == "own-algorithm.md":
        Path("mine.py").write_text("\n".join(blocks(page, "python")))
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "igroteka":
            run_briefly(words, monkeypatch)
        elif program == "python":
            monkeypatch.setattr(sys, "argv", [*words, "--step", "200", "--difficulty", "easy"])
            with pytest.raises(SystemExit, match="0"):
                runpy.run_path(str(ROOT / words[0]), run_name="__main__")
        elif program == "torchrun":  # tests/agents/teams starts two machines
            given = torchrun.get_args_parser().parse_args(words)
            assert (given.module, given.training_script) == (True, igroteka_agents.__name__)
            run_briefly(given.training_script_args, monkeypatch)
        elif program == "make":  # its targets are these tests, or take hours
            if not shutil.which("make"):
                pytest.skip("this system has no make")
            subprocess.run(
                [program, "--dry-run", *words], cwd=ROOT, check=True, capture_output=True
            )
        else:  # `make installs` does install in these ways
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            assert (program, words[0]) == ("pip", "install")
            assert {*re.search(r"\[(.*)\]", line)[1].split(",")} <= {
                *extras["optional-dependencies"]
            }


def run_briefly(words, monkeypatch):
    if "--ray" in words:  # tests/integration/test_cluster.py has a cluster of its own
        del words[words.index("--ray") : words.index("--ray") + 2]
    if "--trials" in words:
        words[words.index("--trials") + 1] = "2"
    with monkeypatch.context() as patch:
        script(patch, "return", "")  # a window is closed after a few frames
        briefly = BRIEFLY.get(words[0], "").split()
        result = CliRunner().invoke(main, [*words, *briefly], catch_exceptions=False)
    assert result.exit_code == 0, (words, result.output)


@every_page
def test_the_commands_in_a_pages_sentences_are_understood(page):
    for line in re.findall(r"`igroteka ([a-z]+ [a-z][^`A-Z]*)`", page.read_text()):
        command, *words = shlex.split(line)
        given = main.commands[command].make_context(command, words).params
        known = registry.load_task(given.get("task") or "tetris").options
        assert given.get("options", {}).keys() <= known.keys()


def test_the_api_lists_every_public_name_and_no_other():
    listed = (ROOT / "docs" / "reference" / "api.md").read_text().partition("Every public name")[2]
    modules = igroteka, kit, igroteka_agents
    for module, line in zip(modules, listed.split("\n- ")[1:], strict=True):
        _, *names = re.findall(r"`(.*?)`", line)
        assert {*module.__all__} <= {*names}
        for name in names:
            assert pkgutil.resolve_name(f"{module.__name__}.{name}") is not None


def test_the_tutorial_leads_to_a_trained_agent_and_a_gif():
    Path("catch.py").write_text("\n".join(blocks(OWN_GAME, "python")))
    for line in "".join(blocks(OWN_GAME, "sh")).splitlines():
        result = CliRunner().invoke(main, line.split()[1:], catch_exceptions=False)
        assert result.exit_code == 0, result.output
    players = json.loads(Path("runs/catch/evaluation.json").read_text())["players"]
    assert players["trained"]["return"]["mean"] > 0.9 > 0.3 > players["random"]["return"]["mean"]
    assert Path("catch.gif").read_bytes().startswith(b"GIF")


@every_page
def test_a_pages_files_are_read(page, tmp_path):
    for block in blocks(page, "toml"):
        (tmp_path / "block.toml").write_text(block)
        readers = {"[[attacker]]": read_scenario, "[[part]]": read_stage}
        readers |= {"[[emitter]]": read_card, "[algorithm]": Config.read}
        reader = next(reader for mark, reader in readers.items() if mark in block)
        assert reader(str(tmp_path / "block.toml"))


@every_page
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^)/]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
