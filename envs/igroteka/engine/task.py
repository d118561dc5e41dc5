"""The game contract: all that the engine needs to know of a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gymnasium.spaces import Discrete, MultiDiscrete

from igroteka.engine.observation import Observation
from igroteka.engine.options import Choice, Integer, Option, Options
from igroteka.engine.records import Record
from igroteka.engine.state import SEATS, DuelState, GameState
from igroteka.entries import TASKS

if TYPE_CHECKING:
    from igroteka.viewer.screen import Screen

Scene = Callable[[Any, Any], None]  # rearranges a freshly reset (game, world), in plain Python


@dataclass(frozen=True)
class Rules:
    """A task's compiled functions. Only `reset` and `step` may write to the game.

    `world` is the task's named tuple of options and tables. If it has a field `scratch`, every
    thread gets its own, to work in.
    """

    reset: Callable[..., None]  # (game, world); the record is zeros but for seed and settings
    # (game, world, actions[seat, part]) -> seat 0's reward for one frame; seat 1 gets its negative
    step: Callable[..., float]
    stats: Callable[..., None]  # (game, world, seat, out)
    expert: Callable[..., None]  # (game, world, seat, bot, out[part])
    mask: Callable[..., None] | None = None  # (game, world, seat, out[action])


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str  # its short name in the registry
    state: type[GameState]
    stats: type[Record]
    main_stat: str
    rules: Rules
    world: Callable[[Options], Any]
    actions: tuple[tuple[str, ...], ...]  # the meanings in each part of an action
    observations: Mapping[str, Callable[[Options], Observation]]  # the first is the default
    rewards: tuple[str, ...]  # likewise
    step_limit: int | None
    scene_keys: tuple[str, ...]  # what `reset(options=...)` may hold
    read_scene: Callable[[Options, Options], Scene]  # (reset's options, the env's): checks them
    screen: Callable[[Options, Any], Screen]  # (options, world)
    fps: int  # frames of the game, before any frame skip
    has_text: bool = False
    own_options: Mapping[str, Option] = field(default_factory=dict)
    play_options: Options = field(default_factory=dict)  # the defaults when a person plays
    bots: tuple[str, ...] = ()  # from the weakest; the last is the expert
    opponent: str | None = None  # in a game for two, the bot that a lone agent plays by default

    @property
    def id(self) -> str:
        return TASKS[self.name].id

    @property
    def players(self) -> int:
        return 2 if issubclass(self.state, DuelState) else 1

    @property
    def has_masks(self) -> bool:
        return self.rules.mask is not None

    @property
    def render_modes(self) -> tuple[str, ...]:
        return ("human", "rgb_array", "ansi") if self.has_text else ("human", "rgb_array")

    @property
    def options(self) -> dict[str, Option]:
        """The options that all tasks have, then this one's own."""
        types = tuple(self.observations)
        return {
            "obs_type": Choice(types[0], "what the agent observes", types, observed=True),
            "reward": Choice(self.rewards[0], "what the agent is paid for", self.rewards),
            "render_mode": Choice(None, "how render() draws", (None, *self.render_modes)),
            "step_limit": Integer(self.step_limit, "steps until truncation", 1, optional=True),
            **self.own_options,
            **self.solo_options,
        }

    @property
    def solo_options(self) -> dict[str, Option]:
        """The options of a game for two that apply only when one agent plays a bot."""
        if self.players == 1:
            return {}
        return {
            "opponent": Choice(self.opponent, "the other player", self.bots, per_episode=True),
            "seat": Choice("random", "the agent's side", (*SEATS, "random"), per_episode=True),
        }

    def action_space(self) -> Discrete[Any] | MultiDiscrete[Any]:
        sizes = [len(part) for part in self.actions]
        return Discrete(sizes[0]) if len(sizes) == 1 else MultiDiscrete(sizes)
