"""Which environments a policy can play."""

import itertools
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import Env, Envs, action_sizes, game_in, spaces_of
from igroteka_agents.limits import MOST_NUMBERS
from igroteka_agents.policies.wrappers import (
    Wrapper,
    are_the_games_own,
    change_first_observations,
    known_wrappers,
    unknown_wrappers,
)

CHECKED_STEPS = 32  # at first, and then one in so many, under a wrapper that we do not know
UNNAMED = "an environment without an id"

Size = Annotated[int, Field(ge=1, le=MOST_NUMBERS)]


class Fit(Document):
    task: str
    observation_options: dict[str, Any]
    observation_shape: list[Size] = Field(max_length=8)
    action_sizes: list[Size] = Field(min_length=1)
    wrappers: list[Wrapper] = Field(default=[])  # that changed the observations it learned from

    @classmethod
    def of(cls, envs: Env | Envs) -> "Fit":
        observations, actions = spaces_of(envs)
        game, spec = game_in(envs), envs.unwrapped.spec
        return cls(
            task=game.task.id if game else spec.id if spec else UNNAMED,
            observation_options=game.observation_options if game else {},
            observation_shape=list(observations.shape or ()),
            action_sizes=action_sizes(actions),
            wrappers=known_wrappers(envs),
        )

    @classmethod
    def before_training(cls, envs: Envs) -> "Fit":
        """A game of ours can be asked later what it showed. Another env is tried now."""
        fit = cls.of(envs)
        changes = not (fit.wrappers or game_in(envs)) and change_first_observations(envs)
        return fit.model_copy(update={"wrappers": unknown_wrappers(envs)}) if changes else fit

    def seeing(self, envs: Envs, observations: Any) -> "Fit":
        """With the wrappers as they stand, now that these observations have come out of them."""
        wrappers, unknown = known_wrappers(envs), unknown_wrappers(envs)
        if unknown and not wrappers:
            changes = self.wrappers or (game_in(envs) and not are_the_games_own(envs, observations))
            wrappers = unknown if changes else []
        return self.model_copy(update={"wrappers": wrappers})

    def watch(self, envs: Env | Envs, source: object) -> Callable[[Any], None]:
        """`check` now. Returns the check of what the policy is then shown."""
        self.check(envs, source)
        unknown = unknown_wrappers(envs) if game_in(envs) and not self.wrappers else []
        calls = itertools.count()

        def check(observations: Any) -> None:
            call = next(calls)
            due = unknown and (call < CHECKED_STEPS or call % CHECKED_STEPS == 0)
            if due and not are_the_games_own(envs, observations):
                raise BadValue(
                    f"{source}: learned from the game's own observations, and is shown others, "
                    f"under {_named(unknown)}"
                )

        return check

    def check(self, envs: Env | Envs, source: object) -> None:
        here, game = Fit.of(envs), game_in(envs)
        if self.task != here.task and UNNAMED not in (self.task, here.task):
            raise BadValue(f"{source}: is a policy for {self.task}, not for {here.task}")
        if game and self.task == here.task:
            # An option that a later release adds is absent from older files, which had its default.
            defaults = {name: game.task.options[name].default for name in here.observation_options}
            for name, value in (defaults | self.observation_options).items():
                given = here.observation_options.get(name)
                if (given or None) != (value or None):  # to a game, None is 0
                    raise BadValue(
                        f"{source}: was trained with the option {name}={value!r}, "
                        f"but this environment has {name}={given!r}"
                    )
        self._check_wrappers(
            here.wrappers or (unknown_wrappers(envs) if self.wrappers else []), source
        )
        if self._shapes != here._shapes:
            raise BadValue(f"{source}: is for {self._shapes}, but this task has {here._shapes}")

    def _check_wrappers(self, here: list[Wrapper], source: object) -> None:
        if len(here) == len(self.wrappers) and all(map(Wrapper.is_like, self.wrappers, here)):
            return
        other = " with other statistics" * (_named(here) == _named(self.wrappers))
        raise BadValue(
            f"{source}: learned from observations under {_named(self.wrappers)}, but this "
            f"environment has {_named(here)}{other}. Play it as it was trained; a learner of ours "
            "normalizes observations itself, and needs no wrapper for that"
        )

    @property
    def _shapes(self) -> str:
        return f"observations of shape {self.observation_shape} and {self.action_sizes} actions"


def _named(wrappers: list[Wrapper]) -> str:
    return " and ".join(each.name for each in wrappers) or "no wrapper that changes them"
