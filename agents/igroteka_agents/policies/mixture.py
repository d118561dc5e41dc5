"""A player that draws one of several networks for each episode, and the file that holds it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from igroteka_agents.envs import BadValue, Document, Env, Envs, spaces_of
from igroteka_agents.policies.choosing import in_space, sample
from igroteka_agents.policies.interface import Policy, Thinker, Thoughts, check_lanes
from igroteka_agents.policies.network import Header, Network, noise_of
from igroteka_agents.storage.archives import read_archive, write_archive
from igroteka_agents.storage.formats import Format

MIXTURE_FORMAT = Format("mixture")
MOST_MEMBERS = 16
_UNDRAWN = -1


class _Member(Document):
    chance: Annotated[float, Field(gt=0, le=1)]
    network: Header


class _Header(Document):
    members: list[_Member] = Field(min_length=1, max_length=MOST_MEMBERS)


@dataclass(frozen=True)
class Mixture:
    members: tuple[Network, ...]
    chances: tuple[float, ...]

    @property
    def header(self) -> Header:
        """What its members share."""
        return self.members[0].header

    def __call__(self, envs: Env | Envs, source: object = "the mixture") -> Policy:
        """A mixture is a factory of policies."""
        for member in self.members:
            member.header.fit.check(envs, source)
        count, space, noise_for = getattr(envs, "num_envs", 1), spaces_of(envs)[1], noise_of(envs)
        states = [member.blank_state(count) for member in self.members]
        sizes, drawn = self.members[0].header.fit.action_sizes, np.full(count, _UNDRAWN)
        scores = np.broadcast_to(np.log(self.chances), (count, len(self.chances)))
        last: list[tuple[NDArray[np.intp], Callable[[], Thoughts]]] = []

        def policy(observations: NDArray[Any], masks: NDArray[Any], starts: Any) -> NDArray[Any]:
            check_lanes(observations, count)
            starts = np.logical_or(starts, drawn == _UNDRAWN)
            noise = noise_for(len(sizes) + 1)  # the last number is the draw's
            drawn[starts] = sample(scores, [len(self.members)], noise[:, -1:])[starts]
            choices = np.zeros((count, len(sizes)), np.int64)
            last.clear()
            for number in np.unique(drawn):
                lanes, state = np.flatnonzero(drawn == number), states[number]
                state[starts] = 0
                seen, held = (observations[lanes], masks[lanes]), state[lanes]
                own_noise = functools.partial(_first_columns, noise[lanes])
                chosen, thoughts = self.members[number].act(*seen, held, own_noise)
                choices[lanes], state[lanes] = chosen.reshape(len(lanes), -1), held
                last.append((lanes, thoughts))
            return in_space(choices, space)

        def all_thoughts() -> Thoughts:
            order = np.concatenate([lanes for lanes, _ in last]).argsort()
            chances, values = zip(*(thoughts() for _, thoughts in last), strict=True)
            known = all(each is not None for each in values)
            return Thoughts(np.vstack(chances)[order], np.hstack(values)[order] if known else None)

        return Thinker(policy, all_thoughts)

    def save(self, path: str | PathLike[str]) -> None:
        pairs = zip(self.chances, self.members, strict=True)
        header = _Header(members=[_Member(chance=x, network=each.header) for x, each in pairs])
        arrays = {
            f"{number}.{name}": array
            for number, member in enumerate(self.members)
            for name, array in member.arrays().items()
        }
        write_archive(Path(path), MIXTURE_FORMAT, header, arrays)

    @classmethod
    def load(cls, path: Path) -> "Mixture":
        header, arrays = read_archive(path, MIXTURE_FORMAT, _Header)
        members = []
        for number, member in enumerate(header.members):
            names = [name for name in arrays if name.startswith(f"{number}.")]
            own = {name.partition(".")[2]: arrays.pop(name) for name in names}
            members.append(Network.of(member.network, own, f"{path}: member {number}"))
        if arrays:
            raise BadValue(f"{path}: {next(iter(arrays))!r} belongs to none of its members")
        return cls(tuple(members), tuple(member.chance for member in header.members))


def _first_columns(rows: NDArray[Any], count: int) -> NDArray[Any]:
    return rows[:, :count]
