import os
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pytest

from igroteka import registry
from igroteka.entries import GAME_TASKS
from igroteka.support import extras

ROOT = Path(__file__).parents[2]


def python(program, **variables):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def test_imports_stay_light():
    heavy = "print(*sorted({'numba', 'pygame', 'torch', 'igroteka_agents'} & set(sys.modules)))"
    assert python(f"import sys, igroteka; {heavy}") == ""
    make = "gymnasium.make('igroteka:igroteka/Tetris-v0', render_mode='human')"
    assert python(f"import sys, gymnasium; {make}; {heavy}") == "numba"


@pytest.mark.parametrize("name", GAME_TASKS)
def test_rules_run_the_same_without_the_compiler(name, capsys):
    bot = "medium" if name == "fleet-duel" else None  # the expert's code, in a 20th of its battles
    program = f"""
import gymnasium as gym, hashlib, igroteka
env = gym.make({registry.resolve_id(name)!r}, step_limit=4).unwrapped
digest = hashlib.sha256(env.reset(seed=2**63 + 1)[0].tobytes())
env.action_space.seed(0)
for step in range(4):
    result = env.step(env.action_space.sample() if step % 2 else env.expert_action({bot!r}))
    digest.update(result[0].tobytes() + repr(result[1:]).encode())
print(digest.hexdigest())
"""
    exec(program, {})
    assert python(program, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out.strip()


def test_tasks_are_found_by_any_of_their_names():
    names = ["tetris-small", "TetrisSmall-v0", "igroteka:igroteka/TetrisSmall-v0"]
    assert {registry.resolve_id(name) for name in names} == {"igroteka/TetrisSmall-v0"}
    with pytest.raises(ValueError, match="did you mean 'tetris-small'"):
        registry.resolve_id("tetris_small")
    with pytest.raises(ValueError, match="unknown task"):
        registry.resolve_id("CartPole-v1")


def test_a_user_can_register_a_variant(monkeypatch):
    monkeypatch.setitem(gym.registry, "mine/Shallow-v0", None)
    del gym.registry["mine/Shallow-v0"]
    gym.register(
        "mine/Shallow-v0",
        entry_point="igroteka.adapters.single:make",
        vector_entry_point="igroteka.adapters.vector:make",
        kwargs={"task": "igroteka/TetrisSmall-v0", "height": 6, "obs_type": "board"},
    )
    assert gym.make("mine/Shallow-v0").reset()[0].shape == (67,)
    assert gym.make_vec(registry.resolve_id("mine/Shallow-v0"), 2).reset()[0].shape == (2, 67)


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(extras.MissingExtra, match=r"no_such_library .* '\.\[render\]'"):
        extras.require("no_such_library", "render")
