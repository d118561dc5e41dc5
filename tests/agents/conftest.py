import itertools
import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from igroteka_agents.cli import main
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layered import Layered
from igroteka_agents.policies.network import Header


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    return Path(__file__).parent / "data"


@pytest.fixture
def edited(data):
    """Writes a sample config as `name`, with one text replaced."""

    def write(sample, name, before="", after=""):
        text = (data / sample).read_text()
        assert before in text
        Path(name).write_text(text.replace(before, after, 1))
        return name

    return write


@pytest.fixture
def stored_run(data):
    """Copies a stored run, with another figure, seed and discount, and with times."""

    def make(place, mean=1.0, seed=0, gamma=0.9, seconds=4.0, config=None, **more):
        folder = Path(shutil.copytree(data / "run-1", place))
        record, report = (
            json.loads((folder / f"{x}.json").read_text()) for x in ("run", "evaluation")
        )
        record["config"]["seed"], record["config"]["algorithm"]["gamma"] = seed, gamma
        record["config"] |= config or {}
        if more:
            record |= {"version": 2, **more}
        trained = report["players"]["trained"]
        for episode in trained["per_episode"]:
            episode["stats"]["lines"] = trained["stats"]["lines"]["mean"] = mean
        report["curve"] = {
            "held_out": [[256, mean / 2], [512, mean]],
            "training": [[512, mean / 3]],
        }
        clock = {"format": "igroteka-clock", "version": 1, "points": [[0, 0], [512, seconds]]}
        for name, document in (("run", record), ("evaluation", report), ("clock", clock)):
            (folder / f"{name}.json").write_text(json.dumps(document))
        return folder

    return make


@pytest.fixture
def press_ctrl_c():
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler


class Command:
    def run(self, *words):
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    def text(self, *words):
        result = self.run(*words)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *words):
        return json.loads(self.text(*words, "--json"))

    def mistake(self, *words):
        """The one line that the command ends with."""
        result = self.run(*words)
        assert (result.exit_code, result.stdout) == (2, ""), result.output
        assert "Traceback" not in result.stderr
        line = result.stderr.splitlines()[-1]
        assert line.startswith("igroteka: error: ")
        return line


@pytest.fixture
def command():
    return Command()


@pytest.fixture(scope="session")
def random_network():
    """Of layers, which need no torch."""

    def make(envs, architecture="mlp", hidden=(16,), samples=False):
        fit = Fit.of(envs)
        inputs, outputs = fit.observation_shape[0], sum(fit.action_sizes)
        if architecture == "afterstate":
            inputs, outputs = inputs // outputs, 1
        rng = np.random.default_rng(0)
        arrays = {}
        for index, shape in enumerate(itertools.pairwise([inputs, *hidden, outputs])):
            arrays[f"weight_{index}"] = rng.standard_normal(shape, np.float32) / 8
            arrays[f"bias_{index}"] = rng.random(shape[1], np.float32)
        layout = {"architecture": architecture, "activation": "tanh"}
        return Layered(Header(fit=fit, masks=True, samples=samples, layers=layout), arrays)

    return make
