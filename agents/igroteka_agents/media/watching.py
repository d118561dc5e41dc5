"""`watch`: one episode of a policy, in a window or as a rollout."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from igroteka.support.documents import Typed, validate
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import Options, first_stats, make_duels, make_envs
from igroteka_agents.evaluation.episodes import Episodes
from igroteka_agents.evaluation.replays import REPLAY_FORMAT, Recorder
from igroteka_agents.games import changed_options
from igroteka_agents.limits import MOST_PAGE_STEPS
from igroteka_agents.loading.own_game import own_options
from igroteka_agents.loading.specs import default_spec, load_policy
from igroteka_agents.media.player import Seat
from igroteka_agents.media.rollouts import (
    Rollout,
    check_file,
    check_scale,
    file_steps,
    show_in_window,
)
from igroteka_agents.policies.interface import Estimates, NetworkPolicy, Spec, spec_name
from igroteka_agents.seeds import MAX_SEED
from igroteka_agents.storage.archives import check_replaceable
from igroteka_agents.storage.writing import Place, path_of


class _Arguments(Typed):
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None
    steps: Annotated[int, Field(ge=1, le=2**62)] | None


def watch(
    task: str,
    policy: Spec | None = None,
    seed: int | None = None,
    *,
    versus: Spec | None = None,
    steps: int | None = None,
    out: Place | None = None,
    record: Place | None = None,
    window: bool = False,
    scale: int = 1,
    progress: bool = True,
    options: Options | None = None,
    **more_options: Any,
) -> Rollout:
    """Play one episode, or one match from the left seat. In a notebook the result is a player.

    With `window` it is shown as it is played. Other keywords are options of the environment.
    """
    given = validate(_Arguments, {"seed": seed, "steps": steps}, "watch")
    check_scale(scale)
    file, kept = (None if place is None else path_of(place) for place in (out, record))
    if file is not None:
        check_file(file, given.steps)
    if kept is not None:
        check_replaceable(kept, REPLAY_FORMAT)
        if file is not None and file.resolve() == kept.resolve():
            raise BadValue(f"--out and --record both name {file}")
    asked, seats = {**(options or {}), **more_options}, 1 if versus is None else 2
    with own_options(task, [policy, versus], asked, seats) as options:
        episode = Performance(task, policy, given.seed, options, versus)
    with contextlib.closing(episode.envs) as envs:
        most = given.steps or (None if window else file_steps(envs))
        moments = itertools.islice(episode.moments(), most and most + 1)
        try:
            if window:
                show_in_window(envs, (x for _ in moments for x in envs.film()), scale)
            else:
                for _ in moments:
                    pass
        finally:  # what was played is worth keeping after Ctrl-C too
            if kept is not None and episode.recorder.steps:
                episode.recorder.replay().save(kept)
        rollout = episode.rollout(progress)
        if file is not None:
            rollout.save(file, scale)
        return rollout


class Performance:
    """One episode of a policy, played as its moments are taken and recorded on the way.

    With `versus` it is a match, in which that policy has the right seat.
    """

    def __init__(
        self,
        task: str,
        spec: Spec | None,
        seed: int | None,
        options: Options,
        versus: Spec | None = None,
    ) -> None:
        make = make_envs if versus is None else make_duels
        self.envs = make(task, 1, options, render_mode="rgb_array", autoreset_mode="Disabled")
        self._specs = {"policy": default_spec(self.envs) if spec is None else spec}
        if versus is not None:
            self._specs["versus"] = versus
        self._policies = [load_policy(each, self.envs) for each in self._specs.values()]
        self._estimates: list[list[Estimates]] = [[] for _ in self._policies]
        if seed is None:
            self.envs.reset()
            seed = int(self.envs.episode_seeds()[0])
        seats: Literal[1, 2] = 1 if versus is None else 2
        self._seed, self._episode = seed, Episodes(self.envs, self._act, [seed], seats)
        self._recorded = 0 if versus is None else slice(None)  # the one lane, or both
        first = self._episode.observations[self._recorded]
        self.recorder = Recorder(self.envs, seed, first, seats=seats)

    def moments(self) -> Iterator[None]:
        """The start, and then after each step."""
        yield
        for *step, _ in self._episode.steps():
            self.recorder.add(*(part[self._recorded] for part in step))
            yield

    def rollout(self, progress: bool) -> Rollout:
        names = {role: spec_name(spec) for role, spec in self._specs.items()}
        summary = {
            "task": self.envs.task.id,
            "changed_options": changed_options(self.envs),
            **names,
            "seed": self._seed,
            "steps": self.recorder.steps,
            "ended": not self._episode.playing,
            "stats": first_stats(self.envs),
        }
        seats, replay = list(map(Seat, names.values(), self._estimates)), self.recorder.replay()
        return Rollout(self.envs, replay, seats, summary, self.recorder.steps, progress)

    def _act(self, *seen: Any) -> Any:
        actions = []
        for lane, policy in enumerate(self._policies):
            actions.append(policy(*seen)[lane])
            if isinstance(policy, NetworkPolicy) and self.recorder.steps < MOST_PAGE_STEPS:
                own = (None if rows is None else rows[lane] for rows in policy.estimates())
                self._estimates[lane].append(Estimates._make(own))
        return np.array(actions)
