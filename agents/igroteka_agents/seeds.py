"""The seeds of evaluations and of runs, which never meet."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from igroteka.support.documents import Document
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import hash_seed
from igroteka_agents.limits import MOST_EPISODES

MAX_SEED = 2**64 - 1
# The first of an evaluation, by default: far past the seeds that people type, or take from a clock.
EVALUATION_SEED = 10**15
_HELD_OUT_STREAM = -1  # training's streams are its step counts


class Series(Document):
    """Episodes on consecutive seeds, of which `num_envs` are played at once."""

    episodes: Annotated[int, Field(ge=1, le=MOST_EPISODES)]
    seed: Annotated[int, Field(ge=0)]
    num_envs: Annotated[int, Field(ge=1)] = 1

    @model_validator(mode="after")
    def _seeds_have_64_bits(self) -> Self:
        if self.seeds[-1] > MAX_SEED:
            raise BadValue(f"seed must be at most {MAX_SEED - self.episodes + 1}, not {self.seed}")
        return self

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.episodes)

    @property
    def lanes(self) -> int:
        return min(self.num_envs, self.episodes)


def stream_seed(seed: int, stream: int) -> int:
    """A 64-bit seed, far from those of other runs and streams, and from any small one."""
    return hash_seed((hash_seed(seed) + stream) & MAX_SEED)


def held_out_seeds(seed: int, count: int) -> range:
    """Of episodes that neither the run with this seed nor its final evaluation plays."""
    first = stream_seed(seed, _HELD_OUT_STREAM) // 2  # leaves room for those that follow
    return range(first, first + count)
