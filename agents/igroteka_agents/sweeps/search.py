"""A search for the best config, with Optuna's TPE. `trials.json` keeps what it has proposed."""

import itertools
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from igroteka.support.documents import Document, validate
from igroteka.support.extras import require
from igroteka.support.mistakes import BadValue
from igroteka.support.textfiles import read_text
from igroteka_agents.envs import core_count
from igroteka_agents.fingerprints.fingerprint import Fingerprint, named
from igroteka_agents.limits import MOST_SWEEP_RUNS
from igroteka_agents.progress import progress_bar
from igroteka_agents.runs.config import Config
from igroteka_agents.runs.likeness import fingerprint_of
from igroteka_agents.runs.plan import plan_training
from igroteka_agents.storage.formats import Format
from igroteka_agents.storage.keeping import write_keeping_edits
from igroteka_agents.storage.writing import write_json
from igroteka_agents.sweeps.folder import claimed
from igroteka_agents.sweeps.ranges import Range, Space
from igroteka_agents.sweeps.results import Row, earlier_rows, over_seeds, write_results
from igroteka_agents.sweeps.sweep import carry_out, row_of
from igroteka_agents.workers import Workers

TRIALS, BEST = "trials.json", "best.toml"
TRIALS_FORMAT = Format("trials", (dict,))  # version 2 adds `fingerprint`
FRESH_SEEDS = 3
RANDOM_TRIALS = 8  # before the model of the results is trusted
AT_ONCE_ON_RAY = 8
DRAWS = 50  # of a sampler, before it is taken to have nothing new


class Trials(Document):
    setup: dict[str, Any]  # what makes two trials comparable
    values: list[dict[str, Any]]
    fingerprint: Fingerprint = Fingerprint()


def search(
    task: str,
    seeds: Sequence[int],
    space: Space,
    trials: int,
    out: Path | None,
    workers: Workers,
    progress: bool = False,
    **shared: Any,
) -> dict[str, Any]:
    """As `sweep`. The best values, and the config as it was, are then measured on fresh seeds."""
    for module in ("optuna", "tomli_w"):
        require(module, "tune")
    _check(task, seeds, space, trials, shared)
    start = plan_training(task, **shared)
    given = {"task": start.task, "seeds": [*seeds], "config": start.config.model_dump()}
    setup = json.loads(json.dumps(given | {"values to try": {k: str(x) for k, x in space.items()}}))
    blank = Trials(setup=setup, values=[], fingerprint=fingerprint_of(start))
    with claimed(out, lambda folder: _proposed(folder, blank) is not blank) as folder:
        proposed = _proposed(folder, blank)
        if (
            first := proposed.setup["config"]["evaluation"]["seed"]
        ) != start.config.evaluation.seed:
            shared["changes"] = {"evaluation.seed": first}
        return _search(task, seeds, space, trials, proposed, folder, workers, progress, shared)


