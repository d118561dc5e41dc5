"""The game in words: a line of narration, the traveller's state, and the map as text."""

import functools

from igroteka.monster_land.names import (
    GOLD_IN,
    IS_ITEM,
    IS_MONSTER,
    IS_ROCK,
    IS_SPRING,
    IS_SWAMP,
    ITEM_NAMES,
    POINT,
    SIDE,
    Achievement,
    Cell,
    Ending,
    Mark,
    News,
    Phase,
)
from igroteka.monster_land.rules.daylight import is_night, moves_until_change
from igroteka.monster_land.rules.encounters import monster_strength
from igroteka.monster_land.rules.land import is_gate_open
from igroteka.monster_land.rules.traveller import is_afloat
from igroteka.monster_land.state import Counts, Game

DEEDS = {
    Achievement.FIND_GOLD: "Gold!",
    Achievement.READ_MAP: "The map shows every treasure.",
    Achievement.DRINK: "You drink, and grow stronger.",
    Achievement.DRAIN_SPRING: "A monster rises from the dry spring.",
    Achievement.DISARM_TRAP: "Your key disarms a trap.",
    Achievement.SLIP_PAST_MONSTER: "The helmet hides you from a monster.",
    Achievement.BEAT_MONSTER: "You win the fight.",
    Achievement.TAKE_RANSOM: "You take the ransom.",
    Achievement.FELL_ANCHAR_FOR_STRENGTH: "The anchar falls.",
    Achievement.BUILD_BOAT: "You build a boat.",
    Achievement.BLAST_ROCK: "Your bomb blasts the rock.",
    Achievement.SPEAR_SERPENT: "Your spear drives the serpent off.",
    Achievement.RIDE_STREAM: "The stream carries you along.",
    Achievement.RIDE_FERRY: "The wanderer ferries you across.",
    Achievement.SHELTER_FROM_WEATHER: "Your jacket shelters you.",
    Achievement.CALM_EARTHQUAKE: "The ground settles as it was.",
}
NEWS = {
    News.HIT_ROCK: "You strike rock.",
    News.TRAPPED: "A trap snaps shut on you.",
    News.STUNG: "The anchar stings you.",
    News.MAP_RUINED: "Your map is soaked.",
    News.BOOTS_RUINED: "Your boots are ruined.",
    News.BOMB_WENT_OFF: "Your bomb goes off in the pack.",
    News.SPEAR_MISSED: "The spear misses.",
    News.BOAT_SMASHED: "The serpent smashes your boat.",
    News.STORM: "A storm, and the water rises.",
    News.DROUGHT: "A drought, and the water falls.",
    News.LAND_SHIFTED: "The land has shifted.",
    News.BASE_DESTROYED: "Your base is destroyed.",
}
ENDINGS = {
    Ending.WON: "You walk out with all the gold of the land!",
    Ending.ESCAPED: "You escape down the river.",
    Ending.EXHAUSTION: "You die of exhaustion.",
    Ending.ROCK: "The blow kills you.",
    Ending.MONSTER: "The monster kills you.",
    Ending.ANCHAR: "Its poison kills you.",
    Ending.SERPENT: "The serpent kills you.",
    Ending.STORM: "You die in the storm.",
    Ending.DROUGHT: "You die of thirst.",
    Ending.DROWNING: "You drown.",
    Ending.SHIPWRECK: "The boat breaks up, and you sink.",
    Ending.BURIAL: "The rocks crush you.",
}
PROMPTS = {
    Phase.CHOOSING_GATE: "Will you enter by land or by river?",
    Phase.PACKING: "Pack four items.",
    Phase.BEATEN: "You lose the fight.",
    Phase.VICTORIOUS: "The monster offers its gold.",
    Phase.ANCHAR: "An anchar tree reaches for you.",
}

