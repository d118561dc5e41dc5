"""The game contract: all that the engine needs to know of a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gymnasium.spaces import Discrete, MultiDiscrete

from igroteka import registry
from igroteka.engine import declarations, layout
from igroteka.engine.observation import Observation
from igroteka.engine.options import Choice, Integer, Need, Number, Option, Options, resolve
from igroteka.engine.records import Record, labelled_dtype
from igroteka.engine.rewards import Reward
from igroteka.engine.state import SEATS, DuelState, GameState
from igroteka.entries import short_name
from igroteka.mistakes import BadType, BadValue, Mistake

Scene = Callable[[Any, Any], None]  # rearranges a freshly reset (game, world), in plain Python
Observer = Observation | Callable[[Options], Observation]


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    """A game, and how agents meet it. Of its functions only `reset` and `step` write to the game.

    They are marked `@compiled`. `world` is a named tuple of the options and tables that all games
    share. If it has a field `scratch`, every thread gets its own, to work in.
    """

    state: type[GameState]
    reset: Callable[..., None]  # (game, world); the record is zeros but for seed and settings
    # (game, world, actions[seat, part]) -> seat 0's reward for one frame; seat 1 gets its negative
    step: Callable[..., float]
    actions: Sequence[str] | Sequence[Sequence[str]]  # their names, or those in each part
    observations: Observation | Mapping[str, Observer]  # the first is the default

    id: str = ""  # by default own/STATE-v0
    summary: str = ""
    step_limit: int | None = 10_000
    mask: Callable[..., None] | None = None  # (game, world, seat, out[action])
    stats: type[Record] = Record
    write_stats: Callable[..., None] | None = None  # (game, world, seat, out)
    main_stat: str = layout.RETURN
    own_options: Mapping[str, Option] = field(default_factory=dict)
    rewards: tuple[str, ...] = ("default",)  # the first is the default
    usual_reward: Any = None  # another default: one of those, or a table of stats
    world: Callable[[Options], Any] | None = None  # by default, of the options alone
    expert: Callable[..., None] | None = None  # (game, world, seat, bot, out[part])
    bots: tuple[str, ...] = ()  # from the weakest; the last is the expert
    opponent: str | None = None  # in a game for two, the bot that a lone agent plays by default
    scene_keys: tuple[str, ...] = ()  # what `reset(options=...)` may hold
    read_scene: Callable[[Options, Options], Scene] | None = None  # (reset's options, the env's)
    screen: Callable[..., Any] | None = None  # (game) -> RGB array, or a class of `Screen`
    fps: int = 10  # frames of the game, before any frame skip
    real_time: bool = False  # it goes on while no key is down, which the first action stands for
    usual_sticking: float = 0.0  # the default of its `repeat_action_probability`
    has_text: bool = False
    play_options: Options = field(default_factory=dict)  # the defaults when a person plays

    def __post_init__(self) -> None:
        declarations.check_state(self.state)
        self._settle(id=self.id or f"own/{self.state.__name__}-v0")
        if self.players == 2:
            bots = self.bots or ("expert" if self.expert else "random",)
            self._settle(bots=bots, opponent=self.opponent or bots[-1])
        try:
            declarations.check(self)
            names = self.stat_names
            if self.main_stat not in names:
                raise BadValue(f"main_stat must be one of {names}, not {self.main_stat!r}")
        except Mistake as error:
            raise type(error)(f"{self.id}: {error}") from None

    def _settle(self, **fields: Any) -> None:
        vars(self).update(fields)

    def posed(self, id_: str, summary: str, main_stat: str, **defaults: Any) -> Task:
        """The same game as another problem: under another id, and with other defaults."""
        chosen = resolve(self.options, defaults)
        obs_type = chosen["obs_type"]
        return replace(
            self,
            id=id_,
            summary=summary,
            main_stat=main_stat,
            observations={obs_type: self.observers[obs_type], **self.observers},
            usual_reward=chosen["reward"],
            step_limit=chosen["step_limit"],
            opponent=chosen.get("opponent"),
            usual_sticking=chosen.get("repeat_action_probability", 0.0),
            own_options={
                name: replace(kind, default=chosen[name]) for name, kind in self.own_options.items()
            },
        )

    def __deepcopy__(self, _: Any) -> Task:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return registry.load_task, (registry.address(self.id),)

    @property
    def name(self) -> str:
        return short_name(self.id)

    @property
    def players(self) -> int:
        return 2 if issubclass(self.state, DuelState) else 1

    @cached_property
    def parts(self) -> tuple[tuple[str, ...], ...]:
        """The names of the choices in each part of an action."""
        return declarations.action_parts(self.actions)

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

    @cached_property
    def layout(self) -> layout.Layout:
        return layout.complete(self)

    @cached_property
    def stat_names(self) -> tuple[str, ...]:
        return labelled_dtype(self.layout.stats).names or ()

    @property
    def has_masks(self) -> bool:
        return self.mask is not None

    @property
    def render_modes(self) -> tuple[str, ...]:
        pictures = ("human", "rgb_array") if self.screen else ()
        return (*pictures, "ansi") if self.has_text else pictures

    @property
    def options(self) -> dict[str, Option]:
        """The options that all tasks have, then this one's own."""
        types, reward = tuple(self.observers), self.usual_reward or self.rewards[0]
        return {
            "obs_type": Choice(types[0], "what the agent observes", types, observed=True),
            "reward": Reward(reward, "what is paid for", self.rewards, self.stat_names),
            "render_mode": Choice(None, "how render() draws", (None, *self.render_modes)),
            "step_limit": Integer(self.step_limit, "steps until truncation", 1, optional=True),
            **self.game_options,
        }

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

    def idle(self, options: Options) -> dict[str, Need]:
        """Those of `options` that are not as usual, and that the others leave with no effect."""
        declared = self.options
        needy = [name for name, kind in declared.items() if kind.needs and name in options]
        if not needy:
            return {}
        chosen = resolve(declared, {name: options[name] for name in declared if name in options})
        unusual = (name for name in needy if chosen[name] != declared[name].default)
        return {name: need for name in unusual if (need := declared[name].unmet(chosen))}

    def without_idle(self, options: Options) -> dict[str, Any]:
        idle = self.idle(options)
        return {name: value for name, value in options.items() if name not in idle}

    def require_expert(self) -> None:
        if self.expert is None:
            raise BadValue(f"{self.id} has no expert: its Task may be given one")

    def observation(self, options: Options) -> Observation:
        observer = self.observers[options["obs_type"]]
        made = observer if isinstance(observer, Observation) else observer(options)
        declarations.check_observation(made)
        return made

    def action_space(self) -> Discrete[Any] | MultiDiscrete[Any]:
        sizes = [len(part) for part in self.parts]
        return Discrete(sizes[0]) if len(sizes) == 1 else MultiDiscrete(sizes)
