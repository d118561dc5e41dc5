"""What `train`, `selfplay` and `tournament` return."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka_agents.games import game_of
from igroteka_agents.league.tournament import ranking
from igroteka_agents.media.tables import Part, Shown, Table, figures_table, interval, scores_table
from igroteka_agents.policies.files import POLICY_FILE
from igroteka_agents.runs.folder import CURVE
from igroteka_agents.storage.writing import Place, check_picture, path_of

THIS_PLAYER = "An interval is that of this one player. Another seed of training makes another."


class Finished(Shown):
    """A run. It stands for its folder wherever a path or a policy is taken."""

    def __init__(
        self,
        folder: Path,
        evaluation: dict[str, Any],
        pictures: list[str],
        draw: Callable[[], None] | None,
    ) -> None:
        """With no way to `draw`, the run is that of another process, which has its folder."""
        self.folder, self.evaluation, self.policy = folder, evaluation, str(folder / POLICY_FILE)
        self._pictures, self._undrawn = pictures, [draw] if draw else []
        self.is_here = draw is not None
        self.promises_pictures = False  # it is worded before they are drawn

    def draw(self) -> None:
        """Put the pictures into the folder, if that was left for later."""
        while self._undrawn:  # it holds the learner, which is let go
            self._undrawn.pop()()

    def _contents(self, *files: str) -> str:
        drawn = (x for x in self._pictures if self.promises_pictures or (self.folder / x).exists())
        *others, last = *files, *drawn
        return f"{self.folder} has {', '.join(others)} and {last}."

    def __fspath__(self) -> str:
        return os.fspath(self.folder)


class Trained(Finished):
    def parts(self) -> Iterator[Part]:
        report = self.evaluation
        stat, players = report["main_stat"], report["players"]
        yield (
            f"{game_of(report)} after {report['steps']:,} steps with the seed {report['seed']}, on "
            f"{players['trained']['episodes']} unseen episodes "
            f"from seed {report['evaluation_seed']}:"
        )
        yield figures_table(stat, {name: each["stats"][stat] for name, each in players.items()})
        if cut := [f"{name} {x['truncated']}" for name, x in players.items() if x["truncated"]]:
            yield f"Episodes cut off by the step limit: {', '.join(cut)}."
        yield THIS_PLAYER
        yield self.folder / CURVE
        yield self._contents("the policy (policy.npz)", "these figures (evaluation.json)")


class Selfplayed(Finished):
    def parts(self) -> Iterator[Part]:
        report = self.evaluation
        yield (
            f"{game_of(report)} after {report['steps']:,} steps and {report['seconds'] / 60:.1f} "
            f"minutes of self-play with the seed {report['seed']}, on {report['matches']:,} unseen "
            f"matches each from seed {report['evaluation_seed']}:"
        )
        yield scores_table("against", report["results"])
        yield THIS_PLAYER
        yield self.folder / "rating.png"
        kept = self._contents("the player (policy.npz)", "the table of results (results.json)")
        yield f"{report['quarter']} is the nearest to a quarter of the way.\n{kept}"


class Standings(Shown, dict[str, Any]):
    """The JSON document of a tournament."""

    def save(self, path: Place) -> None:
        """Draw the matrix of scores in a `.png` file."""
        check_matrix(path := path_of(path))
        from igroteka_agents.league.plots import plot_matrix

        plot_matrix(path, self)

    def parts(self) -> Iterator[Part]:
        yield f"{game_of(self)}: {self['matches']:,} matches a pair, from seed {self['seed']}"
        names = ranking(self)
        rows = [["", "player", "Elo", "95% interval", *(f"v {n + 1}" for n in range(len(names)))]]
        for place, name in enumerate(names, start=1):
            rating, scores = self["ratings"][name], self["scores"][name]
            elo = f"{rating['elo']:z.0f}", interval(rating["ci95"], "{:z.0f}".format)
            cells = [f"{scores[other]:.1%}" if other in scores else "-" for other in names]
            rows.append([str(place), name, *elo, *cells])
        yield Table(rows, "><>>" + ">" * len(names))
        yield scores_table("pair", {f"{x['player']} v {x['opponent']}": x for x in self["pairs"]})


def check_matrix(path: Path) -> None:
    """Fail at once if `Standings.save` would."""
    if path.suffix.lower() != ".png":
        raise BadValue(f"{path}: the picture's name must end in .png")
    require("matplotlib", "train")
    check_picture(path)
