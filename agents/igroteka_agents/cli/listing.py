"""`igroteka list`"""

import json
import textwrap

import click

from igroteka_agents.cli.common import options_flag
from igroteka_agents.cli.output import Result, examples, prints
from igroteka_agents.envs import GAMES, Options, make_envs, spaces_of
from igroteka_agents.media.tables import Table


def _describe(result: Result) -> str:
    return "\n\n".join(map(_describe_task, result["tasks"]))


def _describe_task(task: Result) -> str:
    rows = [
        ["", "observation", f"{task['observation']['dtype']} {task['observation']['shape']}"],
        ["", "actions", task["actions"] + (", with masks" if task["masks"] else "")],
        ["", "main figure", task["main_stat"]],
        ["", "stats", textwrap.shorten(", ".join(task["stats"]), 150, placeholder=" ...")],
    ]
    if task["bots"]:
        rows.append(["", "bots", ", ".join(task["bots"])])
    rows.append(["", "scene keys", ", ".join(task["scene_keys"]) or "none"])
    for name, option in task["options"].items():
        setting = f"{name}={json.dumps(option['default'])}"
        kind = " (per-episode)" if option["per_episode"] else ""
        rows.append(["", setting, f"{option['help']}{kind}: {option['allowed']}"])
    return (
        f"{task['name']} ({task['id']}): {task['summary']}".strip(": ") + f"\n{Table(rows, '<<<')}"
    )


@click.command("list", epilog=examples("list kombat"))
@click.argument("task", required=False)
@options_flag
@prints(_describe)
def command(task: str | None, options: Options) -> Result:
    """Show the tasks with their spaces and options."""
    return {"tasks": [_facts(name, options) for name in ([task] if task else list(GAMES))]}


def _facts(name: str, options: Options) -> Result:
    envs = make_envs(name, 1, options)
    task = envs.task
    observations, actions = spaces_of(envs)
    fields = ("default", "allowed", "help", "per_episode")
    return {
        "name": task.name,
        "id": task.id,
        "summary": task.summary,
        "observation": {"shape": observations.shape, "dtype": str(observations.dtype)},
        "actions": str(actions),
        "masks": task.has_masks,
        "main_stat": task.main_stat,
        "stats": task.stat_names,
        "bots": task.bots,
        "scene_keys": task.scene_keys,
        "options": {
            key: {field: getattr(option, field) for field in fields}
            for key, option in task.options.items()
        },
    }
