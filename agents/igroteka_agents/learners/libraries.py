"""What must be settled before torch is imported."""

import os

from igroteka_agents.envs import require


def require_learning() -> None:
    # torch's idle threads would spin for so long that two runs on one machine starve each other.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    for module in ("torch", "threadpoolctl"):
        require(module, "train")
