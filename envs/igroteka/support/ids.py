"""The release, the namespace of our own tasks, and how any task gets its short name."""

import re

RELEASE = "0.3.0"
NAMESPACE = "igroteka"


def short_name(id_: str) -> str:
    """`igroteka/MonsterLand-v0` is `monster-land`, and `mine/Snake-v1` is `mine-snake`."""
    name = id_.removeprefix(f"{NAMESPACE}/").rpartition("-v")[0]
    return re.sub(r"/|(?<=[a-z])(?=[A-Z])", "-", name).lower()
