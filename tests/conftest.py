import os

import pytest
from hypothesis import settings

from igroteka import registry

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["OMP_NUM_THREADS"] = "1"  # the tests themselves are spread over the cores

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

GAMES = {entry.game for entry in registry.TASKS.values()}


def pytest_addoption(parser):
    parser.addoption(
        "--record", action="store_true", help="rewrite the recorded playthroughs that are run"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep a game's tests in one worker, so that each kernel is compiled once."""
    for item in items:
        name = getattr(item, "callspec", None) and item.callspec.params.get("name")
        entry = registry.TASKS.get(name) if isinstance(name, str) else None
        game = entry.game if entry else item.path.parent.name
        if game in GAMES:
            item.add_marker(pytest.mark.xdist_group(game))
