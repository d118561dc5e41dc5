"""How strong the league's player is. Nothing that is played here is trained on."""

from typing import Any

from igroteka_agents.evaluation.matches import Rival, Tally, paired_seeds, summarise
from igroteka_agents.league.config import LeagueConfig
from igroteka_agents.league.results import Snapshot
from igroteka_agents.league.snapshots import Snapshots
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.progress import progress_bar
from igroteka_agents.seeds import held_out_seeds


class Examiner:
    def __init__(
        self, task: str, config: LeagueConfig, bots: tuple[str, ...], snapshots: Snapshots
    ) -> None:
        self.bots = tuple(dict.fromkeys((*bots, "random"))) if bots else ("random", "expert")
        self._task = task
        self._config = config
        self._snapshots = snapshots
        self._player = str((snapshots.folder / POLICY_FILE).absolute())

    def spot_check(self) -> None:
        """A few matches against each bot and the last measured snapshot, on random seats."""
        seeds = held_out_seeds(self._config.seed, self._config.measuring.matches)
        results = {}
        for name, spec in self._opponents(self._snapshots.table.last_measured()).items():
            with Rival(self._task, spec, seeds, self._config.options) as rival:
                results[name] = Tally.of(rival.play(self._player, "random"))
        self._snapshots.amend(results=results)

    def final(self, earlier: Snapshot, progress: bool) -> dict[str, dict[str, Any]]:
        """The full figures against each bot and an `earlier` snapshot, from both seats."""
        wanted, opponents = self._config.measuring, self._opponents(earlier)
        seeds = paired_seeds(wanted.seed, wanted.final_matches)
        scores = {}
        total = len(opponents) * wanted.final_matches
        with progress_bar("measuring", total, "matches", progress) as bar:
            for name, spec in opponents.items():
                with Rival(self._task, spec, seeds, self._config.options) as rival:
                    scores[name] = rival.play_both_seats(self._player)
                bar.update(wanted.final_matches)
        self._snapshots.amend(results={name: Tally.of(x) for name, x in scores.items()})
        return {name: summarise(played) for name, played in scores.items()}

    def _opponents(self, snapshot: Snapshot) -> dict[str, str]:
        return {bot: bot for bot in self.bots} | {snapshot.name: self._path(snapshot)}

    def _path(self, snapshot: Snapshot) -> str:
        return str((self._snapshots.folder / snapshot.name).absolute())
