"""Checks of what a task declares. Each complaint says what to write."""

import dis
import inspect
import itertools
import re
from typing import Any

import numpy as np

from igroteka.engine.declaration import Declaration
from igroteka.engine.levels import Library
from igroteka.engine.marks import mark_of
from igroteka.engine.observation import Observation
from igroteka.engine.options import Integer, Option, Options
from igroteka.engine.records import Labels, Record, field_names, fields_of
from igroteka.engine.state import DuelState, GameState, TurnState
from igroteka.support.mistakes import BadType, BadValue

_QUESTION = "game, world, seat, out"
_SIGNATURES = {
    "reset": "game, world",
    "step": "game, world, actions",
    "mask": _QUESTION,
    "write_stats": _QUESTION,
    "expert": "game, world, seat, bot, out",
    "redraw": "game, world, seat",
}
_WRITTEN_BY_RULES = {"over": "just set game.over = True", "mover": "just set game.mover"}
_TAKEN_OPTIONS = {
    *("obs_type", "reward", "render_mode", "step_limit", "repeat_action_probability"),
    *("opponent", "seat", "task", "lanes", "scratch", "num_envs", "num_threads", "copy"),
    *("autoreset_mode", "max_episode_steps", "max_cycles"),
}


def check_state(state: Any) -> None:
    if not (isinstance(state, type) and issubclass(state, GameState)):
        raise BadType(
            f"state must be a class that extends kit.GameState, kit.DuelState or kit.TurnState, "
            f"not {state!r}"
        )
    base = next(each for each in (TurnState, DuelState, GameState) if issubclass(state, each))
    for each in itertools.takewhile(lambda each: each is not base, state.__mro__):
        for name in inspect.get_annotations(each).keys() & field_names(base):
            raise BadValue(
                f"{each.__name__}.{name}: kit.{base.__name__} has that field already; "
                + _WRITTEN_BY_RULES.get(name, "choose another name")
            )
    _refuse_defaults(state)


def _refuse_defaults(declaration: type[Record]) -> None:
    for field in fields_of(declaration):
        if hasattr(declaration, field.name):
            raise BadValue(
                f"{declaration.__name__}.{field.name}: a field has no default, as every episode "
                "starts from zeros; set it in reset()"
            )
        if field.is_record:
            _refuse_defaults(field.kind)


def check(task: Declaration) -> None:
    if not isinstance(task.id, str) or not re.fullmatch(r"[\w-]+/[\w-]+-v\d+", task.id):
        raise BadValue("an id has a namespace, a name and a version, as in mine/Snake-v0")
    for role, signature in _SIGNATURES.items():
        if (function := getattr(task, role)) is not None or role in ("reset", "step"):
            check_function(role, function, signature)
    if _can_return_none(task.step):
        raise BadType(f"{task.step.__name__}() must end in `return` with a reward, on every path")
    if not task.observers:
        raise BadValue("observations has none")
    for observer in task.observers.values():
        if not callable(observer) or mark_of(observer) is not None:
            check_observation(observer)
    if not (isinstance(task.stats, type) and issubclass(task.stats, Record)):
        raise BadType(f"stats must be a class that extends kit.Record, not {task.stats!r}")
    for field in fields_of(task.stats):
        if field.is_record or (field.shape and not field.mark(Labels)):
            raise BadType(f"the stat {field.name} must be a number, or an array with kit.Labels")
    _check_pairs(task)
    _check_options(task)
    Integer(None, "", 1, optional=True).check("step_limit", task.step_limit)
    Integer(None, "", 1, 1000).check("fps", task.fps)


def check_function(role: str, function: Any, signature: str) -> None:
    if not inspect.isfunction(function) or mark_of(function) is None:
        name = getattr(function, "__name__", repr(function))
        raise BadType(f"{role} is {name}, which must be a function that is marked @kit.compiled")
    given = inspect.signature(function)
    plain = all(each.kind == each.POSITIONAL_OR_KEYWORD for each in given.parameters.values())
    if not plain or len(given.parameters) != len(signature.split(",")):
        raise BadType(
            f"{function.__name__}() takes ({', '.join(given.parameters)}), but as {role} its "
            f"signature must be ({signature})"
        )


