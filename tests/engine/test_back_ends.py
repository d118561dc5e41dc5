"""Plain numba, in a copy of the package whose compiler's folder has nothing else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import igroteka
from igroteka.engine import compiler
from igroteka.mistakes import BadValue

ROOT = Path(__file__).parents[2]
ON_PLAIN_NUMBA = (
    "tests/contract/test_playthroughs.py::test_a_problem_of_the_benchmark_is_frozen[tetris-cells]",
    "tests/contract/test_playthroughs.py::test_play_is_as_recorded[tetris-small]",
    "tests/kit/test_safety.py::test_it_raises_what_python_does_with_the_line",
    "tests/kit/test_safety.py::test_an_inner_function_is_guarded_too",
)


def test_playthroughs_and_guards_hold_with_plain_numba_alone(tmp_path):
    copy = tmp_path / "igroteka"
    shutil.copytree(Path(igroteka.__file__).parent, copy, ignore=shutil.ignore_patterns("__py*"))
    for file in (copy / "engine" / "compiler").glob("*.py"):
        if file.name not in ("__init__.py", "plain.py"):
            file.unlink()
    program = (
        "import sys, pytest; from igroteka.engine import compiler; "
        "assert compiler.NAME == 'numba'; sys.exit(pytest.main(sys.argv[1:]))"
    )
    variables = os.environ | {"PYTHONPATH": str(tmp_path), compiler.VARIABLE: ""}
    command = [sys.executable, "-c", program, "-q", "-p", "no:cacheprovider", *ON_PLAIN_NUMBA]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert f"{len(ON_PLAIN_NUMBA)} passed" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("version", "asked", "chosen"),
    [("0.68.1", "", "own"), ("0.69.0", "", "numba"), ("0.68.0", " Numba", "numba")],
)
def test_an_untested_numba_gets_the_plain_back_end(monkeypatch, version, asked, chosen):
    monkeypatch.setattr(numba, "__version__", version)
    monkeypatch.setenv(compiler.VARIABLE, asked)
    assert compiler.chosen_name() == chosen


def test_an_unknown_back_end_is_refused(monkeypatch):
    monkeypatch.setenv(compiler.VARIABLE, "gcc")
    with pytest.raises(BadValue, match="must be numba or own, not 'gcc'"):
        compiler.chosen_name()
