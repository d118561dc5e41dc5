import pytest

from igroteka_agents.learning.threads import limited_threads


@pytest.fixture(autouse=True)
def _on_one_thread():
    with limited_threads(1):
        yield
