"""The league's opponents for anyone's learner."""

import functools
from typing import Any

from igroteka.support.documents import Typed, validate
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import make_duels, versus
from igroteka_agents.league.config import Opponents
from igroteka_agents.league.opposing import Reporting
from igroteka_agents.league.pool import EVEN, Opponent, Player, Pool
from igroteka_agents.loading.specs import load_policy
from igroteka_agents.policies.interface import NetworkPolicy
from igroteka_agents.policies.network import Network
from igroteka_agents.values import Count, Seed

FIRST = "random"


class _Arguments(Typed):
    seed: Seed
    lineup_steps: Count


class LeagueEnvs(Reporting):
    """A one-player vector env, whose opponents are the snapshots that it has been given.

    The newest plays `self_share` of the matches. The others go mostly to the snapshots that the
    learner loses to. `seed` is that of these draws. Other keywords are options of the environment.
    """

    def __init__(
        self,
        task: str,
        matches: int,
        *,
        seed: int = 0,
        self_share: float = 0.5,
        narrow_share: float = 0.0,
        priority: float = 2.0,
        lineup_snapshots: int = 2,
        lineup_steps: int = 256,
        **options: Any,
    ) -> None:
        shares = {"self_share": self_share, "narrow_share": narrow_share}
        drawing = {"priority": priority, "lineup_snapshots": lineup_snapshots}
        settings = validate(Opponents, shares | drawing, "LeagueEnvs")
        given = validate(_Arguments, {"seed": seed, "lineup_steps": lineup_steps}, "LeagueEnvs")
        self._lineup_steps = given.lineup_steps
        self._duels = make_duels(task, matches, options)
        self._pool = pool = Pool(settings, self._duels.num_envs // 2)
        self._versus = versus(self._duels, self._pool, "random")
        super().__init__(self._versus, self._note)
        self._players: dict[str, Player] = {}
        self._form = pool.form
        pool.join(self._versus, given.seed)
        self.add_snapshot(FIRST, FIRST)

    @property
    def scores(self) -> dict[str, float]:
        """The learner's recent score against each snapshot, from the oldest."""
        return dict(self._form)

    def add_snapshot(self, policy: Any, name: str | None = None) -> str:
        """From now on new matches may meet it. Returns its name in `scores`.

        It is a Stable-Baselines3 model, which is copied, or whatever `load_policy` takes.
        """
        name = f"snapshot {len(self._form)}" if name is None else str(name)
        if name in self._form:
            raise BadValue(f"there is a snapshot called {name!r} already")
        if hasattr(policy, "get_vec_normalize_env"):
            from igroteka_agents.sb3.loading import frozen_policy

            policy = functools.partial(frozen_policy, policy)
        player = load_policy(policy, self._duels)
        # A network is shown only its own matches, which is several times faster.
        network = player.source if isinstance(player, NetworkPolicy) else None
        self._players[name] = network if isinstance(network, Network) else player
        self._form[name] = EVEN
        self._line_up()
        return name

    def step(self, actions: Any) -> Any:
        if self._since_lineup >= self._lineup_steps:
            self._line_up()
        self._since_lineup += 1
        return super().step(actions)

    def _note(self, match: int, score: float) -> None:
        self._pool.note(self._pool.finish(match), score)

    def _line_up(self) -> None:
        self._since_lineup = 0
        newest = Opponent(*list(self._players.items())[-1])
        self._pool.line_up(newest, self._pool.draw_snapshots(self._players.__getitem__))
