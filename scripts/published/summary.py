"""From the runs' figures to their means and scaled scores."""

from igroteka_agents.evaluation.statistics import BOUNDS, SHARES, Bounds
from published.protocol import Check
from published.results import Figures


def bounds(check: Check) -> Bounds:
    return BOUNDS.get(check.stat) if check.at_least is None else SHARES


def scaled(figures: Figures, label: str, sb3: bool = False) -> list[float]:
    """Each run's score, where random play has 0 and the expert 1."""
    low, high = (figures.players[name][label].mean for name in ("random", "expert"))
    return [(mean - low) / (high - low) for mean in means(figures, label, sb3)]


def means(figures: Figures, label: str, sb3: bool = False) -> list[float]:
    return [(run.sb3 if sb3 else run.scores)[label].mean for run in figures.runs]
