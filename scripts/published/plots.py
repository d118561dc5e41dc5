"""The learning curves of all tasks in one picture."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from igroteka_agents.media.curves import draw_curves, save_figure
from published import protocol
from published.results import Results

COLUMNS = 3


def plot_baselines(path: Path, results: Results) -> None:
    rows = math.ceil(len(protocol.MAIN) / COLUMNS)
    figure = Figure(figsize=(3.4 * COLUMNS, 2.6 * rows), layout="constrained")
    for place, entry in enumerate(protocol.MAIN, start=1):
        figures, label = results.entries[entry.name], entry.checks[0].label
        curves = {
            f"seed {run.seed}": run.curve or [[run.steps, run.scores[label].mean]]
            for run in figures.runs
        }
        levels = {name: figures.players[name][label].mean for name in ("random", "expert")}
        axes = figure.add_subplot(rows, COLUMNS, place)
        draw_curves(axes, curves, levels, linear=entry.task != "tetris")
        axes.set(title=entry.name, ylabel=entry.checks[0].stat)
    figure.supxlabel("steps of training", fontsize="medium")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False
    )
    save_figure(figure, path)
