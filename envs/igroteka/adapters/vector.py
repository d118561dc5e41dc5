"""A batch of games as a Gymnasium vector environment, equal to `SyncVectorEnv` over single ones."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from igroteka.adapters.attributes import LaneAttributes
from igroteka.adapters.base import BatchShell
from igroteka.adapters.step_limits import with_limit
from igroteka.engine.batch import Batch, Outputs
from igroteka.engine.checks import ActionCheck, check_seed
from igroteka.engine.kernels import Mode
from igroteka.engine.options import Choice, Flag, Integer, Options, is_list, resolve
from igroteka.engine.task import Task
from igroteka.engine.turns import StepPart
from igroteka.registry import load_task
from igroteka.support.limits import MOST_LANES, MOST_THREADS
from igroteka.support.mistakes import BadType, BadValue, refuse_unknown

Array = NDArray[Any]

VECTOR_OPTIONS = {
    "num_threads": Integer(1, "threads that share a step", 1, MOST_THREADS),
    "autoreset_mode": Choice(
        AutoresetMode.NEXT_STEP.value,
        "when a finished lane starts again",
        tuple(mode.value for mode in AutoresetMode),
    ),
    "copy": Flag(True, "whether every call returns arrays of its own"),
    "max_episode_steps": Integer(None, "Gymnasium's step limit; -1 is none", -1, optional=True),
}


class GameVectorEnv(BatchShell, LaneAttributes, VectorEnv[Array, Array, Array]):
    def __init__(self, task: Task, games: int, seats: int, options: dict[str, Any]) -> None:
        """With two `seats`, game i has lanes 2i and 2i + 1."""
        count = Integer(1, "", 1, MOST_LANES // seats).check("num_envs", games) or 1
        refuse_unknown(options, task.options | VECTOR_OPTIONS, "option")
        options = with_limit(options)
        own = _take_vector_options(options)
        self.attach(Batch(task, count, options, own["num_threads"], seats))

        self.num_envs = self.batch.lanes
        self.copy = own["copy"]
        self.autoreset_mode = AutoresetMode(own["autoreset_mode"])
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space = self.batch.observation.space
        self.single_action_space = task.action_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._observation_space: Any = None
        self._mode = Mode[self.autoreset_mode.name]
        self._resets_by_hand = self._mode == Mode.DISABLED
        self._check_actions = ActionCheck(self.batch.action_sizes, (self.num_envs,))
        self._stat_names = task.stat_names
        self._presence_keys = [f"_{name}" for name in task.stat_names]
        self._has_masks = task.has_masks
        self._everywhere = np.ones(self.num_envs, np.bool_)
        self._outputs: Outputs | None = None
        self._made = True

    @property
    def observation_space(self) -> Any:
        """Made on demand, as its bounds take several times the memory of the observations."""
        if self._observation_space is None:
            self._observation_space = batch_space(self.single_observation_space, self.num_envs)
        return self._observation_space

    @observation_space.setter
    def observation_space(self, space: Any) -> None:
        self._observation_space = space

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_outputs": None}  # copying would part its views from their arrays

    def __del__(self) -> None:
        """Some versions of Gymnasium would close an env when any wrapper of it is collected."""

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        chosen = None
        if options is not None and "reset_mask" in options:
            options = dict(options)
            chosen = self._check_reset_mask(options.pop("reset_mask"))
        scene = self.batch.read_scene(options)
        outputs = self.batch.reset(seed, scene, lambda: self.np_random, chosen)
        self.closed = False
        if not is_list(seed):
            super().reset(seed=check_seed(seed))
        self.display.refresh()
        if chosen is not None:
            chosen = chosen.repeat(self.batch.seats)
            outputs.masks[~chosen] = 0
        return outputs.observations, self._mask_info(outputs.masks, chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        checked = self._check_actions(actions)
        if self._resets_by_hand and (finished := self._unrestarted()).any():
            raise ResetNeeded(
                f"lane {finished.argmax() * self.batch.seats} has ended and autoreset is disabled: "
                "call reset(options={'reset_mask': ...}) first"
            )
        outputs = (not self.copy and self._outputs) or self.batch.allocate(self._mode)
        if outputs is self._outputs:
            outputs.stats_memory.fill(0)
        endings = self.batch.advance(self._mode, checked, outputs)
        if not self.copy and self._outputs is None:
            self._outputs = outputs
        if self.render_mode == "human":
            self.display.refresh()
        info = self._mask_info(outputs.masks) if self._has_masks else {}
        if endings:
            info |= self._ending_info(outputs)
        return outputs.observations, outputs.rewards, outputs.terminated, outputs.truncated, info

    def render(self) -> tuple[Any, ...]:
        return self.display.render()

    def close_extras(self, **kwargs: Any) -> None:
        self.batch.closed = True
        self.display.close()

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions make sense now, a row for each lane."""
        return self.batch.masks()

    def expert_action(self, bot: str | None = None) -> NDArray[np.int64]:
        """What the built-in expert, or a named bot, would do now in each lane."""
        return self.batch.expert_actions(bot)

    def waiting(self) -> NDArray[np.bool_]:
        """The lanes whose actions the next step ignores, as it is the other seat's move."""
        self.batch.require_started()
        return self.batch.waiting()

    def episode_stats(self) -> dict[str, Array]:
        """Each lane's figures so far."""
        stats = self.batch.stats()
        return {name: stats[name].copy() for name in stats.dtype.names or ()}

    def episode_seeds(self) -> NDArray[np.uint64]:
        """The seeds with which `reset` would start the current episodes again."""
        return self.batch.seeds()

    def get_state(self, lanes: Any = None) -> NDArray[np.uint8]:
        """Snapshots, a row for each game."""
        return self.batch.get_state(lanes)

    def set_state(self, state: NDArray[np.uint8], seed: Any = None, lanes: Any = None) -> Array:
        """Put snapshots, or one for all, into `lanes`; return every lane's observation."""
        return self.batch.set_state(state, lanes, seed).observations

    def park(self, lanes: Any) -> None:
        """Stop these games until their next reset: steps skip them, and they observe zeros."""
        self.batch.park(lanes)

    def _unrestarted(self) -> NDArray[np.bool_]:
        finished = self.batch.finished()
        if self.task.takes_turns:
            finished &= self.batch.games["step_part"] != StepPart.NOTHING
        return finished

    def _check_reset_mask(self, given: Any) -> NDArray[np.bool_]:
        """The games of which the mask names a lane."""
        if (mask := np.asarray(given)).dtype != np.bool_:
            raise BadType(f"reset_mask must be an array of booleans, not {given!r}")
        if mask.shape != (self.num_envs,):
            raise BadValue(f"reset_mask must have shape ({self.num_envs},), not {mask.shape}")
        if not mask.any():
            raise BadValue("reset_mask must choose at least one lane")
        return np.asarray(mask.reshape(-1, self.batch.seats).any(axis=1))

    def _mask_info(self, masks: Array, present: Array | None = None) -> dict[str, Any]:
        if not masks.size:
            return {}
        present = (self._everywhere if present is None else present).copy()
        return {"action_mask": masks, "_action_mask": present}

    def _ending_info(self, outputs: Outputs) -> dict[str, Any]:
        ended, stats, figures = outputs.ended, outputs.final_stats, {}
        for name in self._stat_names:
            figures[name] = stats[name]
        for key in self._presence_keys:
            figures[key] = ended.copy()
        last = {"stats": figures, "_stats": ended}
        if outputs.final_observations is outputs.observations:
            return last

        lanes = np.flatnonzero(ended)
        observations = np.full(self.num_envs, None, object)
        observations[lanes] = np.fromiter(outputs.final_observations[lanes], object, len(lanes))
        masks = np.zeros_like(outputs.masks)
        masks[lanes] = 1
        return {
            "final_obs": observations,
            "_final_obs": ended.copy(),
            "final_info": self._mask_info(masks, ended) | last,
            "_final_info": ended.copy(),
        }


def _take_vector_options(options: dict[str, Any]) -> Options:
    """Move the options of vector envs out of `options`, and check them."""
    given = {name: options.pop(name) for name in VECTOR_OPTIONS if name in options}
    if isinstance(given.get("autoreset_mode"), AutoresetMode):
        given["autoreset_mode"] = given["autoreset_mode"].value
    return resolve(VECTOR_OPTIONS, given)


def make(task: str, num_envs: int = 1, **options: Any) -> GameVectorEnv:
    """The vector entry point of every id."""
    return GameVectorEnv(load_task(task), num_envs, 1, options)
