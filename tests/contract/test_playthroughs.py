"""A digest of seeded play, which exposes any change of rules, observations or experts.

After a deliberate change: `pytest tests/contract/test_playthroughs.py --record -k TASK`.
"""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from tests.contract.support import every_task, make_vec

from igroteka import registry
from igroteka.entries import PROBLEMS

LANES = 8
STEPS = 500


def playthrough(name, **options):
    """Lane i plays at random i/7 of the time, and as the expert otherwise."""
    envs = make_vec(name, LANES, step_limit=400, **options)
    sizes = np.array([len(part) for part in envs.task.parts])
    digest = hashlib.sha256(envs.reset(seed=1984)[0].tobytes())
    total = episodes = 0
    for _ in range(STEPS):
        actions = envs.expert_action()
        noise = envs.policy_noise(1 + len(sizes))
        wild = noise[:, 0] < np.linspace(0, 1, LANES)
        actions[wild] = (noise[:, 1:] * sizes).astype(int).reshape(actions.shape)[wild]
        *results, info = envs.step(actions)
        stats = [row for _, row in sorted(info.get("stats", {}).items())]
        for array in (*results, info.get("action_mask", b""), *stats):
            digest.update(np.asarray(array).tobytes())
        total += results[1].sum()
        episodes += int(np.sum(results[2] | results[3]))
    return {"episodes": episodes, "reward": round(total, 6), "digest": digest.hexdigest()[:32]}


@every_task
def test_play_is_as_recorded(name, request):
    task = registry.load_task(name)
    played = {f"obs_type={kind}": playthrough(name, obs_type=kind) for kind in task.observations}
    played |= {f"reward={kind}": playthrough(name, reward=kind) for kind in task.rewards[1:]}
    assert_as_recorded(played, name, request)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_problem_of_the_benchmark_is_frozen(name, request):
    options = make_vec(name, 1).options
    assert_as_recorded({"options": options, "play": playthrough(name)}, name, request)


def assert_as_recorded(played, name, request):
    file = Path(__file__).with_name("playthroughs") / f"{name}.json"
    if request.config.getoption("--record"):
        file.write_text(json.dumps(played, indent=2) + "\n")
    assert played == json.loads(file.read_text())
