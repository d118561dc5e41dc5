"""Figures and tables as the manual writes them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from igroteka_agents.media.tables import interval

Rows = Iterable[Sequence[str]]
Form = Callable[[float], str]


def markdown(rows: Rows) -> str:
    heading, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in (heading, *body)]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:]])


def figure(value: float, digits: int = 3) -> str:
    """With so many significant digits, and no exponent."""
    return f"{Decimal(f'{value:#.{digits}g}'):,f}"


def form_for(scale: float) -> Form:
    """With as many digits as suit figures of this size."""
    if scale >= 1e6:
        return lambda value: f"{value / 1e6:z.1f}M"
    digits = 0 if scale >= 100 else 1 if scale >= 10 else 2
    return lambda value: f"{value:z,.{digits}f}"


def percent(share: float) -> str:
    return f"{share:z.1%}"


def with_interval(mean: float, ends: Sequence[float] | None, form: Form | None = None) -> str:
    form = form or form_for(abs(mean))
    return form(mean) + (f" ({interval(ends, form)})" if ends else "")


def estimate(row: Mapping[str, Any], form: Form | None = None) -> str:
    return with_interval(row["mean"], row["ci95"], form)


def span(values: Iterable[float], form: Form) -> str:
    """From the least to the greatest."""
    ordered = sorted(values)
    return f"{form(ordered[0])} to {form(ordered[-1])}"


def measured_on(results: Iterable[Mapping[str, Any]]) -> str:
    """Each machine once, with its commits."""
    commits: dict[str, dict[str, None]] = {}
    for each in results:
        commits.setdefault(each["machine"], {})[each["commit"]] = None
    return "; ".join(
        f"{machine.replace('unknown', 'an unknown machine')} at {', '.join(own)}"
        for machine, own in commits.items()
    )
