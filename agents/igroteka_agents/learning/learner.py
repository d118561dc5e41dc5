"""The base of every algorithm: handed envs, a seed and settings, it does one update at a time."""

import itertools
import math
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, NonNegativeInt
from torch import Tensor

from igroteka.support.documents import Document, Typed, validate
from igroteka.support.limits import MOST_THREADS, check_memory
from igroteka.support.mistakes import BadType, BadValue
from igroteka_agents import names
from igroteka_agents.envs import Envs, game_in
from igroteka_agents.games import Game
from igroteka_agents.learning import checkpoints, settings, starting
from igroteka_agents.learning.arithmetic import in_update
from igroteka_agents.learning.checkpoints import Notes
from igroteka_agents.learning.devices import torch_device
from igroteka_agents.learning.export import Exporter, Sample
from igroteka_agents.learning.fitting import fitted
from igroteka_agents.learning.generators import Generators
from igroteka_agents.learning.lanes import Lanes, Step
from igroteka_agents.learning.model import Inputs, Model
from igroteka_agents.learning.optimizer import Diverged, Optimizer
from igroteka_agents.learning.threads import limited_threads
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.network import Network, Objective, Values
from igroteka_agents.seeds import stream_seed
from igroteka_agents.teams.copies import averaged_backward, kept_alike
from igroteka_agents.teams.team import current_team
from igroteka_agents.values import CountOrZero, Device

_NOT_STATE = "envs", "settings", "seed", "stat", "steps", "scores", "random", "_as_built"


class Progress(NamedTuple):
    """What came of one update."""

    scores: list[float]  # the `stat` of the episodes that ended, or else their returns
    figures: dict[str, float]  # for the log


class _Arguments(Typed):
    seed: NonNegativeInt
    device: Device


class _Budget(Document):
    steps: CountOrZero
    threads: Annotated[int, Field(ge=1, le=MOST_THREADS)]


