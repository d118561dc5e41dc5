"""From a config's algorithm to its learner."""

from igroteka_agents.envs import Envs
from igroteka_agents.learners.cross_entropy import CrossEntropySearch
from igroteka_agents.learners.fast_ppo.learner import FastPPO
from igroteka_agents.learners.interface import Learner
from igroteka_agents.learners.settings import Algorithm, CrossEntropy, Device, Fast, ValueIteration
from igroteka_agents.learners.value_iteration import FittedValues


def learner_class(algorithm: Algorithm) -> type:
    own = {Fast: FastPPO, CrossEntropy: CrossEntropySearch, ValueIteration: FittedValues}
    if type(algorithm) in own:
        return own[type(algorithm)]
    from igroteka_agents.learners.sb3 import StableBaselines

    return StableBaselines


def build_learner(
    algorithm: Algorithm, envs: Envs, seed: int, stat: str, device: Device, threads: int
) -> Learner:
    if isinstance(algorithm, Fast):
        return FastPPO(envs, seed, device, stat, **algorithm.model_dump())
    if isinstance(algorithm, CrossEntropy):
        return CrossEntropySearch(envs, seed, threads, algorithm)
    if isinstance(algorithm, ValueIteration):
        return FittedValues(envs, seed, algorithm)
    from igroteka_agents.learners.sb3 import StableBaselines  # takes a second

    return StableBaselines(envs, seed, device, stat, algorithm)