def _search(
    task: str,
    seeds: Sequence[int],
    space: Space,
    trials: int,
    proposed: Trials,
    out: Path,
    workers: Workers,
    progress: bool,
    shared: Row,
) -> dict[str, Any]:
    study, rows = _Study(space), []
    at_once = -(-(workers.count or (AT_ONCE_ON_RAY if workers.ray else core_count())) // len(seeds))
    trials = max(trials, len(proposed.values))
    with progress_bar("search", trials * len(seeds) + 2 * FRESH_SEEDS, "runs", progress) as bar:
        while (done := len(study.results)) < trials:
            if done == len(proposed.values):
                if not (untried := study.propose(min(at_once, trials - done))):
                    break
                proposed.values.extend(untried)
                write_json(out / TRIALS, TRIALS_FORMAT.stamp(proposed))
            batch = [
                [row_of(out, task, values, seed, f"trial-{number}") for seed in seeds]
                for number, values in enumerate(proposed.values[done:], start=done + 1)
            ]
            rows += (due := [row for runs in batch for row in runs])
            carry_out(due, workers, bar, shared)
            study.results += [(runs[0]["values"], _objective(runs)) for runs in batch]
            write_results(out, rows)
        place, (best, found) = max(enumerate(study.results, start=1), key=lambda x: x[1][1])
        if found == -math.inf:
            raise BadValue(f"every trial has failed; the first: {_first_error(rows)}")
        chosen = plan_training(task, **shared | {"changes": shared.get("changes", {}) | best})
        _write_config(out / BEST, chosen.config)
        fresh = _fresh_rows(
            out, task, plan_training(task, **shared).config, max(seeds), {place: best, None: {}}
        )
        carry_out([*fresh[0], *fresh[1]], workers, bar, shared)
    result = write_results(out, [*rows, *fresh[0], *fresh[1]])
    again, before = (None if _first_error(runs) else over_seeds(runs) for runs in fresh)
    verdict = {"trial": place, "values": best, "searched": found, "fresh": again, "start": before}
    # A search is there to try values that may not work: only its last runs can fail it.
    failed = [row for runs in fresh for row in runs if "error" in row]
    return result | {"best": verdict | {"config": str(out / BEST)}, "failed": failed}


def _check(task: str, seeds: Sequence[int], space: Space, trials: int, shared: Row) -> None:
    if not space:
        raise BadValue(
            "--trials needs something to choose, such as --set algorithm.gamma=0.9..0.99"
        )
    if (count := trials * len(seeds)) > MOST_SWEEP_RUNS:
        raise BadValue(f"the search has {count:,} runs, and the limit is {MOST_SWEEP_RUNS:,}")
    if len(set(seeds)) < len(seeds):
        raise BadValue("a seed is given twice")
    for key, x in space.items():
        if isinstance(x, list) and len({json.dumps(each) for each in x}) < len(x):
            raise BadValue(f"a value of {key} is given twice")
        if isinstance(x, list) and None in x and _is_needed(task, key, shared):
            raise BadValue(f"{key} cannot be null in a search, as {BEST} could not hold that")
    for end in (0, -1):
        ends = {
            k: (x.low, x.high)[end] if isinstance(x, Range) else x[end] for k, x in space.items()
        }
        plan_training(task, changes=ends, **shared)


def _is_needed(task: str, key: str, shared: Row) -> bool:
    """Whether a config without this null is another one."""
    config = plan_training(task, changes={key: None}, **shared).config
    return validate(Config, _without_nulls(config.model_dump()), key).resolved(key) != config


def _proposed(out: Path, blank: Trials) -> Trials:
    """Those of the search that `out` holds, if it is this one."""
    if not (out / TRIALS).exists():
        if earlier_rows(out) or (out / BEST).exists():
            raise BadValue(f"{out} holds the results of another sweep: choose another --out")
        return blank
    kept = TRIALS_FORMAT.parse(Trials, read_text(out / TRIALS), out / TRIALS)
    stored, wanted = (validate(Config, x.setup.get("config"), out / TRIALS) for x in (kept, blank))
    if (stored.algorithm.name, stored.algorithm.foreign) == (
        wanted.algorithm.name,
        wanted.algorithm.foreign,
    ):
        stored = stored.resolved(out / TRIALS)  # with the keys that were added since
    config = stored.model_dump()
    if not kept.fingerprint.rules and config["evaluation"]["seed"] == 0:  # the default of its day
        config["evaluation"]["seed"] = blank.setup["config"]["evaluation"]["seed"]
    found = [
        key for key, x in blank.setup.items() if (kept.setup | {"config": config}).get(key) != x
    ]
    if found:
        raise BadValue(f"{out} holds a search that differs in its {found[0]}: choose another --out")
    if found := kept.fingerprint.differences(blank.fingerprint):
        raise BadValue(
            f"{out} holds a search from before a change of {named(found)}: choose another --out"
        )
    return kept


class _Study:
    """Optuna is told all the results anew for each batch, so a resumed search is the same one."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.results: list[tuple[Row, float]] = []

    def propose(self, count: int) -> list[Row]:
        """Values that were not tried yet; fewer, if there are no more."""
        import optuna

        tried = [values for values, _ in self.results]
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        try:
            seed, samplers = len(tried), optuna.samplers
            likeliest = self._draws(samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed))
            random = self._draws(samplers.RandomSampler(seed))
            for _ in range(count):
                drawn = (itertools.islice(each, DRAWS) for each in (likeliest, random))
                untried = (x for x in itertools.chain(*drawn, self._grid()) if x not in tried)
                tried += list(itertools.islice(untried, 1))
        finally:
            optuna.logging.set_verbosity(verbosity)
        return tried[len(self.results) :]

    def _draws(self, sampler: Any) -> Iterator[Row]:
        import optuna

        study = optuna.create_study(direction="maximize", sampler=sampler)
        kinds = {key: _distribution(optuna.distributions, x) for key, x in self._space.items()}
        for values, result in self.results:
            known = {
                key: values[key] if isinstance(x, Range) else x.index(values[key])
                for key, x in self._space.items()
            }
            study.add_trial(optuna.create_trial(params=known, distributions=kinds, value=result))
        while True:
            drawn = study.ask(kinds).params
            yield {
                key: x.rounded(drawn[key]) if isinstance(x, Range) else x[drawn[key]]
                for key, x in self._space.items()
            }

    def _grid(self) -> Iterator[Row]:
        """Every combination, where they can be counted."""
        choices = [x if isinstance(x, list) else x.choices for x in self._space.values()]
        for values in itertools.product(*choices):
            yield dict(zip(self._space, values, strict=True))


def _distribution(kinds: Any, choices: Range | list[Any]) -> Any:
    """A list is searched by place, as its values may be lists themselves."""
    if isinstance(choices, list):
        return kinds.CategoricalDistribution(range(len(choices)))
    kind = kinds.IntDistribution if choices.whole else kinds.FloatDistribution
    return kind(choices.low, choices.high, log=choices.log)


def _objective(runs: Sequence[Row]) -> float:
    """A failure, such as a divergence, is the worst result, so that the search keeps away."""
    return -math.inf if _first_error(runs) else fmean(row["trained"] for row in runs)


def _first_error(rows: Sequence[Row]) -> str | None:
    return next((row["error"] for row in rows if "error" in row), None)


def _fresh_rows(
    out: Path, task: str, config: Config, last_seed: int, trials: dict[int | None, Row]
) -> list[list[Row]]:
    """On other episodes too, since the best trial was chosen for its luck on those."""
    episodes = {"evaluation.seed": config.evaluation.seed + config.evaluation.episodes}
    return [
        [
            row_of(out, task, values | episodes, seed, f"fresh-{place or 'start'}")
            for seed in range(last_seed + 1, last_seed + 1 + FRESH_SEEDS)
        ]
        for place, values in trials.items()
    ]


def _write_config(path: Path, config: Config) -> None:
    text = require("tomli_w", "tune").dumps(_without_nulls(config.model_dump()))
    write_keeping_edits(path, text.encode())


def _without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(each) for key, each in value.items() if each is not None}
