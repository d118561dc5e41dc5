"""Options as attributes, which is how Gymnasium and Stable-Baselines3 set a curriculum."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from igroteka.adapters.step_limits import state_limit
from igroteka.engine.batch import Batch
from igroteka.engine.options import is_list
from igroteka.support.mistakes import NEAR, BadValue, suggestion
from igroteka.support.values import plain, sealed

_STEP_LIMITS = ("max_episode_steps", "_max_episode_steps", "max_cycles", "max_steps")
_OF_VECTORS = ("num_envs", "num_threads", "autoreset_mode")
_PER_LANE_METHODS = ("action_masks", "expert_action", "episode_seeds", "get_state", "render")


class OptionAttributes:
    """`env.level` is what the next episodes will have. Setting it takes effect, or is refused."""

    batch: Batch
    _made = False  # until then, attributes are plain

    def set_options(self, lanes: Any = None, **options: Any) -> None:
        """Change per-episode options from each lane's next reset on: one value, or one a lane."""
        self.batch.set_options(lanes, options)

    def _option(self, name: str) -> Any:
        """One value, or a list with one for each lane if they differ."""
        if not (self._made and name in self.batch.options):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        values = self._option_by_lane(name)
        return sealed(values[0] if all(each == values[0] for each in values) else values)

    def _option_by_lane(self, name: str) -> list[Any]:
        seats = getattr(self, "num_envs", 1) // self.batch.count
        return [value for value in self.batch.next_values(name) for _ in range(seats)]

    def _set(self, name: str, value: Any) -> None:
        if name[0] == "_" and name in vars(self):  # the shell's own, which a step may set
            vars(self)[name] = value
        elif self._made and not self._is_plain(name, value):
            self.set_options(**{name: value})
        elif name not in ("step_limit", "num_threads"):  # unchanged, or it was refused
            object.__setattr__(self, name, value)

    def _is_plain(self, name: str, value: Any) -> bool:
        """Whether to store it. What would be stored and never read is refused."""
        batch = self.batch
        if name == "np_random":
            batch.draws_seeds = True
        elif name == "spec" and value is not None:
            own = value.kwargs.keys() & batch.task.own_options.keys()  # checked, and so JSON
            value.kwargs = plain(value.kwargs) | {key: batch.options[key] for key in own}
            state_limit(value, batch.options["step_limit"], batch.task.step_limit)
        elif name in _STEP_LIMITS and not (name in batch.options or hasattr(type(self), name)):
            raise BadValue(f"{name} would be ignored: make the environment with step_limit=")
        elif name in batch.settings.changeable:
            return name in vars(self)
        elif name in (*batch.task.options, *_OF_VECTORS) and value != getattr(self, name, None):
            raise BadValue(f"{name} cannot change in an environment: make one with {name}=")
        elif name in batch.task.scene_keys:
            raise BadValue(f"{name} belongs to one episode: use reset(options={{{name!r}: ...}})")
        elif not (name[0] == "_" or name in vars(self) or hasattr(type(self), name)):
            near = suggestion(name, batch.options, NEAR)
            if near and name not in batch.options:
                raise BadValue(f"nothing would read {name!r}{near}")
        return True

    if not TYPE_CHECKING:  # these would hide every misspelt attribute from mypy
        __getattr__, __setattr__ = _option, _set


class LaneAttributes(OptionAttributes):
    """The three methods by which `SyncVectorEnv` reaches its sub-environments."""

    num_envs: int

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """One value, or a list with one for each lane."""
        if name in self.batch.settings.changeable:
            self.set_options(**{name: values})
        else:
            self.set_in_lanes(range(self.num_envs), name, values)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        lanes = range(self.num_envs)
        if name.endswith("_wrapper_attr") or callable(getattr(self, name)):
            return tuple(self.call_lanes(lanes, name, *args, **kwargs))
        return tuple(self.get_in_lanes(lanes, name))

    def get_in_lanes(self, lanes: Sequence[int], name: str) -> list[Any]:
        if name in self.batch.settings.changeable:
            values = self._option_by_lane(name)
            return [sealed(values[lane]) for lane in lanes]
        single = name in ("observation_space", "action_space")
        return [getattr(self, f"single_{name}" if single else name)] * len(lanes)

    def set_in_lanes(self, lanes: Sequence[int], name: str, value: Any) -> None:
        """The same `value` in each. No wrapper stands around a lane to read any other name."""
        changeable, value = self.batch.settings.changeable, plain(value)
        if name in changeable:
            self.set_options(lanes, **{name: [value] * len(lanes) if is_list(value) else value})
        elif self._is_plain(name, value) and not hasattr(self, name):
            raise BadValue(
                f"nothing would read {name!r}{suggestion(name, changeable)}; "
                f"the options that can change are {', '.join(changeable)}"
            )
        elif len(set(lanes)) < self.num_envs:
            raise BadValue(f"all lanes share {name!r}, so it cannot be set in some of them")
        else:
            setattr(self, name, value)

    def call_lanes(self, lanes: Sequence[int], name: str, /, *args: Any, **kwargs: Any) -> Any:
        """An answer for each of `lanes`, as if they were single envs."""
        if name == "get_wrapper_attr":
            return self.get_in_lanes(lanes, *args, **kwargs)
        if name == "has_wrapper_attr":
            return [hasattr(self, *args)] * len(lanes)
        if name == "set_wrapper_attr":
            kwargs.pop("force", None)
            self.set_in_lanes(lanes, *args, **kwargs)
            return [True] * len(lanes)
        method = getattr(self, name)
        if name in _PER_LANE_METHODS:
            answers = method(*args, **kwargs)
            return list(answers) if lanes == range(len(answers)) else [answers[i] for i in lanes]
        if name == "episode_stats":
            stats = method(*args, **kwargs)
            return [{stat: stats[stat][lane].item() for stat in stats} for lane in lanes]
        if name == "set_state":
            return list(method(*args, lanes=list(lanes), **kwargs)[list(lanes)])
        if name == "set_options":
            if args or "lanes" in kwargs:
                raise BadValue("here set_options takes only keywords; indices= chooses the lanes")
            return [method(list(lanes), **kwargs)] * len(lanes)
        raise AttributeError(f"{name!r} cannot be called on single lanes")
