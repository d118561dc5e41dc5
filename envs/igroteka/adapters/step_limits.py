"""Other libraries' names for the step limit."""

from typing import Any

from gymnasium.envs.registration import EnvSpec

from igroteka.engine.options import Integer, Options
from igroteka.support.mistakes import BadValue
from igroteka.support.values import plain


def limit_of(name: str, steps: Any) -> int | None:
    """As `step_limit` has it: -1 is none."""
    if (steps := plain(steps)) is None or (type(steps) is int and steps == -1):
        return None
    return Integer(None, "", 1).check(name, steps)


def with_limit(options: Options, name: str = "max_episode_steps") -> dict[str, Any]:
    """The limit that is asked for under `name` becomes the `step_limit`, unless that is another."""
    rest = dict(options)
    if (steps := rest.pop(name, None)) is None:
        return rest
    limit, own = limit_of(name, steps), plain(rest.get("step_limit"))
    if own is not None and Integer(None, "", 1).check("step_limit", own) != limit:
        raise BadValue(
            f"{name}={steps} contradicts step_limit={own}: give only one, or both the same limit"
        )
    return rest | {"step_limit": limit}


def state_limit(spec: EnvSpec, limit: int | None, usual: int | None) -> None:
    """So that an env that is made from `spec` has this limit too."""
    if spec.max_episode_steps or limit != spec.kwargs.get("step_limit", usual):
        spec.max_episode_steps = limit
        if limit is None:
            spec.kwargs["step_limit"] = None
