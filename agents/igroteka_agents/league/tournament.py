"""Every pair of some players, on the same seeds from both seats."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from igroteka.support import user_files
from igroteka.support.documents import validate
from igroteka.support.limits import check_memory
from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import RELEASE, Games, Options, core_count, make_duels, resolve_id
from igroteka_agents.evaluation.matches import DEFAULT_AT_ONCE, Scores, paired_seeds, summarise
from igroteka_agents.fingerprints.fingerprint import Fingerprint
from igroteka_agents.games import changed_options
from igroteka_agents.league.pairings import Pairing, packed, play_pairing
from igroteka_agents.league.ratings import Pairs, anchor_of, elo_intervals, fit_elo
from igroteka_agents.limits import MOST_PLAYERS
from igroteka_agents.loading.specs import code_of, is_code, load_policy
from igroteka_agents.policies.interface import Spec, spec_name
from igroteka_agents.progress import progress_bar
from igroteka_agents.seeds import Series
from igroteka_agents.workers import Done, Failure, Workers

DEFAULT_MATCHES = 200
IN_THIS_PROCESS = Workers(1)

_matched: set[str] = set()  # in a worker: the callers' fingerprints that it has too


def tournament(
    task: str,
    players: Sequence[Spec] | Mapping[str, Spec],
    matches: int,
    seed: int,
    options: Options,
    at_once: int = DEFAULT_AT_ONCE,
    progress: bool = False,
    workers: Workers = IN_THIS_PROCESS,
) -> dict[str, Any]:
    """The JSON document of `igroteka tournament`. `at_once` and `workers` change only the speed."""
    _check(len(players), matches, seed)
    names = distinct_names([*map(str, players)] if isinstance(players, Mapping) else players)
    players = [*players.values()] if isinstance(players, Mapping) else players
    seeds = paired_seeds(seed, matches)
    pairs = list(itertools.combinations(range(len(players)), 2))
    duels = make_duels(task, 1, options, autoreset_mode="Disabled")
    for player in players:  # so that a mistyped name costs no waiting
        load_policy(player, duels)
    sent, texts = [packed(player, duels) for player in players], duels.user_files
    jobs = [Pairing(task, (sent[i], sent[k]), seeds, options, texts, at_once) for i, k in pairs]
    here = workers.ray is None and min(workers.count or core_count(), len(jobs)) == 1
    scores = np.empty((len(pairs), 2, len(seeds)))
    with progress_bar("playing", len(pairs) * matches, "matches", progress) as bar:
        for place, result in (
            enumerate(map(play_pairing, jobs)) if here else _spread(jobs, duels, players, workers)
        ):
            if isinstance(result, Failure):
                raise BadValue(f"{' v '.join(names[i] for i in pairs[place])}: {result.cause}")
            scores[place] = result
            bar.update(matches)
    return {
        "task": resolve_id(task),
        "release": RELEASE,
        "options": duels.options,
        "changed_options": changed_options(duels),
        "seed": seed,
        "matches": matches,
        **standings(names, pairs, scores),
    }


def _spread(jobs: list[Pairing], duels: Games, players: Sequence[Spec], workers: Workers) -> Done:
    factories = {spec_name(each): each for each in players if is_code(each)}
    work = functools.partial(_play_as_the_caller, factories, _fingerprint(duels, factories))
    return workers.spread(work, jobs)


def _fingerprint(duels: Games, factories: Mapping[str, Spec]) -> Fingerprint:
    return Fingerprint.of(duels, {name: code_of(each) for name, each in factories.items()})


def _play_as_the_caller(factories: Mapping[str, Spec], wanted: Fingerprint, job: Pairing) -> Scores:
    if wanted.short not in _matched:  # later, a factory may have changed its own variables
        with user_files.provided(job.texts):
            duels = make_duels(job.task, 1, job.options)
        wanted.check_worker(_fingerprint(duels, factories))
        _matched.add(wanted.short)
    return play_pairing(job)


def standings(names: Sequence[str], pairs: Pairs, scores: Scores) -> dict[str, Any]:
    """From `scores[pair, seat, seed]`, which are those of each pair's first player."""
    anchor = anchor_of(names)
    elos = fit_elo(pairs, scores.sum(axis=(1, 2)), scores[0].size, anchor).tolist()
    intervals = elo_intervals(pairs, scores, anchor).tolist()
    matrix: dict[str, dict[str, float]] = {name: {} for name in names}
    rows = []
    for (first, second), played in zip(pairs, scores, strict=True):
        player, opponent = names[first], names[second]
        matrix[player][opponent] = float(played.mean())
        matrix[opponent][player] = float((1 - played).mean())
        rows.append({"player": player, "opponent": opponent, **summarise(played)})
    ratings = zip(names, elos, intervals, strict=True)
    return {
        "ratings": {name: {"elo": elo, "ci95": interval} for name, elo, interval in ratings},
        "scores": matrix,
        "pairs": rows,
    }


def distinct_names(players: Sequence[Spec]) -> list[str]:
    """A player that is named again gets `#2`, `#3` and so on."""
    names: list[str] = []
    for name in map(spec_name, players):
        candidates = itertools.chain([name], (f"{name}#{n}" for n in itertools.count(2)))
        names.append(next(each for each in candidates if each not in names))
    return names


def ranking(result: dict[str, Any]) -> list[str]:
    """A tournament's players, from the strongest."""
    return sorted(result["ratings"], key=lambda name: -result["ratings"][name]["elo"])


def _check(players: int, matches: int, seed: int) -> None:
    if players < 2:
        raise BadValue("a tournament needs at least two players; one may be named twice")
    if players > MOST_PLAYERS:
        raise BadValue(f"there are {players:,} players, and the limit is {MOST_PLAYERS}")
    check_memory(f"the scores of {players} players", players * players * matches * 4)
    if matches < 2 or matches % 2:
        raise BadValue(f"matches must be 2, 4, 6 and so on, half from each seat, not {matches}")
    validate(Series, {"episodes": matches // 2, "seed": seed}, "the tournament")
