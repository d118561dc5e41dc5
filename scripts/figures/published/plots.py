"""The plots of the page of results."""

import math
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import Record
from igroteka_agents.media.curves import draw_curves, save_figure
from published import protocol
from published.cells import figure as rounded
from published.parts import Row
from published.results import Results

COLUMNS = 3
SHARES = np.linspace(0.02, 1, 50)  # of a budget, at which a score's curve is taken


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


def plot_scoreboard(path: Path, entrants: dict[str, Record]) -> None:
    """A line is of the training episodes, and a dot is the evaluation at the end."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    costs = ("steps", 1e6, "millions of steps"), ("cpu_seconds", 60, "CPU minutes")
    for axes, (cost, unit, label) in zip(panels, costs, strict=True):
        for title, record in entrants.items():
            if {run.task for run in record.runs} != set(PROBLEMS):
                continue
            score = fmean(run.scaled for run in record.runs)
            if record.budget:
                whole = len(PROBLEMS) * fmean(getattr(run, cost) for run in record.runs) / unit
                (dot,) = axes.plot(whole, score, "o", label=title.replace("`", ""))
                if all(run.curve for run in record.runs):
                    axes.plot(whole * SHARES, _score_curve(record), color=dot.get_color())
            elif title in ("constant", "reflex"):
                style = ":" if title == "constant" else "--"
                axes.axhline(score, color="0.4", linestyle=style, linewidth=1, label=title)
        axes.set(xlabel=f"{label}, for all eight tasks", xscale="log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    panels[0].set(ylabel="score", ylim=(0, None))
    handles = panels[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=4, frameon=False)
    save_figure(figure, path)


def _score_curve(record: Record) -> list[float]:
    """Each task has the same number of runs, so the mean over the runs is the score."""
    curves = [
        PROBLEMS[run.task].scaled(np.interp(SHARES * run.steps, *np.transpose(run.curve)))
        for run in record.runs
    ]
    return list(np.mean(curves, axis=0))


def plot_peers(path: Path, matches: list[Row]) -> None:
    figure = Figure((8, 4.8), layout="constrained")
    axes, bars = figure.subplots(), []
    for match in matches:
        for name, size in match["bytes"].items():
            ours = name == "Igroteka"
            label = f"{name}: {match['label']}" if ours else f"{name} {match['notes'][name]}"
            colour = "#d1495b" if ours else "#8d99ae"
            bars.append((f"{label} ({size:,} B)", match["speeds"][name], colour))
    labels, speeds, colours = zip(*bars, strict=True)
    drawn = axes.barh(range(len(bars)), speeds, tick_label=labels, color=colours, log=True)
    axes.bar_label(drawn, list(map(rounded, speeds)), padding=3)
    axes.set(xlabel="steps a second on one core", xlim=(1e3, 10 * max(speeds)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    save_figure(figure, path)
