"""The game contract: all that the author of a task declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from igroteka.engine.observation import Observation
from igroteka.engine.options import Choice, Number, Option, Options
from igroteka.engine.records import Record
from igroteka.engine.state import SEATS, DuelState, GameState, TurnState
from igroteka.support.mistakes import BadType

RETURN, OUTCOME = "return", "outcome"  # the stats that the engine may add

Scene = Callable[[Any, Any], None]  # rearranges a freshly reset (game, world), in plain Python
Observer = Observation | Callable[[Options], Observation]


@dataclass(frozen=True, kw_only=True, eq=False)
class Declaration:
    state: type[GameState]
    reset: Callable[..., None]  # (game, world); the record is zeros but for seed and settings
    # (game, world, actions[seat, part]) -> seat 0's reward for one frame; seat 1 gets its negative
    step: Callable[..., float]
    # Their names, or those in each part; parts may have names too.
    actions: Sequence[str] | Sequence[Sequence[str]] | Mapping[str, Sequence[str]]
    observations: Observation | Mapping[str, Observer]  # the first is the default

    id: str = ""  # by default own/STATE-v0
    summary: str = ""
    say_action: Callable[[Sequence[int]], str] | None = None  # in words, from each part's choice
    step_limit: int | None = 10_000
    mask: Callable[..., None] | None = None  # (game, world, seat, out[action])
    stats: type[Record] = Record
    write_stats: Callable[..., None] | None = None  # (game, world, seat, out)
    main_stat: str = RETURN
    own_options: Mapping[str, Option] = field(default_factory=dict)
    rewards: tuple[str, ...] = ("default",)  # the first is the default
    usual_reward: Any = None  # another default: one of those, or a table of stats
    world: Callable[[Options], Any] | None = None  # by default, of the options alone
    expert: Callable[..., None] | None = None  # (game, world, seat, bot, out[part])
    bots: tuple[str, ...] = ()  # from the weakest; the last is the expert
    opponent: str | None = None  # in a game for two, the bot that a lone agent plays by default
    redraw: Callable[..., None] | None = None  # (game, world, seat): all that the seat has not seen
    secret: Callable[[Options], str | None] | None = None  # why that cannot be done, if so
    scene_keys: tuple[str, ...] = ()  # what `reset(options=...)` may hold
    read_scene: Callable[[Options, Options], Scene] | None = None  # (reset's options, the env's)
    screen: Callable[..., Any] | None = None  # (game) -> RGB array, or a class of `Screen`
    fps: int = 10  # frames of the game, before any frame skip
    real_time: bool = False  # it goes on while no key is down, which the first action stands for
    usual_sticking: float = 0.0  # the default of its `repeat_action_probability`
    has_text: bool = False
    play_options: Options = field(default_factory=dict)  # the defaults when a person plays
    safe: bool = True  # false leaves indices and arithmetic to the machine, for speed

    @property
    def players(self) -> int:
        return 2 if issubclass(self.state, DuelState) else 1

    @property
    def takes_turns(self) -> bool:
        return issubclass(self.state, TurnState)

    @cached_property
    def parts(self) -> tuple[tuple[str, ...], ...]:
        """The names of the choices in each part of an action."""
        given = self.actions
        return _action_parts([*given.values()] if isinstance(given, Mapping) else given)

    @property
    def part_names(self) -> tuple[str, ...]:
        if isinstance(self.actions, Mapping):
            return tuple(map(str, self.actions))
        return tuple(f"part {number + 1}" for number in range(len(self.parts)))

    def in_words(self, action: Sequence[int]) -> str:
        if self.say_action:
            return str(self.say_action(action))
        choices = [part[choice] for part, choice in zip(self.parts, action, strict=True)]
        if isinstance(self.actions, Mapping) and len(choices) > 1:
            choices = list(map("{}: {}".format, self.part_names, choices))
        return ", ".join(choices)

    @cached_property
    def observers(self) -> Mapping[str, Observer]:
        """By `obs_type`."""
        given = self.observations
        if isinstance(given, Mapping):
            return given
        if not isinstance(given, Observation):
            raise BadType(
                "observations must be kit.Observation.of_array(observe, shape), "
                f"kit.Observation.of_record(observe, View) or a dict of those, not {given!r}"
            )
        return {"pixels" if len(given.space.shape) == 3 else "vector": given}

    @property
    def game_options(self) -> dict[str, Option]:
        """Those that bear on the game itself."""
        sticking = Number(
            self.usual_sticking, "that a frame keeps the last one's action", 0, 1, per_episode=True
        )
        timed = {"repeat_action_probability": sticking} if self.real_time else {}
        return {**self.own_options, **timed, **self.solo_options}

    @property
    def solo_options(self) -> dict[str, Option]:
        """The options of a game for two that apply only when one agent plays a bot."""
        if self.players == 1:
            return {}
        return {
            "opponent": Choice(self.opponent, "the other player", self.bots, per_episode=True),
            "seat": Choice("random", "the agent's side", (*SEATS, "random"), per_episode=True),
        }


def _action_parts(actions: Any) -> tuple[tuple[str, ...], ...]:
    def are_names(names: Any) -> bool:
        listed = isinstance(names, list | tuple) and all(isinstance(x, str) for x in names)
        return listed and 0 < len(names) == len(set(names))

    parts = [actions] if are_names(actions) else actions
    if not (isinstance(parts, list | tuple) and parts and all(map(are_names, parts))):
        raise BadType(
            "actions must be different names, as in ('left', 'right'), or a tuple or a dict of "
            f"those for each part of an action, not {actions!r}"
        )
    return tuple(map(tuple, parts))
