import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import igroteka
from igroteka_agents.league.tournament import tournament

# With only loopback, Ray cannot probe the addresses of cloud services.
ISOLATED = [
    *("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"),
    *("sh", "-c", 'ip link set lo up && exec "$@"', "-"),
]
RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # this cluster's own
    "RAY_health_check_period_ms": "1000",  # a dead node is noticed sooner
}
SHORT = """
steps = 256
num_envs = 4
options = { match_seconds = 2 }
algorithm = { name = "PPO", n_steps = 16 }
evaluation = { episodes = 2, curve_points = 0 }
"""


@pytest.mark.parametrize("name", ["kombat"])  # keeps it with that game's compiled kernels
def test_a_sweep_and_a_tournament_outlive_a_node_and_need_no_shared_disk(
    name, tmp_path, monkeypatch
):
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text(SHORT)
    shutil.copy(Path(igroteka.__file__).parent / "kombat" / "data" / "ring.dat", "mine.dat")
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:  # sockets need short paths
        printed = subprocess.check_output(
            [*ISOLATED, sys.executable, Path(__file__).with_name("cluster.py"), scratch],
            env=os.environ | RAY,
            timeout=600,
        )
    result = json.loads(printed)
    assert (result["killed"], result["sweep"]["failed"]) == (1, [])
    folders = [run["folder"] for run in result["sweep"]["runs"]]
    assert [Path(folder, "evaluation.json").exists() for folder in folders] == [True, True]
    here = tournament(name, ["random", *folders], 4, 0, {"level": "mine.dat", "match_seconds": 20})
    assert result["tournament"]["scores"] == here["scores"]
