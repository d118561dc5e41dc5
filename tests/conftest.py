import gc
import hashlib
import os
import sys
from pathlib import Path

import gymnasium as gym
import pytest
from hypothesis import HealthCheck, settings

from igroteka import registry

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["OMP_NUM_THREADS"] = "1"  # the tests themselves are spread over the cores
gc.set_threshold(50_000, 20, 100)  # torch and the compiler leave millions of objects to walk

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile(
    "fuzz",  # for `make fuzz`: other examples every time, and a slow one counts as a hang
    derandomize=False,
    max_examples=10_000,
    deadline=20_000,
    database=None,
    print_blob=True,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

GAMES = {entry.game for entry in registry.TASKS.values()}

# What `make test` leaves to `make test-slow`: browsers, clusters, training and fresh compiles.
SLOW = """
    agents/pages agents/teams integration
    agents/league/test_selfplay.py
    agents/learning/test_algorithms.py agents/learning/test_networks.py
    agents/learning/test_own_code.py agents/learning/test_starting.py
    agents/test_baselines.py agents/test_benchmark.py agents/test_cross_entropy.py
    agents/test_datasets.py agents/test_fingerprints.py agents/test_foreign_models.py
    agents/test_intervals.py agents/test_limits.py agents/test_lost_work.py
    agents/test_own_folder.py agents/test_own_options.py agents/test_planning.py
    agents/test_references.py agents/test_search.py agents/test_stored_formats.py
    agents/test_sweep.py agents/test_training.py agents/test_undisturbed.py
    agents/test_value_iteration.py
    contract/test_rule_options.py contract/test_workers.py
    engine/test_back_ends.py engine/test_package.py
    kit/test_cache.py kit/test_own_games.py kit/test_slips.py kit/test_turns.py
    monster_land/test_long_play.py
"""


@pytest.fixture(autouse=True)
def user_folder(tmp_path_factory, monkeypatch, request):
    """Where a test's scores and keys are kept. It does not exist until something is."""
    name = hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:16]
    folder = tmp_path_factory.getbasetemp() / f"user-{name}"
    monkeypatch.setenv("IGROTEKA_USER_FOLDER", str(folder))
    return folder


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """A user's current folder. What is imported or registered from there is forgotten after."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    known = set(gym.registry)
    yield tmp_path
    for id_ in set(gym.registry) - known:
        del gym.registry[id_]
        registry.GAMES.pop(id_, None)
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def pytest_addoption(parser):
    parser.addoption(
        "--record", action="store_true", help="rewrite the recorded playthroughs that are run"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the slow tier, and keep a game's tests in one worker, to compile each kernel once."""
    slow = {Path(__file__).parent / name for name in SLOW.split()}
    for item in items:
        if slow & {item.path, *item.path.parents}:
            item.add_marker(pytest.mark.slow)
        name = getattr(item, "callspec", None) and item.callspec.params.get("name")
        entry = registry.TASKS.get(name) if isinstance(name, str) else None
        game = entry.game if entry else item.path.parent.name
        if game in GAMES:
            item.add_marker(pytest.mark.xdist_group(game))
