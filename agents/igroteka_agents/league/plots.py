"""Drawing the progress of a league or an exploiter, and a tournament's results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from igroteka_agents.games import game_of
from igroteka_agents.league.results import Ledger
from igroteka_agents.league.tournament import ranking
from igroteka_agents.media.curves import plain_text, plot_curve, save_figure, wrapped
from igroteka_agents.printable import printable

SCORE_UNIT = "score (a win is 1, a draw 0.5)"

_LONGEST_LABEL = 28  # characters
_DARK_CELL = 0.3  # a score this far from even needs white text


def plot_ratings(path: Path, task: str, table: Ledger, bots: Sequence[str]) -> None:
    title, ratings = f"Self-play on {task}", table.ratings()
    curve = [(each.steps, ratings[each.name]) for each in table.snapshots if each.name in ratings]
    levels = {bot: ratings[bot] for bot in sorted(bots, key=lambda bot: -ratings[bot])}
    plot_curve(path, title, "Elo", {"snapshots": curve}, levels, linear=True)


def plot_scores(path: Path, task: str, table: Ledger, bots: Sequence[str]) -> None:
    scores = {
        f"against {bot}": [
            (each.steps, each.results[bot].score) for each in table.snapshots if bot in each.results
        ]
        for bot in bots
    }
    plot_curve(path, f"Self-play on {task}", SCORE_UNIT, scores, {})


def plot_exploiter(path: Path, report: dict[str, Any]) -> None:
    final = [[report["steps"], report["score"]]]
    curves = {
        "matches that ended in training": report["curve"],
        f"the exploiter, on {report['matches']} unseen matches": final,
    }
    title = f"An exploiter of {report['policy']} on {game_of(report)}, seed {report['seed']}"
    plot_curve(path, title, SCORE_UNIT, curves, {"even": 0.5})


@plain_text()
def plot_matrix(path: Path, result: dict[str, Any]) -> None:
    """A tournament's scores, each row's player against each column's, from the strongest."""
    names = ranking(result)
    scores = np.array([[result["scores"][a].get(b, np.nan) for b in names] for a in names])
    side = 2 + 0.6 * max(len(names), 4)  # inches
    figure = Figure(figsize=(side + 2.5, side), layout="constrained")
    axes = figure.subplots()
    cells = axes.imshow(scores, cmap="RdBu", vmin=0, vmax=1)
    figure.colorbar(cells, label=f"the row's {SCORE_UNIT}")
    for row, column in np.argwhere(~np.isnan(scores)).tolist():
        score = scores[row, column]
        colour = "white" if abs(score - 0.5) > _DARK_CELL else "black"
        axes.text(column, row, f"{score:.0%}", ha="center", va="center", color=colour)
    places = range(len(names))
    rated = [f"{_label(name)}\nElo {round(result['ratings'][name]['elo'])}" for name in names]
    axes.set_xticks(places, list(map(_label, names)), rotation=30, ha="right")
    axes.set_yticks(places, rated)
    played = f"{result['matches']:,} matches a pair, from seed {result['seed']}"
    axes.set_title(f"{wrapped(game_of(result), 45)}\n{played}")
    save_figure(figure, path)


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= _LONGEST_LABEL else f"...{name[3 - _LONGEST_LABEL :]}"
