"""The plots of a comparison. Names are left to the page, where they can wrap."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from igroteka_agents.comparing.runs import Floats, Group
from igroteka_agents.envs import declaration
from igroteka_agents.media.curves import plain_text
from igroteka_agents.media.tables import as_html, html_of, image
from igroteka_agents.printable import printable

COLOURS = (
    *("#1f6fd0", "#e06c12", "#1c9563", "#c7354f", "#8455c9"),
    *("#8a6243", "#d45fb0", "#6b7280", "#a3a310", "#12a5bd"),
)
_WIDTH, _HEIGHT = 5.0, 3.3  # inches; small, so that the text can be read on a phone
_MOST_MARKERS = 30


@plain_text()
def curves(groups: Sequence[Group]) -> str:
    """Over steps and over CPU time. There must be a colour for each group."""
    stat, means = printable(groups[0].runs[0].contest.stat), [group.curve() for group in groups]
    steps = [mean[:, 0] for mean in means]
    seconds = [group.seconds_at(at) for group, at in zip(groups, steps, strict=True)]
    across: dict[str, Sequence[Floats | None]] = {"steps": steps, "CPU seconds": seconds}
    plots = []
    for unit, places in across.items():
        axes = _axes(_HEIGHT)
        for at, mean, colour in zip(places, means, COLOURS, strict=False):
            if at is not None and len(at):
                axes.plot(at, mean[:, 1], color=colour, marker="." * (len(at) <= _MOST_MARKERS))
                axes.fill_between(at, mean[:, 2], mean[:, 3], color=colour, alpha=0.15, lw=0)
        axes.set(xlabel=f"{unit} of training", ylabel=stat, xlim=(0, None))
        if unit == "steps":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if axes.lines:
            plots.append(_image(axes, f"{stat} over {unit}"))
    return _with_legend(plots, [group.name for group in groups]) if plots else ""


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
    axes.grid(False, axis="y")
    return _with_legend([_image(axes, "scaled scores by task")], list(shown))


@plain_text()
def training_curves(tasks: Mapping[str, Mapping[str, Any]]) -> str:
    """Of a benchmark's entrants: a plot for each task."""
    names = [*dict.fromkeys(name for curves in tasks.values() for name in curves)][: len(COLOURS)]
    plots = []
    for task, curves in tasks.items():
        axes = _axes(_HEIGHT)
        for name, colour in zip(names, COLOURS, strict=False):
            if name in curves:
                axes.plot(*np.transpose(curves[name]), color=colour)
        axes.set(title=task, xlabel="steps of training", ylabel=declaration(task).main_stat)
        axes.set_xlim(0, None)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        plots += [_image(axes, f"the curves of {task}")] if axes.lines else []
    note = html_of("The curves are of the episodes that ended in training, over all seeds.")
    return _with_legend(plots, names) + note if plots else ""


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


def _with_legend(plots: Sequence[str], names: Sequence[str]) -> str:
    items = "".join(
        f'<li><i style="background:{colour}"></i>{as_html(name)}</li>'
        for name, colour in zip(names, COLOURS, strict=False)
    )
    return f'<div class="plots">{"".join(plots)}</div><ul class="legend">{items}</ul>'
