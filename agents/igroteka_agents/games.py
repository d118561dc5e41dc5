"""Which game a figure is of: a task, and the options that are not its defaults."""

import json
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, JsonValue

from igroteka.support.documents import Document
from igroteka.support.values import plain
from igroteka_agents.envs import Env, Envs, Options, native

OF_LEARNING = ("obs_type", "reward")  # options that leave the game itself as it is


class Game(Document):
    """As it was played, so that it can be played again anywhere."""

    options: dict[str, JsonValue] = Field(default={})
    files: dict[str, str] = Field(default={})  # the text of each one that the options name

    @classmethod
    def of(cls, envs: Env | Envs) -> Self:
        return cls(options=changed_options(envs), files=native(envs).user_files)


def changed_options(envs: Env | Envs) -> dict[str, Any]:
    game = native(envs)
    given, declared = plain(game.options | {"step_limit": game.step_limit}), game.task.options
    del given["render_mode"]
    usual = {
        name: plain(declared[name].check(name, plain(declared[name].default))) for name in given
    }
    return {name: value for name, value in given.items() if value != usual[name]}


def described(task: str, options: Options) -> str:
    """Such as `igroteka/TetrisSmall-v0 with height=6`."""
    return f"{task} with {worded(options)}" if options else task


def game_of(result: Mapping[str, Any]) -> str:
    """Of a command's JSON document."""
    return described(result["task"], result["changed_options"])


def worded(options: Options) -> str:
    """As `--option` takes them. A long list, such as of maps, is cut short."""
    texts = {
        name: x if isinstance(x, str) else json.dumps(x, separators=(",", ":"), ensure_ascii=False)
        for name, x in options.items()
    }
    return " ".join(f"{name}={x[:100]}{'...' * (len(x) > 100)}" for name, x in texts.items())