def _can_return_none(function: Any) -> bool:
    steps = [(step.opname, step.argval) for step in dis.get_instructions(function)]
    ending = ("LOAD_CONST", None), ("RETURN_VALUE", None)
    return ("RETURN_CONST", None) in steps or ending in itertools.pairwise(steps)


def check_observation(observation: Any) -> None:
    if not isinstance(observation, Observation):
        raise BadType(f"an observation must be a kit.Observation, not {observation!r}")
    check_function("an observation", observation.write, _QUESTION)
    if not np.isfinite([observation.space.low, observation.space.high]).all():
        raise BadValue(f"{observation.write.__name__}(): an observation's bounds must be finite")


class WorldOptions(dict[str, Any]):
    """A world is made once, so `set_options` would not reach what it took from a setting."""

    def __init__(self, task: Declaration, options: Options) -> None:
        super().__init__(options)
        kinds = task.own_options.items()
        self._settings = {
            x for x, kind in kinds if kind.per_episode and not isinstance(kind, Library)
        }

    def __getitem__(self, name: str) -> Any:
        if name in self._settings:
            raise BadValue(f"world() reads {name}, which is per-episode: use game.settings.{name}")
        return super().__getitem__(name)


def check_world(world: Any) -> None:
    if not (isinstance(world, tuple) and hasattr(world, "_fields")):
        raise BadType(f"world must return a NamedTuple of numbers and arrays, not {world!r}")
    for name, value in zip(world._fields, world, strict=True):
        if isinstance(value, list | dict | set | str):
            raise BadType(f"world.{name} is a {type(value).__name__}: use a number or an array")
    if not isinstance(getattr(world, "scratch", np.empty(0)), np.ndarray):
        raise BadType("world.scratch must be a NumPy array, of which each thread gets its own")


def _check_pairs(task: Declaration) -> None:
    """Of fields that mean nothing without each other."""
    if bool(field_names(task.stats)) != (task.write_stats is not None):
        raise BadValue("stats and write_stats go together: a kit.Record, and what fills it")
    if bool(task.scene_keys) != (task.read_scene is not None):
        raise BadValue("scene_keys and read_scene go together")
    if task.expert is None and task.bots not in ((), ("random",)):
        raise BadValue("bots need an expert(game, world, seat, bot, out), which plays them all")
    if task.opponent is not None and (task.players == 1 or task.opponent not in task.bots):
        raise BadValue("opponent must be one of the bots of a game on kit.DuelState")
    if task.takes_turns and (task.real_time or "frame_skip" in task.own_options):
        raise BadValue("a game in turns waits for its mover, so it has no real_time or frame_skip")
    if not (task.say_action is None or callable(task.say_action)):
        raise BadType("say_action must be a function from an action's choices to words")
    if task.secret is not None and not (callable(task.secret) and task.redraw):
        raise BadType("secret must be a function of the options, and goes with a redraw")
    if not isinstance(task.safe, bool):
        raise BadType(f"safe must be True or False, not {task.safe!r}")
    if task.has_text and not isinstance(task.screen, type):
        raise BadValue("has_text needs a screen that extends kit.Screen, and has text(game)")


def _check_options(task: Declaration) -> None:
    for name, option in task.own_options.items():
        if not isinstance(option, Option):
            raise BadType(
                f"the option {name} must be a kit.Flag, Choice, Integer, Number or Numbers, "
                f"not {option!r}"
            )
        if name in _TAKEN_OPTIONS or not re.fullmatch(r"[a-zA-Z]\w*", name):
            raise BadValue(f"an option cannot be called {name!r}: choose another name")
        option.check(f"the default of {name}", option.default)
    skip = task.own_options.get("frame_skip")
    if skip and not (isinstance(skip, Integer) and skip.low > 0 and not skip.per_episode):
        raise BadValue(
            "the engine repeats each action for `frame_skip` frames, so that option must be "
            "like kit.Integer(2, 'frames a step', 1, 30)"
        )
