"""What a game tells a person before it begins, and how that person's games are scored."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from igroteka.engine.options import Choice, Flag, Options

if TYPE_CHECKING:
    from igroteka.engine.task import Task

Stats = Mapping[str, Any]


@dataclass(frozen=True)
class Pick:
    """An option that the first screen offers."""

    option: str
    values: Sequence[Any] | Mapping[Any, str] = ()  # perhaps each with a note; by default all
    label: str = ""  # by default the option's name
    when: Callable[[Options], bool] | None = None  # whether it matters, given the other options


@dataclass(frozen=True, kw_only=True)
class Guide:
    """Whatever is left out follows from the `Task`."""

    title: str = ""
    goal: str = ""
    keys: Sequence[Sequence[str]] = ()  # the rows of a table, such as ("Z", "shoot")
    pad: str = ""  # a gamepad's buttons, in a line
    picks: Sequence[Pick] | None = None  # by default the options that are a `Choice` or a `Flag`
    bots: Mapping[str, str] = field(default_factory=dict)  # a note on each, as an opponent
    colour: tuple[int, int, int] = (255, 208, 100)

    score: str = ""  # the stat that is ranked; by default the main one, in a game for one
    heading: str = ""  # over the best scores; by default "best" and the stat
    points: Callable[[Stats], float | None] | None = None  # in its place; `None` does not count
    running: bool = False  # the score of a game that is left unfinished counts too
    details: Sequence[str] = ()  # the stats that are kept beside it
    unranked: frozenset[str] = field(default_factory=frozenset)  # options that leave it comparable

    def completed(self, task: Task) -> Guide:
        own = task.own_options
        picks = [Pick(name) for name in own if _values(own[name])]
        score = self.score or (task.main_stat if task.players == 1 else "")
        aim = f"Get the highest {spoken(score)}." if score else "Beat the other player."
        return replace(
            self,
            title=self.title or spoken(task.id.rpartition("/")[2].rpartition("-v")[0]),
            goal=self.goal or (f"{task.summary.rstrip('.')}. {aim}" if task.summary else aim),
            picks=[
                replace(pick, values=pick.values or _values(task.options[pick.option]))
                for pick in (picks if self.picks is None else self.picks)
            ],
            score=score,
            heading=self.heading or (f"best {spoken(score)}" if score else "your matches"),
        )

    def idle(self, options: Options) -> set[str]:
        """The options that these values of the others make pointless."""
        return {pick.option for pick in self.picks or () if pick.when and not pick.when(options)}


def spoken(value: Any) -> str:
    """A name or an option's value, as a person reads it."""
    if value is None or isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).replace("_", " ").replace("-", " ") if isinstance(value, str) else str(value)


def _values(option: Any) -> Sequence[Any]:
    if isinstance(option, Flag):
        return False, True
    return option.names if isinstance(option, Choice) else ()
