"""Which environments a policy can play."""

from typing import Annotated, Any

from pydantic import Field

from igroteka_agents.envs import BadValue, Document, Env, Envs, action_sizes, game_in, spaces_of
from igroteka_agents.limits import MOST_NUMBERS

UNNAMED = "an environment without an id"

Size = Annotated[int, Field(ge=1, le=MOST_NUMBERS)]


class Fit(Document):
    task: str
    observation_options: dict[str, Any]
    observation_shape: list[Size] = Field(max_length=8)
    action_sizes: list[Size] = Field(min_length=1)

    @classmethod
    def of(cls, envs: Env | Envs) -> "Fit":
        observations, actions = spaces_of(envs)
        game, spec = game_in(envs), envs.unwrapped.spec
        return cls(
            task=game.task.id if game else spec.id if spec else UNNAMED,
            observation_options=game.observation_options if game else {},
            observation_shape=list(observations.shape or ()),
            action_sizes=action_sizes(actions),
        )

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
        if self._shapes != here._shapes:
            raise BadValue(f"{source}: is for {self._shapes}, but this task has {here._shapes}")

    @property
    def _shapes(self) -> str:
        return f"observations of shape {self.observation_shape} and {self.action_sizes} actions"
