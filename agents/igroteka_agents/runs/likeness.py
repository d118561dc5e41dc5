"""Whether the run in a folder is the one that a plan would make."""

from pathlib import Path
from typing import Any

from igroteka.support.mistakes import BadValue
from igroteka_agents.envs import GAMES, TASKS
from igroteka_agents.evaluation.scoring import evaluate
from igroteka_agents.fingerprints.fingerprint import Fingerprint, named
from igroteka_agents.runs.plan import Plan, Record

REPLAYED_EPISODES = 20


def fingerprint_of(plan: Plan[Any]) -> Fingerprint:
    config = plan.config
    trained = Fingerprint.of(plan.envs(config.env_options))
    judged = Fingerprint.of(plan.envs(config.evaluation_options), config.code())
    own = {f"{name} in training": x for name, x in (trained.rules | trained.learning).items()}
    same = {f"{name} in training": x for name, x in (judged.rules | judged.learning).items()}
    practised = {name: x for name, x in own.items() if same.get(name) != x}
    return judged.model_copy(update={"learning": judged.learning | practised})


def check_same_code(folder: Path, record: Record[Any], plan: Plan[Any], now: Fingerprint) -> None:
    found = record.fingerprint.differences(now)
    if not (record.fingerprint.rules or _plays_as_it_did(folder, plan)):
        found = ["the game's rules"]
    if found:
        raise BadValue(
            f"{folder} was made before a change of {named(found)}: "
            "undo that, or choose another --out"
        )


def _plays_as_it_did(folder: Path, plan: Plan[Any]) -> bool:
    """Release 0.1.0 kept no fingerprint, but it kept what random play did in a user's game."""
    ours = plan.task in GAMES and GAMES[plan.task].name in TASKS
    if ours or not (report := plan.kind.read_report(folder)) or "players" not in report:
        return True
    then = report["players"]["random"]
    episodes = then["per_episode"][:REPLAYED_EPISODES]
    again = evaluate(
        plan.task, "random", len(episodes), then["seed"], **plan.config.evaluation_options
    )
    return bool(again["per_episode"] == episodes)