class Learner:
    """A subclass declares its `Settings`, makes what it needs in `build`, and writes `update`."""

    Settings: ClassVar[Any] = settings.Settings
    values: ClassVar[Values] = "critic"  # where the model's values come from
    keeps_to_masks: ClassVar[bool] = True
    plays_lanes: ClassVar[bool] = True  # else its envs only say which game it is
    plays_itself: ClassVar[bool] = False  # whether a league gives it both seats, and no opponents
    takes_workers: ClassVar[bool] = True  # whether several processes can share its run
    most_threads: ClassVar[int] = 1  # that it takes by default
    checkpoint_name: ClassVar[str] = "checkpoints/{}.npz"  # in a run's folder, by its steps

    settings: Any
    model: Model
    optimizer: Optimizer
    lanes: Lanes
    random: np.random.Generator

    def __init__(
        self,
        envs: Envs,
        seed: int = 0,
        device: Device | torch.device = "cpu",
        *,
        start: Any = None,
        stat: str | None = None,
        **given: Any,
    ) -> None:
        """`given` are the keys of a config's `algorithm`. `start` is a policy to begin from."""
        name = type(self).__name__
        if not hasattr(envs, "single_observation_space"):
            raise BadType(f"{name} needs a Gymnasium vector env, as from gym.make_vec, not {envs}")
        arguments = validate(_Arguments, {"seed": seed, "device": str(device)}, name)
        origin = None if start is None else starting.read_start(start, envs)
        if origin is not None:
            given = starting.adopted(type(self), origin, given, kept=given)
        self.settings = validate(self.Settings, given, name)
        self.envs, self.seed, self.stat = envs, arguments.seed, stat
        self.device, self.team = torch_device(arguments.device), current_team()
        self.steps = self.updates = 0
        self.scores: list[float] = []
        self.has_start, self._fit = origin is not None, Fit.before_training(envs)
        self.random = np.random.default_rng(stream_seed(self.seed, 0))
        with Generators(stream_seed(self.seed, 0), self.device).swapped_in():
            self.build()
            if "model" not in vars(self):
                raise BadType(f"{name}.build must call super().build(), or set self.model")
            if origin is not None:
                starting.take_over(self.model, origin)
        self._restart()
        self._as_built = self._unheld() if type(self).save is Learner.save else {}
        self._exporter = getattr(self.model.network, "exporter", Exporter)(self.model)
        if names.is_foreign(self.model.architecture.network):
            self.policy()  # one that cannot be exported is told so before it is trained

    def build(self) -> None:
        """Make the model, its optimizer and the lanes. Inside, torch's generator is seeded."""
        architecture = fitted(starting.architecture_in(self.settings), self.envs)
        chosen, fields = str(architecture.network), self.Settings.model_fields
        for key in sorted(names.OF_LAYERS - names.keys_of(chosen)):
            if getattr(architecture, key) != fields[key].default:
                raise BadValue(f"{key} would have no effect, as the network {chosen} takes none")
        envs = getattr(names.network(chosen), "wrap", lambda envs: envs)(self.envs)
        self.model = Model(envs, architecture, self.values).to(self.device)
        self._check_memory()
        rules = self.settings.muon_factor, self.settings.max_grad_norm, self.settings.weight_decay
        self.optimizer = Optimizer(self.model, self.model.heads, *rules)
        self.lanes = Lanes(envs, self.model, self.stat, self.device)

    def update(self, remaining: float) -> dict[str, float] | None:
        """Play and learn once, with this share of the budget left. Returns figures for the log."""
        raise BadType(f"{type(self).__name__} must have a method update(self, remaining)")

    @torch.no_grad()
    def values_of(self, inputs: Inputs) -> Tensor:
        """In units of reward."""
        return self.model.value_normalizer.restore(self.model(inputs).values)

    def final_values(self, step: Step) -> Tensor:
        """What is still due in the lanes that were truncated, and 0 in the others."""
        values = torch.zeros_like(step.rewards)
        if step.final is not None:
            values[step.truncated] = self.values_of(step.final)
        return values

    def learn(self, steps: int, threads: int = 1) -> Self:
        """Train for so many more steps, over which the learning rate takes its whole course."""
        budget = validate(_Budget, {"steps": steps, "threads": threads}, "learn")
        end = self.steps + budget.steps
        with limited_threads(budget.threads):
            while self.steps < end:
                self.advance((end - self.steps) / budget.steps)
        return self

    def advance(self, remaining: float) -> Progress:
        """One `update`. Before it the scales and the rate are set, and after it steps counted."""
        with self.team.joined():
            self.team.weight = self.envs.num_envs
            before, figures = self.steps, self._prepare(remaining)
            with (
                self._generators.swapped_in(),
                in_update(),
                kept_alike(self.model, self.team),
                averaged_backward(vars(self).values() if self.team.size > 1 else (), self.team),
            ):
                logged = self.update(remaining) or {}
        for name, value in logged.items():
            if math.prod(getattr(value, "shape", ())) != 1:
                raise BadType(f"the figure {name!r} that update returns must be one number")
            figures[name] = float(value)
        if lanes := vars(self).get("lanes"):
            self.steps += lanes.steps if self.steps == before else 0
            self.scores, lanes.scores, lanes.steps = self.scores + lanes.scores, [], 0
            figures |= lanes.figures()
            self._fit = self._fit.seeing(
                self.envs, lanes.observations[..., : self._fit.observation_shape[-1]]
            )
        if self.team.size > 1:
            figures = self._pooled(before, figures)
        if self.steps == before and not (lanes and lanes.sampled):
            raise BadValue(
                f"{type(self).__name__}.update must step self.lanes, or add to self.steps"
            )
        scores, self.scores, self.updates = self.scores, [], self.updates + 1
        return Progress(scores, figures)

    def policy(self) -> Network:
        """A copy of the policy as it stands, which needs neither torch nor the network's code."""
        self.check_finite()
        samples = getattr(self.settings, "samples", False)
        with limited_threads(1), Generators().swapped_in():
            network = self._exporter(self._sample(), self._fit, self.keeps_to_masks, samples)
        network.header = network.header.model_copy(update={"objective": self._objective()})
        return network

    def check_finite(self) -> None:
        if not all(each.isfinite().all() for each in self.model.parameters()):
            raise Diverged

    def state_dict(self) -> dict[str, Any]:
        """What a checkpoint holds: the attributes that are plain data, or have a state."""
        return checkpoints.states_of(self._own)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        checkpoints.restored(vars(self), state, self.device)

    def save(self, path: Path, notes: Notes | None = None) -> None:
        lost = [name for name, mark in self._unheld().items() if mark != self._as_built.get(name)]
        checkpoints.save(Path(path), self.state_dict(), self.steps, notes or Notes.blank(), lost)

    def load(self, path: Path) -> Notes:
        """Go on from a checkpoint, with new episodes."""
        self.steps, notes = checkpoints.load(Path(path), self)
        self._restart()
        return notes

    def take_over(self, state: dict[str, Any], steps: int) -> None:
        """Go on from where another process stands, with new episodes."""
        self.load_state_dict(state)
        self.steps = steps
        self._restart()

    def upgraded(self, name: str) -> str:
        """Today's name of a tensor in a checkpoint of version 1."""
        return checkpoints.upgraded(name)

    def leave_files(self, folder: Path, game: Game) -> None:
        """Write what a finished run has besides its policy file."""

    def restart(self, seed: int) -> None:
        """Begin new episodes: after `build`, and after a checkpoint is loaded."""
        if "lanes" in vars(self):
            self.lanes.reset(seed)

    def __setattr__(self, name: str, value: Any) -> None:
        settled = "_generators" in vars(self) and name not in vars(self)
        if settled and name in self.Settings.model_fields and value != getattr(self.settings, name):
            raise BadValue(
                f"{name} would be ignored here: pass {name}= to a new {type(self).__name__}"
            )
        super().__setattr__(name, value)

    @property
    def _own(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name not in _NOT_STATE}

    def _unheld(self) -> dict[str, object]:
        """Whoever extends `state_dict` answers for what it holds."""
        return checkpoints.unheld(self._own) if type(self).state_dict is Learner.state_dict else {}

    def _check_memory(self) -> None:
        """Now, and not when its folder has been made."""
        inputs, widths = self.model.spec.inputs, self.model.architecture.hidden
        steps = getattr(self.settings, "n_steps", 0) * self.envs.num_envs
        size = 1 if self.envs.single_observation_space.dtype == np.uint8 else 4
        check_memory(f"a rollout of {steps:,} steps", steps * inputs * size)
        rows = min(getattr(self.settings, "batch_size", 0), steps)
        check_memory(f"a minibatch of {rows:,} steps", 8 * rows * (inputs + sum(widths)))

    def _restart(self) -> None:
        """The step count picks the stream, so a resumed run does not meet its episodes again."""
        seed = self.team.seed(stream_seed(self.seed, self.steps))
        self.random, self._generators = np.random.default_rng(seed), Generators(seed, self.device)
        self._follows_inputs = not self.has_start or starting.hold_outputs(self.model)
        with self._generators.swapped_in():
            self.restart(seed)

    def _prepare(self, remaining: float) -> dict[str, float]:
        if (lanes := vars(self).get("lanes")) and lanes.sampled:
            if self._follows_inputs:
                self.model.normalizer.observe(torch.cat(lanes.sampled))
            lanes.sampled.clear()
        if not isinstance(vars(self).get("optimizer"), Optimizer):
            return {}
        ends = self.settings.learning_rate, self.settings.final_learning_rate
        self.optimizer.rate = settings.scheduled(*ends, remaining)
        self.optimizer.rate *= starting.warmth(self.updates) if self.has_start else 1
        return {"train/learning_rate": self.optimizer.rate}

    def _pooled(self, steps_before: int, figures: dict[str, float]) -> dict[str, float]:
        """Take in the steps and the scores of all workers. Returns the means of their figures."""
        steps, scores, tables = zip(
            *self.team.gather((self.steps - steps_before, self.scores, figures)), strict=True
        )
        self.steps, self.scores = steps_before + sum(steps), [*itertools.chain(*scores)]
        return {k: fmean(x[k] for x in tables if k in x) for table in tables for k in table}

    def _objective(self) -> Objective | None:
        gamma, game = getattr(self.settings, "gamma", None), game_in(self.envs)
        if game is None or not (isinstance(gamma, int | float) and 0 <= gamma <= 1):
            return None
        return Objective(gamma=gamma, reward=game.options["reward"])

    def _sample(self) -> Sample:
        """Real observations, on which an export is checked."""
        if "lanes" in vars(self):
            return Sample(self.lanes.observations, self.lanes.inputs.masks, self.lanes.inputs.state)
        return Sample.of_games(self.envs)
