"""The only door to the games: making environments, and asking them what agents need to know.

Importing this loads no compiler, so whatever needs one is imported where it is used.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from igroteka import (
    __version__,
    check_task,
    hash_seed,
    registry,
    sb3_vec_env,
    two_player_vec,
    versus,
)
from igroteka.entries import TASKS
from igroteka.registry import GAMES, address, import_here, registered_options, resolve_id
from igroteka.support.mistakes import BadType, BadValue, Mistake, suggestion
from igroteka.support.values import plain
from igroteka.viewer.memory import Kept, Memory
from igroteka.viewer.play import play
from igroteka.viewer.screen import Frame
from igroteka.viewer.window import NoDisplay, Window

if TYPE_CHECKING:
    from igroteka.adapters.metered import Meter
    from igroteka.adapters.single import GameEnv
    from igroteka.adapters.vector import GameVectorEnv
    from igroteka.adapters.versus import Versus
    from igroteka.engine.task import Task
    from igroteka.monster_land.charting.routes import Routes
    from igroteka.tetris.afterstates import Prospects
    from igroteka.tetris.trials import Trials
else:
    GameEnv = GameVectorEnv = Versus = Any  # only annotations need them

__all__ = [  # of what passes through unchanged
    "GAMES",
    "RELEASE",
    "TASKS",
    "Frame",
    "GameEnv",
    "GameVectorEnv",
    "Kept",
    "Memory",
    "NoDisplay",
    "Versus",
    "Window",
    "address",
    "check_task",
    "hash_seed",
    "play",
    "registered_options",
    "resolve_id",
    "sb3_vec_env",
    "versus",
]

RELEASE = __version__
WORDED = Mistake, OSError, MemoryError, gym.error.Error  # need no traceback to be understood

Env = gym.Env[Any, Any]
Envs = VectorEnv[Any, Any, Any]  # anyone's
Games: TypeAlias = "GameVectorEnv | Versus"  # ours, with the methods that Gymnasium's types lack
Options = Mapping[str, Any]


def make_env(task: str, options: Options, **fixed: Any) -> Env:
    """One env. `fixed` are the options that the caller's work depends on."""
    with _own_complaints():
        return gym.make(resolve_id(task), **_merge(options, fixed))


def make_envs(task: str, count: int, options: Options, **fixed: Any) -> GameVectorEnv:
    """A native vector env. `fixed` is as in `make_env`."""
    fixed |= {"num_envs": count, "vectorization_mode": "vector_entry_point"}
    with _own_complaints():
        return cast("GameVectorEnv", gym.make_vec(resolve_id(task), **_merge(options, fixed)))


def make_duels(task: str, matches: int, options: Options, **fixed: Any) -> GameVectorEnv:
    """A vector env with a lane for each seat of each match. `fixed` is as in `make_env`."""
    return two_player_vec(resolve_id(task), matches, **_merge(options, fixed))


def meter(task: str, *terms: Any) -> Meter:
    from igroteka.adapters.metered import Meter

    return Meter(task, *terms)


def reflex(envs: Env | Envs) -> Callable[..., NDArray[Any]]:
    from igroteka.adapters.reflex import reflex

    return reflex(native(envs))


def import_named(name: str, what: str) -> Any:
    """What `module:attribute` stands for."""
    module, _, attribute = name.partition(":")
    imported = import_here(module, f"{what} {name}")
    try:
        return functools.reduce(getattr, attribute.split("."), imported)
    except AttributeError:
        raise BadValue(
            f"the module {module} has no {attribute!r}{suggestion(attribute, dir(imported))}"
        ) from None


def registration(task: str) -> EnvSpec:
    """What another process needs to `take_up` this task or variant."""
    return gym.spec(resolve_id(task))


def take_up(spec: EnvSpec) -> None:
    resolve_id(spec.kwargs["task"])
    gym.registry.setdefault(spec.id, spec)


def declaration(task: str) -> Task:
    """That of the task which this name, or this variant, stands for."""
    return make_envs(task, 1, {}).task


def option_names(task: Task) -> list[str]:
    """Those that a vector env of it takes."""
    from igroteka.adapters.vector import VECTOR_OPTIONS

    return [*task.options, *VECTOR_OPTIONS]


def game_in(env: Env | Envs) -> GameEnv | Games | None:
    """The env of ours under any wrappers, unless it is someone else's."""
    from igroteka.adapters.base import BatchShell

    inner: object = env.unwrapped
    return cast("GameEnv | Games", inner) if isinstance(inner, BatchShell) else None


def native(env: Env | Envs) -> GameEnv | Games:
    """The env of ours under any wrappers."""
    if (game := game_in(env)) is None:
        raise BadType(
            "this needs an environment of Igroteka, from gym.make or from gym.make_vec "
            f"with no vectorization_mode, not {env}"
        )
    return game


def spaces_of(env: Env | Envs) -> tuple[Space[Any], Space[Any]]:
    """One lane's observation space and action space."""
    if isinstance(env, VectorEnv):
        return env.single_observation_space, env.single_action_space
    if hasattr(env, "possible_agents"):
        raise BadType(
            "this needs a Gymnasium environment, not a PettingZoo one: "
            "igroteka.two_player_vec has a lane for each seat"
        )
    return env.observation_space, env.action_space


