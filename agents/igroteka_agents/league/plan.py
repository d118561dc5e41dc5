"""Settling what `selfplay` is to do: which config, in which folder. Nothing is written here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from igroteka.documents import Document, Format
from igroteka.registry import resolve_id
from igroteka_agents.environments import make_duels, native
from igroteka_agents.league.config import LeagueConfig, league_config
from igroteka_agents.training.folder import check_free, newest_folder, read_record
from igroteka_agents.training.plan import check_same_run

LEAGUE_FORMAT = Format("league", 1)

_MAY_CHANGE = ("steps", "minutes", "torch_threads")  # when a league is resumed


class LeagueRecord(Document):
    task: str
    config: LeagueConfig
    versions: dict[str, str]


@dataclass(frozen=True)
class LeaguePlan:
    task: str  # the id, which may be a user's variant
    name: str  # of a fresh folder
    config: LeagueConfig
    folder: Path | None  # `None` asks for a fresh one
    resume: bool  # whether the folder holds this league already


def short_name(task: str) -> str:
    """That of the built-in task, which must be for two players."""
    name: str = native(make_duels(task, 1, {})).task.name
    return name


def plan_league(
    task: str,
    config_file: Path | None = None,
    options: dict[str, Any] | None = None,
    out: Path | None = None,
    resume: bool = False,
    **given: Any,
) -> LeaguePlan:
    """`given` goes to `LeagueConfig.overridden`."""
    task = resolve_id(task)
    name = short_name(task)
    stem = f"{name}-selfplay"
    folder = newest_folder(stem) if resume and out is None else out
    record = None
    if folder is not None:
        check_free(folder, resume)
        record = read_record(folder, LeagueRecord, LEAGUE_FORMAT)
    config = record.config if record and not config_file else league_config(name, config_file)
    config = config.overridden(options or {}, **given)
    if record is not None:
        check_same_run(record, task, config, folder, _MAY_CHANGE)
    return LeaguePlan(task, stem, config, folder, resume=record is not None)
