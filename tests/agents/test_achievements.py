import subprocess
import sys

import pytest

from igroteka_agents.evaluation.achievements import achievements


def test_the_score_is_the_geometric_mean_of_the_percentages():
    stats = [{"gold": 3, "achievement_a": 1, "achievement_b": i == 0} for i in range(4)]
    assert achievements(stats) == {
        "achievements": {"a": 100, "b": 25},
        "achievement_score": pytest.approx((101 * 26) ** 0.5 - 1),
    }
    assert achievements([{"gold": 3}]) == {}


@pytest.mark.parametrize("name", ["monster-land"])
def test_evaluate_prints_the_table_and_the_score(name):
    command = [sys.executable, "-m", "igroteka_agents", "evaluate", name, "--policy", "random"]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert ["win", "0.00%"] in [line.split() for line in lines]
    assert lines[-1].startswith("achievement score: ")
