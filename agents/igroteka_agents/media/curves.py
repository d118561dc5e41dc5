"""Drawing a learning curve."""

import contextlib
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from igroteka_agents.printable import printable
from igroteka_agents.storage.writing import atomic_write

Points = Sequence[Sequence[float]]  # (steps, value)

_LOG_SCALE_RATIO = 100  # values that span more than this get a logarithmic axis
_MOST_MARKERS = 30
_DASHES = (":", "--", "-.", (0, (10, 3)), (0, (6, 2, 1, 2, 1, 2)))


@contextlib.contextmanager
def plain_text() -> Iterator[None]:
    """Names come from users, so a `$` is a dollar, whatever their own Matplotlib is set to."""
    off = "text.parse_math", "text.usetex", "axes.formatter.use_mathtext"
    settings: Any = dict.fromkeys(off, False)
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@plain_text()
def plot_curve(
    path: Path,
    title: str,
    unit: str,
    curves: Mapping[str, Points],
    levels: Mapping[str, float],
    linear: bool = False,
    apart: Mapping[str, Points] | None = None,
) -> None:
    """`curves` over the steps of training, against the constant `levels` of other players.

    Those `apart` are of another game, and get a scale of their own below.
    """
    apart = {label: points for label, points in (apart or {}).items() if points}
    figure = Figure(figsize=(8, 4.5 + 2 * len(apart)), layout="constrained")
    heights = [2] + [1] * len(apart)
    axes, *others = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    draw_curves(axes, curves, levels, linear)
    axes.set_title(wrapped(title))
    for other, (label, points) in zip(others, apart.items(), strict=True):
        other.plot(*zip(*points, strict=True), color="0.45")
        other.sharex(axes)
        other.set_title(wrapped(label), fontsize="medium")
        other.grid(alpha=0.25)
    for each in axes, *others:
        each.set(xlabel="steps of training", ylabel=unit)
    lines = axes.get_lines()  # named one by one, or those that begin with `_` would be left out
    names = [printable(str(line.get_label())) for line in lines]
    axes.legend(
        lines, names, loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, frameon=False
    )
    save_figure(figure, path)


def wrapped(title: str, width: int = 72) -> str:
    """Matplotlib's own wrapping reads dollars as a formula."""
    return textwrap.fill(printable(title), width)


def draw_curves(
    axes: Axes, curves: Mapping[str, Points], levels: Mapping[str, float], linear: bool
) -> None:
    for label, points in curves.items():
        if points:
            marker = "o" if len(points) <= _MOST_MARKERS else ""
            axes.plot(*zip(*points, strict=True), marker=marker, markersize=4, label=label)
    for index, (label, level) in enumerate(levels.items()):
        axes.axhline(level, color="0.35", linestyle=_DASHES[index % len(_DASHES)], label=label)
    values = [value for points in curves.values() for _, value in points] + list(levels.values())
    wide = values and min(values) >= 0 and max(values) > _LOG_SCALE_RATIO * max(min(values), 1)
    if wide and not linear:
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.set_ylim(-0.1, 2 * max(values))
        axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlim(0, None)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(alpha=0.25)


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=110, metadata={"Software": "Igroteka"})