SYMBOLS = {
    "traveller": "@",
    "sailor": "@",
    "wanderer": "W",
    "serpent": "S",
    "land": ".",
    "unseen": " ",
    "swamp": ",",
    "shallows": "-",
    "water": "~",
    "rock": "#",
    "gold": "$",
    "sunken_gold": "*",
    "trap": "^",
    "anchar": "Y",
    "spring": "&",
    "monster": "M",
    "base": "B",
    "land_gate": "H",
    "open_gate": "O",
    "river_gate": "<",
    **dict(zip(ITEM_NAMES, "asphjbkmxou", strict=True)),
}
_NAMES: dict[int, str] = {
    Mark.UNSEEN_LAND: "unseen",
    Mark.UNSEEN_WATER: "water",
    Mark.LAND_GATE: "land_gate",
    Mark.RIVER_GATE: "river_gate",
}


@functools.cache
def name_of(number: int) -> str:
    """What a remembered number shows."""
    ranges = (
        ("monster", IS_MONSTER),
        ("spring", IS_SPRING),
        ("swamp", IS_SWAMP),
        ("rock", IS_ROCK),
    )
    if IS_ITEM[number]:
        return ITEM_NAMES[number - Cell.ITEM]
    in_range = (name for name, holds in ranges if holds[number])
    return _NAMES.get(number) or next(in_range, None) or Cell(number).name.lower()


def names_on_map(game: Game) -> list[list[str]]:
    names = [[name_of(number) for number in row] for row in game.known.tolist()]
    if is_gate_open(game):
        names[game.land_gate.row][game.land_gate.column] = "open_gate"
    return names


def figures(game: Game) -> list[tuple[int, int, str]]:
    """Row, column and name of everyone on the map, the traveller last."""
    roamers = {"wanderer": game.wanderer.last_seen, "serpent": game.serpent.last_seen}
    seen = [(place.row, place.column, name) for name, place in roamers.items() if place.exists]
    return [*seen, (game.row, game.column, "sailor" if is_afloat(game) else "traveller")]


def narration(game: Game) -> str:
    deeds, news = int(game.deeds), int(game.news)
    told = [text for bit, text in DEEDS.items() if (deeds >> bit) & 1]
    told += [text for bit, text in NEWS.items() if (news >> bit) & 1]
    return " ".join([*told, ENDINGS[Ending(game.ending)] if game.over else _prompt(game)]).strip()


def _prompt(game: Game) -> str:
    if game.phase == Phase.MONSTER:
        number = int(game.known[game.row, game.column])
        strength = monster_strength(game, number) / POINT
        cornered = " By night there is no evading it." if is_night(game) else ""
        return f"A monster of Strength {strength:g}, with {GOLD_IN[number]} gold.{cornered}"
    if game.phase == Phase.DUEL:
        where = "on the surface" if game.surfaced else "under water"
        return f"The serpent is {where}, and arrives in {game.countdown}."
    if game.phase == Phase.EARTHQUAKE:
        return f"An earthquake! The shift is {game.shift:+}."
    return PROMPTS.get(Phase(game.phase), "")


def time_of_day(game: Game) -> str:
    now, next_change = ("Night", "dawn") if is_night(game) else ("Day", "dusk")
    return f"{now}: {next_change} in {moves_until_change(game)}"


def listed(counts: Counts) -> list[str]:
    return [name for name, count in zip(ITEM_NAMES, counts, strict=True) for _ in range(count)]


def as_text(game: Game) -> str:
    names = names_on_map(game)
    for row, column, name in figures(game):
        names[row][column] = name
    lines = [" ".join(SYMBOLS[names[row][column]] for column in range(SIDE)) for row in range(SIDE)]
    lines.append(f"Strength {game.strength / POINT:.2f}  Gold {game.gold}  Moves {game.moves}")
    if game.day_length:
        lines.append(time_of_day(game))
    lines.append(f"Pack: {', '.join(listed(game.pack)) or 'empty'}")
    if game.base_place.exists:
        lines.append(f"Base: {', '.join(listed(game.stock)) or 'empty'}")
    return "\n".join([*lines, narration(game), ""])
