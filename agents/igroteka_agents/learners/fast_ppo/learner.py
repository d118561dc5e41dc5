"""The algorithm: collect a rollout, estimate advantages, and descend the clipped loss."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt
from torch import Tensor, nn

from igroteka_agents.envs import (
    MOST_THREADS,
    BadType,
    BadValue,
    Document,
    Envs,
    Typed,
    action_sizes,
    check_memory,
    native,
    validate,
)
from igroteka_agents.evaluation.seeds import stream_seed
from igroteka_agents.learners.devices import torch_device
from igroteka_agents.learners.fast_ppo import export, loss
from igroteka_agents.learners.fast_ppo.lanes import Lanes
from igroteka_agents.learners.fast_ppo.model import Model
from igroteka_agents.learners.fast_ppo.optimiser import Optimiser
from igroteka_agents.learners.fast_ppo.rollout import Rollout
from igroteka_agents.learners.fast_ppo.sampling import draw
from igroteka_agents.learners.fast_ppo.view import Scaling, View
from igroteka_agents.learners.interface import Notes, Remaining, Update, diverged
from igroteka_agents.learners.settings import SB3_NAMES, CountOrZero, Device, Fast
from igroteka_agents.learners.tensors import load_tensors, save_tensors
from igroteka_agents.learners.threads import limited_threads
from igroteka_agents.limits import check_weights
from igroteka_agents.policies.fit import Fit
from igroteka_agents.policies.layers import floats_of
from igroteka_agents.policies.network import Network

SCALER_STEPS = 2  # of a rollout, from which the observations' mean and spread are learned


class _Arguments(Typed):
    seed: NonNegativeInt
    device: Device


class _Budget(Document):
    steps: CountOrZero
    threads: Annotated[int, Field(ge=1, le=MOST_THREADS)]


class FastPPO:
    """PPO for any vector env with a `Box` observation, and `Discrete` or `MultiDiscrete` actions.

    `settings` are the keys of a config's `algorithm`. Masks are read from `info["action_mask"]`.
    An update reports the `stat` of the episodes that ended, or else their returns.
    """

    def __init__(
        self,
        envs: Envs,
        seed: int = 0,
        device: Device | torch.device = "cpu",
        stat: str | None = None,
        **settings: Any,
    ) -> None:
        if not hasattr(envs, "single_observation_space"):
            raise BadType(f"FastPPO needs a Gymnasium vector env, as from gym.make_vec, not {envs}")
        given = validate(_Arguments, {"seed": seed, "device": str(device)}, "FastPPO")
        seed = given.seed
        self.settings = validate(Fast, settings, "FastPPO")
        self.steps = 0
        self._envs, self._seed, self._stat = envs, seed, stat
        self._device = torch_device(given.device)
        if self.settings.imitation:
            native(envs).task.require_expert()
        self._sizes = action_sizes(envs.single_action_space)
        self._view = View.of(envs, self.settings)
        with torch.device("meta"):  # it takes no memory
            sketch = Model(self._view, sum(self._sizes), self.settings)
        check_weights(sum(weights.numel() for weights in sketch.parameters()))
        self._check_minibatch(sketch, envs.num_envs)
        self._rollout = Rollout(self._view, self.settings.n_steps, envs.num_envs, self._sizes)
        random = torch.Generator().manual_seed(stream_seed(seed, 0))
        with torch.random.fork_rng([]):  # torch's layers draw weights, which are replaced below
            self.model = Model(self._view, sum(self._sizes), self.settings)
        self.model.initialise(random)
        self.model.to(self._device)
        matrices = self.model.hidden_matrices()
        self._optimiser = Optimiser(self.model, matrices, self.settings.muon_factor)
        self._lanes: Lanes | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Fast.model_fields or name in _Arguments.model_fields:
            raise BadValue(f"{name} would be ignored here: pass {name}= to a new FastPPO")
        super().__setattr__(name, value)

    def _check_minibatch(self, model: Model, lanes: int) -> None:
        """Each layer's float32 outputs are held, and so are their gradients."""
        size = min(self.settings.batch_size, self.settings.n_steps * lanes)
        width = sum(x.out_features for x in model.modules() if isinstance(x, nn.Linear))
        check_memory(f"a minibatch of {size:,} steps", 8 * size * model.rows * width)

    def learn(self, steps: int, threads: int = 1) -> Self:
        """Train for so many more steps, over which the learning rate takes its whole course."""
        budget = validate(_Budget, {"steps": steps, "threads": threads}, "learn")
        steps, end = budget.steps, self.steps + budget.steps
        with limited_threads(budget.threads):
            while self.steps < end:
                self.update(lambda done: (end - done) / steps)
        return self

    def update(self, remaining: Remaining) -> Update:
        self._rescale()
        lanes, settings = self._lanes or self._start(), self.settings
        left, state = remaining(self.steps), self._state
        rate = settings.rate(left)
        imitation = settings.imitation.weight(left) if settings.imitation else 0.0
        self._collect(lanes, ask_expert=imitation > 0)
        figures = self._descend(state, rate, imitation)
        figures |= {"train/learning_rate": rate} | lanes.figures()
        self.steps += self._rollout.rewards.size
        scores, lanes.scores = lanes.scores, []
        return Update(scores, figures)

    def _start(self) -> Lanes:
        """The step count picks the stream, so a resumed run does not meet its episodes again."""
        seed = stream_seed(self._seed, self.steps)
        self._random = np.random.default_rng(seed)
        self._state = torch.zeros(self._envs.num_envs, self.settings.memory, device=self._device)
        self._memories = self._view.blank_memories(self._envs.num_envs)
        self._lanes = Lanes(self._envs, seed, self._stat)
        return self._lanes

    def _rescale(self) -> None:
        """Learn from the last rollout how to scale the next one's numbers."""
        scaler, numbers = self.model.scaler, self._rollout.numbers
        if self._lanes and numbers.size:
            some = self._tensor(numbers[self._random.integers(len(numbers), size=SCALER_STEPS)])
            scaler.observe(scaler.restore(some.view(-1, len(scaler.mean))))
        parts = (floats_of(x.repeat(self._view.rows)) for x in (scaler.mean, 1 / scaler.spread))
        self._scaling = Scaling(*parts)

    @torch.no_grad()
    def _collect(self, lanes: Lanes, ask_expert: bool) -> None:
        rollout, sizes = self._rollout, np.array(self._sizes)
        for t, noise in enumerate(self._random.random(rollout.actions.shape, np.float32)):
            self._memories[lanes.starts] = 0
            inputs = self._memories, rollout.numbers[t], rollout.pixels[t]
            self._view.split(lanes.observations, self._scaling, *inputs)
            rollout.starts[t], rollout.masks[t] = lanes.starts, lanes.masks
            seen = rollout.numbers[t], rollout.pixels[t], rollout.starts[t], rollout.masks[t]
            logits, rollout.values[t], self._state = self._think(seen, self._state)
            draw(sizes, logits, rollout.masks[t], noise, rollout.actions[t], rollout.log_chances[t])
            if ask_expert:
                rollout.advice[t] = lanes.expert_choices()
            step = lanes.step(rollout.actions[t])
            rollout.rewards[t], rollout.ended[t] = step.rewards, step.ended
            rollout.weights[t] = ~step.void
            if step.cut.size:  # the game would have gone on, so its value is still due
                masks = self._view.guess_masks(step.last_seen)
                future = self._value(step.last_seen, False, masks, step.cut)
                rollout.rewards[t, step.cut] += self.settings.gamma * future
        rollout.values[-1] = self._value(lanes.observations, lanes.starts, lanes.masks, slice(None))

    def _descend(self, state: Tensor, rate: float, imitation: float) -> dict[str, float]:
        """`state` is the memory's at the start of the rollout."""
        rollout, settings, model = self._rollout, self.settings, self.model
        advantages = rollout.advantages(settings.gamma, settings.gae_lambda)
        returns, counted = advantages + rollout.values[:-1], rollout.weights > 0
        model.value_scaler.observe(self._tensor(returns[counted]))
        advantages -= advantages[counted].mean()
        model.advantage_scaler.observe(self._tensor(advantages[counted]))
        columns = [
            *map(self._tensor, (rollout.numbers, rollout.pixels, rollout.starts)),
            *map(self._tensor, (rollout.masks, rollout.actions, rollout.log_chances)),
            model.advantage_scaler(self._tensor(advantages)),
            model.value_scaler(self._tensor(returns)),
            self._tensor(rollout.weights),
            self._tensor(rollout.advice),
        ]
        figures = []
        for (numbers, pixels, starts, masks, *rest), first in self._minibatches(columns, state):
            outputs, _ = model(numbers, pixels, starts, masks, first)
            targets = loss.Targets(*(column.flatten(0, 1) for column in (masks, *rest)))
            terms = self._sizes, settings, imitation
            figures.append(loss.backward(outputs.flatten(0, 1), targets, *terms))
            if not math.isfinite(self._optimiser.step(rate, settings.max_grad_norm)):
                raise diverged()
            drift = figures[-1][loss.FIGURES.index("approx_kl")]
            if settings.target_kl is not None and drift > 1.5 * settings.target_kl:
                break
        means = np.mean(figures, axis=0).tolist()
        return {f"train/{name}": mean for name, mean in zip(loss.FIGURES, means, strict=True)}

    def _minibatches(
        self, columns: list[Tensor], state: Tensor
    ) -> Iterator[tuple[list[Tensor], Tensor]]:
        """With a memory each has whole lanes. Without one, every step is a lane of its own."""
        if not self.settings.memory:
            columns = [column.flatten(0, 1)[None] for column in columns]
        steps, lanes = columns[0].shape[:2]
        count = min(max(round(steps * lanes / self.settings.batch_size), 1), lanes)
        for _ in range(self.settings.n_epochs):
            for chosen in self._tensor(self._random.permutation(lanes)).tensor_split(count):
                first_state = state[chosen] if self.settings.memory else state
                yield [column.index_select(1, chosen) for column in columns], first_state

    def _think(
        self, seen: tuple[NDArray[Any], ...], state: Tensor
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], Tensor]:
        """One step's outputs, its values, and the memory's next state."""
        outputs, state = self.model(*(self._tensor(x[None]) for x in seen), state)
        values = self.model.value_scaler.restore(outputs[0, :, -1])
        return outputs[0].cpu().numpy(), values.cpu().numpy(), state

    def _value(
        self, observations: NDArray[Any], starts: Any, masks: NDArray[np.bool_], lanes: Any
    ) -> NDArray[np.float32]:
        count, rollout = len(observations), self._rollout
        starts, memories = np.full(count, starts), self._memories[lanes].copy()
        memories[starts] = 0
        numbers, pixels = (np.empty_like(x[0, :count]) for x in (rollout.numbers, rollout.pixels))
        self._view.split(observations, self._scaling, memories, numbers, pixels)
        return self._think((numbers, pixels, starts, masks), self._state[lanes])[1]

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def policy(self) -> Network:
        if not all(weights.isfinite().all() for weights in self.model.state_dict().values()):
            raise diverged()
        return export.network(self.model, self._view, Fit.of(self._envs), self.settings)

    def save_for_sb3(self, path: Path, game: object = None) -> None:
        """Stable-Baselines3 has no twin of a memory, a planner or these convolutions."""
        model = self.model
        if not any((model.memory, model.planning, model.eye, self._view.has_image)):
            from igroteka_agents.policies.sb3.twin import save_twin

            critic = export.value_layers(self.model, self._view)
            shared = self.settings.model_dump(include=SB3_NAMES)
            save_twin(path, self._envs, self.policy(), critic, shared, self.steps)

    def save(self, path: Path, notes: Notes) -> None:
        save_tensors(path, self._stateful(), self.steps, notes)

    def load(self, path: Path) -> Notes:
        progress = load_tensors(path, self._stateful())
        self.steps, self._lanes = progress.steps, None
        return progress.notes

    def _stateful(self) -> nn.Module:
        return nn.ModuleDict({"model": self.model, "optimiser": self._optimiser})
