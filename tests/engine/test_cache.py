"""The compile cache, seen from separate processes."""

import os
import subprocess
import sys

RULES = """
from igroteka.engine.jit import compiled

@compiled
def answer(game, world, seat, out):
    out[0] = {value}
"""

PROGRAM = """
import numpy as np
from igroteka.engine.kernels import query_kernel
from igroteka.engine.records import blank_array
from igroteka.engine.state import GameState
from toy.tasks import answer

kernel = query_kernel(answer, False)
arguments = (0, 1, 0, blank_array(GameState, 1), np.zeros((1, 1), int), np.zeros((1, 1), int))
kernel.bind(arguments)(*arguments)
print(arguments[-1].item(), len(kernel._dispatcher.stats.cache_hits))
"""


def run(folder, value, prelude=""):
    """The toy rule's answer, and how many kernels came from the cache."""
    (folder / "toy").mkdir(exist_ok=True)
    (folder / "toy" / "tasks.py").write_text(RULES.format(value=value))
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", "-c", prelude + PROGRAM]
    return subprocess.check_output(command, cwd=folder, env=variables, text=True).split()


def test_a_kernel_is_reused_until_its_game_is_edited(tmp_path):
    assert [run(tmp_path, value) for value in (1, 1, 2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
    assert len(list(tmp_path.rglob("*.nbi"))) == 1


def test_kernels_run_with_no_writable_cache(tmp_path):
    read_only = (
        "import tempfile\n"
        "def refuse(**_): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # how numba tries a folder
    )
    assert run(tmp_path, 3, read_only) == ["3", "0"]
    assert not list(tmp_path.rglob("*.nbi"))