def action_sizes(space: Space[Any]) -> list[int]:
    """The number of choices in each part of an action."""
    if isinstance(space, Discrete):
        return [int(space.n)]
    if isinstance(space, MultiDiscrete):
        return [int(size) for size in np.ravel(space.nvec)]
    raise BadType(f"actions must be Discrete or MultiDiscrete, not {space}")


def first_stats(env: Env | Envs) -> dict[str, Any]:
    """The first lane's stats, which in a match are the left seat's."""
    return {name: np.ravel(row)[0].item() for name, row in native(env).episode_stats().items()}


def ended_stats(info: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """The stats in the `info` of a step in which episodes ended, a row for every lane."""
    stats: dict[str, NDArray[Any]] = info.get("final_info", info)["stats"]
    return stats


def core_count() -> int:
    from igroteka.engine.threads import core_count

    return core_count()


def register_width() -> int:
    from igroteka.engine.simd import REGISTER_WIDTH

    return REGISTER_WIDTH


def game_folder(task: str) -> Path:
    """That of the source of a built-in task."""
    return Path(registry.__file__).with_name(TASKS[task].game)


def game_parts(envs: Games) -> tuple[dict[str, Any], dict[str, Any]]:
    """By name: what makes its rules, and what else an agent meets in this env."""
    from igroteka.engine.records import dtype_of
    from igroteka.engine.state import GameState

    task, batch, fields = envs.task, envs.batch, dtype_of(envs.task.state)
    whose = "igroteka's" if task.name in TASKS else "the game's"
    own = [name for name in fields.names or () if name not in (dtype_of(GameState).names or ())]
    tables = {name: x for name, x in batch.world._asdict().items() if name != "scratch"}
    functions = "reset", "step", "mask", "write_stats", "expert"
    rules = {name: getattr(task, name) for name in functions} | {
        "state": {name: fields[name] for name in own},
        "actions": task.parts,
        "stats": (task.stat_names, task.main_stat),
        "tables": tables,
        "defaults": {name: kind.default for name, kind in task.options.items()},
    }
    space = batch.observation.space
    met = {"observe": batch.observation.write, "space": (space.low, space.high), "tables": tables}
    return (
        {f"{whose} {name}": part for name, part in rules.items()},
        {f"{whose} {name}": part for name, part in met.items()}
        | {f"the option {name}": x for name, x in envs.options.items() if name != "render_mode"},
    )


def cached_njit(function: Callable[..., Any], fused: bool = False) -> Callable[..., Any]:
    from igroteka.engine.compiling import cached_njit

    return cached_njit(function, fused)


def kit() -> Any:
    """For compiled code: its marks and its noise."""
    from igroteka import kit

    return kit


def simd() -> Any:
    """For compiled code: the module of numbers that lie side by side in a register."""
    from igroteka.engine import simd

    return simd


class Placements(NamedTuple):
    """Tetris's afterstate features, whole games played by weights over them, and its model."""

    features: tuple[str, ...]
    trials: type[Trials]
    prospects: type[Prospects]


def placements() -> Placements:
    from igroteka.tetris.afterstates import Prospects
    from igroteka.tetris.features import Feature
    from igroteka.tetris.trials import Trials

    return Placements(tuple(feature.name.lower() for feature in Feature), Trials, Prospects)


class Charting(NamedTuple):
    """Monster Land as an agent can chart it from `vector`, and the routes on such charts."""

    layout: Mapping[str, slice]  # of that observation
    kinds: tuple[str, ...]  # of cells
    ways: int  # to step, which are the first actions
    memory_size: int
    chart_size: int
    draw: Callable[[NDArray[np.float32], NDArray[np.float32]], NDArray[np.uint8]]
    routes: type[Routes]


@functools.cache
def charting() -> Charting:
    from igroteka.monster_land.charting import chart
    from igroteka.monster_land.charting.routes import WAYS, Routes

    sizes = WAYS, chart.MEMORY_SIZE, chart.CHART_SIZE
    return Charting(chart.LAYOUT, chart.KINDS, *sizes, chart.draw, Routes)


def check_scenario(file: Path) -> None:
    from igroteka.fleet_battle.simulator.scenario import read_scenario

    read_scenario(file)


def simulate_battle(file: Path, runs: int, seed: int, **settings: Any) -> dict[str, Any]:
    from igroteka.fleet_battle import simulate

    return simulate(file, runs, seed, **settings)


def battle_text(report: dict[str, Any]) -> str:
    from igroteka.fleet_battle.simulator.report import report_text

    return report_text(report)


def _merge(options: Options, fixed: Options) -> dict[str, Any]:
    for name, value in fixed.items():
        if plain(options.get(name, value)) != value:
            raise BadValue(f"the option {name} cannot be set here: it must be {value!r}")
    return {**options, **fixed}


@contextlib.contextmanager
def _own_complaints() -> Iterator[None]:
    """Undo `gym.make`'s rewording of a `TypeError`, which buries it under all the arguments."""
    try:
        yield
    except TypeError as error:
        if isinstance(error.__cause__, TypeError):
            raise error.__cause__ from None
        raise
