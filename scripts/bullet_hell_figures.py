"""Measure the figures of docs/bullet-hell.md: all parts, or those named as arguments."""

import sys
from typing import Any

import numpy as np

from igroteka.bullet_hell.patterns.library import CARDS
from igroteka_agents import evaluate

DIFFICULTIES = ("easy", "normal", "hard", "lunatic")
TEAMS = ("barrier", "magic", "scarlet", "ghost")
CORNERS = {"up-left": 8, "up-right": 2, "down-left": 6, "down-right": 4}


def holding(*action: int) -> Any:
    """A policy that always takes one action."""
    return lambda envs: lambda observations, masks, starts: np.tile(action, (len(starts), 1))


def stats(task: str, policy: Any, episodes: int, **options: Any) -> dict[str, Any]:
    result = evaluate(task, policy, episodes, seed=0, **options)
    played = [episode["stats"] | episode for episode in result["per_episode"]]
    return {
        name: np.array([each[name] for each in played]) for name in [*result["stats"], "return"]
    }


def dodging() -> None:
    policies = {"random": "random", "still": holding(0, 0), "expert": "expert"}
    policies |= {corner: holding(direction, 0) for corner, direction in CORNERS.items()}
    for difficulty in DIFFICULTIES:
        for name, policy in policies.items():
            played = stats("bullet-hell-dodge", policy, 500, difficulty=difficulty)
            print(
                f"{difficulty} {name}: {played['seconds'].mean():.2f} s, "
                f"survives {played['survived'].mean():.1%}, "
                f"peak {played['peak_bullets'].mean():.0f}, "
                f"over 1,000 in {(played['peak_bullets'] > 1000).mean():.0%}"
            )


def cards() -> None:
    for name, policy in {"expert": "expert", "idle": holding(0, 0, 0, 0)}.items():
        played = [stats("bullet-hell", policy, 10, mode="spell", card=card) for card in CARDS]
        cleared, captures = (
            np.array([each[key] for each in played]) for key in ("cleared", "captures")
        )
        print(f"{name}: no hit in {cleared.mean():.1%}, captures {captures.mean():.1%}")


def stage() -> None:
    for name, policy in {
        "random": "random",
        "still": holding(0, 0, 1, 0),
        "expert": "expert",
    }.items():
        played = stats("bullet-hell", policy, 200)
        shown = ("return", "score", "cleared", "deaths", "seconds")
        print(name, *(f"{key} {played[key].mean():,.2f}" for key in shown))


def quotas() -> None:
    for stage in ("1", "2", "3", "4A", "4B", "5"):
        for bot in ("collector", "heedless"):
            met = [
                stats("bullet-hell", bot, 10, stage=stage, team=team)["quotas"] for team in TEAMS
            ]
            print(f"stage {stage} {bot}: quota met in {np.sum(met, axis=1)} of 10 by team")


def nights() -> None:
    for difficulty in ("easy", "normal", "lunatic"):
        for team in TEAMS:
            played = stats(
                "bullet-hell", "expert", 20, mode="night", difficulty=difficulty, team=team
            )
            shown = ("cleared", "deaths", "bombs", "quotas", "score")
            print(difficulty, team, *(f"{key} {played[key].mean():,.2f}" for key in shown))


if __name__ == "__main__":
    for part in (dodging, cards, stage, quotas, nights):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
