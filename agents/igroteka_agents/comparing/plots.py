"""The plots of a comparison. Names are left to the page, where they can wrap."""

import io
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from igroteka_agents.comparing.runs import HELD_OUT, KINDS, PRACTICE, TRAINING, Floats, Group
from igroteka_agents.envs import declaration
from igroteka_agents.media.curves import plain_text
from igroteka_agents.media.tables import html_of, image, number, unbroken
from igroteka_agents.printable import printable

COLOURS = (
    *("#1f6fd0", "#e06c12", "#1c9563", "#c7354f", "#8455c9", "#8a6243"),
    *("#d45fb0", "#6b7280", "#a3a310", "#12a5bd", "#f08c8c", "#f2b705"),
)
_DASHES = "solid", "dashed", "dotted"  # so that a curve shows through one that lies on it
_WIDTH, _HEIGHT = 3.8, 2.8  # inches, which the page does not enlarge
_MOST_MARKERS = 30
_TITLES = {
    HELD_OUT: "evaluations on unseen episodes",
    TRAINING: "the episodes of training",
    PRACTICE: "the episodes of practice, another game",
}
_LEVELS = {"random": (0, (1, 3)), "expert": (0, (6, 3))}


@plain_text()
def curves(groups: Mapping[str, Group]) -> str:
    """Of each kind, over steps and over CPU time. There must be a colour for each label."""
    first, plots = next(iter(groups.values())).runs[0], []
    stat = printable(first.contest.stat)
    for kind in KINDS:
        means = [group.curve(kind) for group in groups.values()]
        steps = [mean[:, 0] for mean in means]
        seconds = [x.seconds_at(at) for x, at in zip(groups.values(), steps, strict=True)]
        across: dict[str, Sequence[Floats | None]] = {"steps": steps, "CPU seconds": seconds}
        for unit, places in across.items():
            axes = _axes(_HEIGHT)
            for place, (at, mean) in enumerate(zip(places, means, strict=True)):
                if at is not None and len(at):
                    _draw(axes, place, at, mean[:, 1])
                    axes.fill_between(at, *mean[:, 2:].T, color=COLOURS[place], alpha=0.12, lw=0)
            if axes.lines:
                _add_levels(axes, {} if kind == PRACTICE else first.levels)
                _finish(axes, _TITLES[kind], unit, stat)
                plots.append(_image(axes, f"{stat} in {_TITLES[kind]}, over {unit}"))
    return _with_legend(plots, list(groups), _DASHES) if plots else ""


def _draw(axes: Axes, place: int, across: Floats, values: Floats) -> None:
    marker = "ox+"[place % len(_DASHES)] * (len(across) <= _MOST_MARKERS)
    line: Any = {"color": COLOURS[place], "linestyle": _DASHES[place % len(_DASHES)]}
    axes.plot(across, values, marker=marker, markersize=5, markerfacecolor="none", **line)


def _add_levels(axes: Axes, levels: Mapping[str, float]) -> None:
    """One that is far beyond the curves would flatten them, so it is only named at the edge."""
    values = np.concatenate([np.asarray(line.get_ydata()) for line in axes.lines])
    low, high = min(values.min(), levels.get("random", np.inf)), values.max()
    for name, level in levels.items():
        if level - high > 4 * (high - low) > 0:
            place: Any = {"xy": (0.01, 0.99), "xycoords": "axes fraction", "va": "top"}
            axes.annotate(f"\u2191 {name}: {number(level)}", color="0.35", **place)
        else:
            axes.axhline(level, color="0.35", linewidth=1, linestyle=_LEVELS.get(name, ":"))
            place = {"xy": (0.99 if name == "random" else 0.01, level), "va": "bottom"}
            side = "right" if name == "random" else "left"
            axes.annotate(name, xycoords=("axes fraction", "data"), ha=side, color="0.35", **place)
    axes.margins(y=0.12)


def _finish(axes: Axes, title: str, unit: str, stat: str) -> None:
    axes.set(xlabel=f"{unit} of training", ylabel=stat, xlim=(0, None))
    axes.set_title(title, fontsize="medium")
    if unit == "steps":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


@plain_text()
def profile(tasks: Sequence[str], entrants: Mapping[str, Any]) -> str:
    """Each entrant's scaled score in each task."""
    shown = dict(list(entrants.items())[: len(COLOURS)])
    axes = _axes(1 + len(tasks) * (0.2 + 0.08 * len(shown)))
    for place, (entrant, colour) in enumerate(zip(shown.values(), COLOURS, strict=False)):
        scores = [entrant["tasks"][task]["scaled"] for task in tasks]
        rows = np.arange(len(tasks)) + 0.7 * ((place + 0.5) / len(shown) - 0.5)
        axes.barh(rows, [each["mean"] for each in scores], 0.65 / len(shown), color=colour)
        lows, highs = np.transpose([each["ci95"] or (np.nan, np.nan) for each in scores])
        axes.hlines(rows, lows, highs, colors="0.15", lw=1)
    axes.set_yticks(range(len(tasks)), tasks)
    axes.set(xlabel="scaled score", ylim=(len(tasks) - 0.5, -0.5))
    means = [x["tasks"][task]["scaled"]["mean"] for x in shown.values() for task in tasks]
    left, right = axes.get_xlim()  # two seeds may have a whisker that dwarfs all bars
    axes.set_xlim(max(left, min(*means, 0) - 0.1), min(right, max(*means, 1) + 0.1))
    axes.grid(False, axis="y")
    return _with_legend([_image(axes, "scaled scores by task")], list(shown))


@plain_text()
def training_curves(tasks: Mapping[str, Mapping[str, Any]], levels: Mapping[str, Any]) -> str:
    """Of a benchmark's entrants: a plot for each task."""
    names = [*dict.fromkeys(name for curves in tasks.values() for name in curves)][: len(COLOURS)]
    plots = []
    for task, curves in tasks.items():
        axes = _axes(_HEIGHT)
        for place, name in enumerate(names):
            if name in curves:
                _draw(axes, place, *np.transpose(curves[name]))
        if axes.lines:
            _add_levels(axes, levels[task])
            _finish(axes, task, "steps", declaration(task).main_stat)
            plots.append(_image(axes, f"the curves of {task}"))
    note = html_of("The curves are of the episodes that ended in training, over all seeds.")
    return _with_legend(plots, names, _DASHES) + note if plots else ""


def _axes(height: float) -> Axes:
    axes = Figure(figsize=(_WIDTH, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(alpha=0.25)
    return axes


def _image(axes: Axes, meaning: str) -> str:
    figure: Any = axes.figure
    with matplotlib.rc_context({"svg.hashsalt": "igroteka"}):  # so that a page repeats
        figure.savefig(file := io.BytesIO(), format="svg", metadata={"Date": None})
    return image(file.getvalue(), "svg+xml", meaning)


def _with_legend(
    plots: Sequence[str], names: Sequence[str], dashes: Sequence[str] = ("solid",)
) -> str:
    items = "".join(
        f'<li><i style="border-top:3px {dash} {colour}"></i>{unbroken(name)}</li>'
        for name, colour, dash in zip(names, COLOURS, itertools.cycle(dashes), strict=False)
    )
    return f'<div class="plots">{"".join(plots)}</div><ul class="legend">{items}</ul>'
