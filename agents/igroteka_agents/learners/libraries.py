"""What must be settled before torch is imported."""

from igroteka_agents.envs import lent_environment, require


def require_learning() -> None:
    # torch's idle threads would spin for so long that two runs on one machine starve each other.
    with lent_environment(GOMP_SPINCOUNT="10000"):
        for module in ("torch", "threadpoolctl"):
            require(module, "train")
