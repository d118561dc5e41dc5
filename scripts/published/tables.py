"""The manual's tables, made from the raw figures."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial

from igroteka_agents.evaluation.statistics import Estimate, over_runs
from published import protocol
from published.results import Figures, Results, Score
from published.summary import interquartile_mean, scaled

Rows = Iterable[Sequence[str]]

_BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_in(page: str, results: Results) -> str:
    return with_tables(page, {name: partial(table, results) for name, table in TABLES.items()})


def with_tables(page: str, tables: Mapping[str, Callable[[], Rows]]) -> str:
    """The page with each table that stands between `<!-- table: NAME -->` and `<!-- end -->`."""
    return _BLOCK.sub(lambda mark: mark[1] + markdown(tables[mark[2]]()) + mark[3], page)


def scores(results: Results) -> Rows:
    yield "task", "figure", "random", "expert", "trained", "scaled"
    for entry, figures in _of(protocol.MAIN, results):
        random, expert = (_estimate(figures.players[name]) for name in ("random", "expert"))
        trained = over_runs([run.score.mean for run in figures.runs])
        cells = (_interval(each, expert.value) for each in (random, expert, trained))
        yield f"`{entry.name}`", f"`{figures.stat}`", *cells, _interval(over_runs(scaled(figures)))
    overall = interquartile_mean([scaled(figures) for _, figures in _of(protocol.MAIN, results)])
    yield "**interquartile mean**", "", "", "", "", f"**{_interval(overall)}**"


def runs(results: Results) -> Rows:
    yield "config", "learner", "steps", "episodes", *(f"seed {seed}" for seed in protocol.SEEDS)
    for entry, figures in _of(protocol.MAIN, results):
        expert = figures.players["expert"].mean
        means = (_number(run.score.mean, expert) for run in figures.runs)
        episodes = f"{figures.runs[0].score.episodes:,}"
        yield f"`{entry.config_name}`", entry.learner, _steps(figures), episodes, *means


def gaps(results: Results) -> Rows:
    yield "task", "figure", "levels", "steps", "on those levels", "on unseen ones", "gap"
    for entry, figures in _of(protocol.FEW_LEVELS, results):
        seen = [run.seen.mean for run in figures.runs if run.seen]
        unseen = [run.score.mean for run in figures.runs]
        gap = [first - second for first, second in zip(seen, unseen, strict=True)]
        cells = (_interval(over_runs(each), max(seen)) for each in (seen, unseen, gap))
        yield f"`{entry.task}`", f"`{figures.stat}`", str(entry.levels), _steps(figures), *cells


def pretrained(results: Results) -> Rows:
    yield "task", "figure", "episodes", "`pretrained`"
    for entry, figures in _of(protocol.MAIN, results):
        score = figures.players["pretrained"]
        shown = _interval(_estimate(score), figures.players["expert"].mean)
        yield f"`{entry.name}`", f"`{figures.stat}`", f"{score.episodes:,}", shown


def headline(results: Results) -> Rows:
    yield "task", "figure", "random", "expert", "`pretrained`"
    for entry, figures in _of(protocol.MAIN, results):
        means = [figures.players[name].mean for name in ("random", "expert", "pretrained")]
        yield f"`{entry.name}`", figures.stat, *(_number(mean, means[1]) for mean in means)


TABLES: dict[str, Callable[[Results], Rows]] = {
    table.__name__: table for table in (scores, runs, gaps, pretrained, headline)
}


def _of(
    entries: Sequence[protocol.Entry], results: Results
) -> list[tuple[protocol.Entry, Figures]]:
    return [(entry, results.entries[entry.name]) for entry in entries]


def _estimate(score: Score) -> Estimate:
    return Estimate(score.mean, *score.ci95)


def _steps(figures: Figures) -> str:
    return f"{figures.runs[0].steps / 1e6:.0f}M"


def _interval(estimate: Estimate, scale: float = 1) -> str:
    value, low, high = (_number(each, scale) for each in estimate)
    return value if low == high else f"{value} ({low} to {high})"


def _number(value: float, scale: float) -> str:
    """With as many digits as suit figures of the size `scale`."""
    if scale >= 1e6:
        return f"{value / 1e6:.1f}M"
    digits = 0 if scale >= 100 else 1 if scale >= 10 else 2
    return f"{value:z,.{digits}f}"


def markdown(rows: Rows) -> str:
    heading, *body = rows
    lines = [f"| {' | '.join(row)} |" for row in (heading, *body)]
    return "\n".join([lines[0], "|" + "---|" * len(heading), *lines[1:], ""])


def figure(value: float, digits: int = 3) -> str:
    """With so many significant digits, and no exponent."""
    return f"{Decimal(f'{value:#.{digits}g}'):,f}"
