"""Under `torchrun` every process makes the same call. The first leads, and the others serve it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from igroteka.support.mistakes import BadValue
from igroteka_agents.names import name_of, require_learning

if TYPE_CHECKING:
    from igroteka_agents.teams.team import Team


def launched_for(task: str, asked: dict[str, Any]) -> "Team | None":
    """The processes that `torchrun` has started, unless each is to make a run of its own."""
    count = asked["workers"] or asked["changes"].get("workers")
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1" or count == 1:
        return None
    require_learning()
    from igroteka_agents.teams.launched import launched_team

    team = launched_team()
    if count not in (None, team.size):
        raise BadValue(f"torchrun has started {team.size} workers, so there cannot be {count}")
    own = repr((task, asked | {"changes": {k: name_of(x) for k, x in asked["changes"].items()}}))
    with team.patient(float("inf")):
        calls = team.gather(own)
    if len(set(calls)) > 1:
        raise BadValue(
            "under torchrun all processes share one run, so they need the same arguments; "
            "for a run in each, give --workers 1"
        )
    return team


def followed(team: "Team") -> tuple[Path, dict[str, Any]]:
    """The leader's folder and evaluation, when its run is over."""
    from igroteka_agents.runs.spreading import serve

    serve(team)
    folder, evaluation = team.announce()
    return folder, evaluation


def dismiss(team: "Team", folder: Path, evaluation: dict[str, Any]) -> None:
    team.announce(None)
    team.announce((folder, evaluation))
