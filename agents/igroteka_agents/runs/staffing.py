"""How many workers a run takes. No clock is asked, as the number decides its weights."""

import multiprocessing
from typing import Any

import joblib
import torch
from torch import Tensor

from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadValue
from igroteka_agents import names
from igroteka_agents.learning.generators import Generators
from igroteka_agents.learning.learner import Learner
from igroteka_agents.runs.config import RunConfig, within_thread_limit

PROCESS_BYTES = 300 * 2**20

# Rough costs, in microseconds of a very fast core; only their ratios count.
# Workers divide what a lane's step costs, but not what the calls do.
_A_STEP, _A_WEIGHT, _AN_ACTIVATION = 1.0, 2e-5, 1e-3
_A_CALL_OF_LANES, _A_MINIBATCH = 150.0, 800.0
_START = 2.5e6
_LEAST_SHARE = 1.0  # of a worker's update, against what the calls cost


def check_workers(config: RunConfig, learner: Learner, count: int) -> None:
    if count > 1 and not learner.takes_workers:
        raise BadValue(f"{config.algorithm.name} takes one worker; for more cores, --torch-threads")
    if count > (most := _most(learner)):
        raise BadValue(
            f"this run's lanes and minibatch are for at most {most} workers, not {count}"
        )
    if config.workers:
        check_memory(f"{count} workers", count * PROCESS_BYTES)


def usual_workers(config: RunConfig, learner: Learner, steps: int) -> int:
    """For so many more steps. Only its author knows whether a user's learner can be shared."""
    chosen_apart = config.torch_threads or multiprocessing.parent_process()
    ours = learner.takes_workers and not names.is_foreign(config.algorithm.name)
    if chosen_apart or not (ours and learner.plays_lanes and learner.device.type == "cpu"):
        return 1
    settings, step = learner.settings, _microseconds_a_step(learner)
    calls_a_step = 1 + getattr(settings, "simulations", 0)
    rollout = settings.n_steps * learner.envs.num_envs * calls_a_step
    minibatches = settings.n_epochs * max(rollout / calls_a_step / settings.batch_size, 1)
    calls = settings.n_steps * calls_a_step * _A_CALL_OF_LANES + minibatches * _A_MINIBATCH
    fed = int(rollout * step / (_LEAST_SHARE * calls))
    repaid = int(steps * step / (2 * _START))
    if (wanted := min(fed, repaid, _most(learner))) < 2:
        return 1
    return within_thread_limit(
        min(wanted, joblib.cpu_count(), joblib.cpu_count(only_physical_cores=True))
    )


def _most(learner: Learner) -> int:
    """Each needs a lane, and a row of every minibatch; with a state, a whole lane of it."""
    lanes, settings = learner.envs.num_envs, learner.settings
    rows = getattr(settings, "batch_size", lanes)
    if learner.model.state_size and hasattr(settings, "batch_size"):
        rows //= getattr(settings, "n_steps", 1)
    return int(max(min(lanes, rows), 1))


def _microseconds_a_step(learner: Learner) -> float:
    """By the weights, and by the numbers that a backward pass would read."""
    model, kept = learner.model, list[Tensor]()
    weights = {each.untyped_storage().data_ptr() for each in model.parameters()}

    def keep(tensor: Tensor) -> Any:
        kept.extend([tensor] * (tensor.untyped_storage().data_ptr() not in weights))

    buffers = [each.clone() for each in model.buffers()]
    with Generators().swapped_in(), torch.autograd.graph.saved_tensors_hooks(keep, lambda x: x):
        model(learner.lanes.inputs)
    for buffer, before in zip(model.buffers(), buffers, strict=True):
        buffer.copy_(before)
    activations = sum(map(torch.numel, kept)) / learner.envs.num_envs
    products = sum(map(torch.numel, model.parameters())) * _A_WEIGHT + activations * _AN_ACTIVATION
    return float(_A_STEP + products * (1 + 2 * learner.settings.n_epochs) / 3 * 2)
