"""Your own variant of a task. In this folder: `igroteka train own_variant:mine/Shallow-v0`."""

import gymnasium as gym

import igroteka  # noqa: F401 (registers the ids)

gym.register(
    "mine/Shallow-v0",
    entry_point="igroteka.adapters.single:make",
    vector_entry_point="igroteka.adapters.vector:make",
    kwargs={"task": "igroteka/TetrisSmall-v0", "height": 6},
)

if __name__ == "__main__":
    from igroteka_agents import evaluate

    print("lines:", evaluate("mine/Shallow-v0", "expert", episodes=20)["stats"]["lines"])
