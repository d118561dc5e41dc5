"""`tournament`"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from igroteka.support.documents import Typed, validate
from igroteka.support.mistakes import BadType
from igroteka_agents.envs import Options
from igroteka_agents.evaluation.matches import DEFAULT_AT_ONCE
from igroteka_agents.jobs.results import Standings, check_matrix
from igroteka_agents.league import tournament as rounds
from igroteka_agents.limits import MOST_MATCHES, MOST_WORKERS
from igroteka_agents.loading.own_game import own_options
from igroteka_agents.policies.interface import Spec
from igroteka_agents.seeds import EVALUATION_SEED
from igroteka_agents.storage.writing import Place, path_of
from igroteka_agents.workers import Workers


class _Arguments(Typed):
    matches: Annotated[int, Field(le=MOST_MATCHES)]
    seed: int
    num_envs: Annotated[int, Field(ge=1)]
    workers: Annotated[int, Field(ge=1, le=MOST_WORKERS)] | None


def tournament(
    task: str,
    players: Sequence[Spec] | Mapping[str, Spec],
    matches: int = rounds.DEFAULT_MATCHES,
    seed: int = EVALUATION_SEED,
    *,
    out: Place | None = None,
    num_envs: int = DEFAULT_AT_ONCE,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    options: Options | None = None,
    **more_options: Any,
) -> Standings:
    """Play every pair of `players` from both seats, and rate them.

    A dict gives them names. With no `workers` and no `ray` it stays in this process.
    Other keywords are options.
    """
    if isinstance(players, str) or not isinstance(players, Sequence | Mapping):
        raise BadType(f"players must be a list of policies, not {players!r}")
    asked = {"matches": matches, "seed": seed, "num_envs": num_envs, "workers": workers}
    given = validate(_Arguments, asked, "tournament")
    spread = Workers(given.workers or (None if ray else 1), ray)
    if out is not None:
        check_matrix(path_of(out))
    specs = players.values() if isinstance(players, Mapping) else players
    with own_options(task, specs, {**(options or {}), **more_options}, seats=2) as options:
        terms = given.matches, given.seed, options, given.num_envs
        result = Standings(rounds.tournament(task, players, *terms, progress, spread))
    if out is not None:
        result.save(out)
    return result
