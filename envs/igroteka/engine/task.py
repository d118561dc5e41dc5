"""A declaration that has been checked, with all that follows from it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gymnasium.spaces import Discrete, MultiDiscrete

from igroteka.engine import layout, vetting
from igroteka.engine.declaration import Declaration
from igroteka.engine.observation import Observation
from igroteka.engine.options import Choice, Integer, Need, Option, Options, resolve
from igroteka.engine.records import labelled_dtype
from igroteka.engine.rewards import Reward
from igroteka.support.ids import short_name
from igroteka.support.mistakes import BadValue, Mistake


@dataclass(frozen=True, kw_only=True, eq=False)
class Task(Declaration):
    """A game, and how agents meet it. Only `reset`, `step` and `redraw` write to the game.

    They are marked `@compiled`. `world` is a named tuple of the options and tables that all games
    share. If it has a field `scratch`, every thread gets its own, to work in.
    """

    def __post_init__(self) -> None:
        vetting.check_state(self.state)
        self._settle(id=self.id or f"own/{self.state.__name__}-v0")
        if self.players == 2:
            bots = self.bots or ("expert" if self.expert else "random",)
            self._settle(bots=bots, opponent=self.opponent or bots[-1])
        try:
            vetting.check(self)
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

    @property
    def name(self) -> str:
        return short_name(self.id)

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

    def secret_under(self, options: Options) -> str | None:
        """Why a simulator cannot be fair, if it cannot."""
        if self.redraw is None:
            return "its Task has no `redraw`, which may be kit.hides_nothing"
        return self.secret(options) if self.secret else None

    def observation(self, options: Options) -> Observation:
        observer = self.observers[options["obs_type"]]
        made = observer if isinstance(observer, Observation) else observer(options)
        vetting.check_observation(made)
        return made

    def action_space(self) -> Discrete[Any] | MultiDiscrete[Any]:
        sizes = [len(part) for part in self.parts]
        return Discrete(sizes[0]) if len(sizes) == 1 else MultiDiscrete(sizes)
