"""What the first screens of the raid and the duel say."""

from igroteka.fleet_battle.rules.duel import BATTLES
from igroteka.fleet_battle.rules.planets import TURNS
from igroteka.fleet_battle.rules.raid import TREASURY
from igroteka.kit import Guide

_KEYS = (
    ("up, down", "choose a row"),
    ("left, right", "set its share"),
    ("0 to 4", "the same"),
    ("backspace", "clear all"),
    ("tab", "the foe's units"),
    ("B", "the last battle"),
    ("H", "help"),
    ("space", "go"),
    ("any key", "skip a battle"),
)
_COLOUR = (120, 190, 255)

RAID = Guide(
    title="Fleet raids",
    goal=(
        f"Grow as rich as you can in {TURNS} turns. Each turn your scouts report a planet: share "
        "your treasury among the ships that will beat its defenders, and give the order."
    ),
    keys=_KEYS,
    colour=_COLOUR,
    points=lambda stats: round(stats["profit"] * TREASURY),  # in money, as the window has it
)
DUEL = Guide(
    title="Fleet duel",
    goal=(
        f"Destroy more than you lose in {BATTLES} battles. Before each, both admirals share their "
        "income among ships in secret, so buy what counters the fleet that you expect."
    ),
    keys=_KEYS,
    colour=_COLOUR,
    bots={
        "random": "A bot that buys any ships at random.",
        "easy": "A bot that buys warships at random.",
        "medium": "A bot that tries to counter your last purchase.",
        "hard": "The best bot: it plans against several guesses at your purchase.",
    },
    score="destroyed",
    heading="most value destroyed",
)
