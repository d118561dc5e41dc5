"""The game's names. Files and options spell them in lower case."""

from enum import IntEnum


def spelled(names: type[IntEnum]) -> tuple[str, ...]:
    return tuple(member.name.lower() for member in names)


class Control(IntEnum):
    """The parts of an action."""

    DIRECTION = 0
    FOCUS = 1
    SHOOT = 2
    BOMB = 3


DIRECTIONS = (
    "still", "up", "up-right", "right", "down-right", "down", "down-left", "left", "up-left"
)  # fmt: skip


class Difficulty(IntEnum):
    EASY = 0
    NORMAL = 1
    HARD = 2
    LUNATIC = 3
    EXTRA = 4  # the Extra stage's own, which no option names


DIFFICULTIES = 4


class Mode(IntEnum):
    SPELL = 0
    STAGE = 1
    NIGHT = 2
    EXTRA = 3


class Stage(IntEnum):
    ONE = 0
    TWO = 1
    THREE = 2
    FOUR_A = 3
    FOUR_B = 4
    FIVE = 5
    SIX_A = 6
    SIX_B = 7
    EXTRA = 8


STAGE_NAMES = ("1", "2", "3", "4A", "4B", "5", "6A", "6B", "extra")


class Ending(IntEnum):
    NONE = 0
    BAD = 1
    NORMAL = 2
    GOOD = 3


class Phase(IntEnum):
    WAVES = 0
    ENTRANCE = 1  # a boss takes her place, and cannot be hurt
    ATTACK = 2
    TALLY = 3  # the stage's clear bonus is shown


class Character(IntEnum):
    REIMU = 0
    YUKARI = 1
    MARISA = 2
    ALICE = 3
    SAKUYA = 4
    REMILIA = 5
    YOUMU = 6
    YUYUKO = 7


class Fate(IntEnum):
    ALIVE = 0
    HIT = 1  # a bomb can still save the life
    OUT = 2


class Form(IntEnum):
    """When an emitter fires. The player is the youkai while focused."""

    ANY = 0
    HUMAN = 1
    YOUKAI = 2


class Bullet(IntEnum):
    PELLET = 0
    RICE = 1
    NEEDLE = 2
    SHARD = 3
    DART = 4
    BALL = 5
    HOOP = 6
    STAR = 7
    TALISMAN = 8
    FEATHER = 9
    KNIFE = 10
    BUTTERFLY = 11
    FLAME = 12
    ORB = 13
    BIG_STAR = 14
    BUBBLE = 15


class Colour(IntEnum):
    RED = 0
    ORANGE = 1
    YELLOW = 2
    GREEN = 3
    TEAL = 4
    CYAN = 5
    BLUE = 6
    VIOLET = 7
    PINK = 8
    WHITE = 9


class Role(IntEnum):
    NONE = 0  # a free place in the pool
    FAIRY = 1
    FAMILIAR = 2
    BOSS = 3


class Fairy(IntEnum):
    """How an ordinary enemy looks."""

    FAIRY = 0
    GREAT_FAIRY = 1
    WISP = 2
    RAVEN = 3


class Boss(IntEnum):
    SVETLA = 0  # keeper of the fireflies
    SIRIN = 1  # the night bird, whose song leads astray
    MOKOSH = 2  # the weaver
    ZARYA = 3  # the evening star, who guards the gates of the sky
    YAGA = 4  # the witch of the forest
    ZAIKA = 5  # the hare
    RUSALKA = 6  # the spirit of the mirror lake
    VASILISA = 7  # the wise, a healer and astronomer
    MAREVNA = 8  # the princess of the moon
    MORANA = 9  # winter
    ZHAR = 10  # the firebird


class AttackKind(IntEnum):
    ATTACK = 0  # an ordinary one; all the others are spell cards
    SPELL = 1
    LAST_SPELL = 2
    LAST_WORD = 3


class Item(IntEnum):
    POWER = 0
    BIG_POWER = 1
    FULL_POWER = 2
    POINT = 3
    SMALL_POINT = 4
    BOMB = 5
    LIFE = 6
    STAR = 7  # from here on, items fly to the player by themselves
    ORB = 8


class Flight(IntEnum):
    """How a player's shot flies."""

    STRAIGHT = 0
    HOMING = 1
    BEAM = 2  # reaches the top at once, and passes through enemies


class Notice(IntEnum):
    """What the screen announces."""

    NONE = 0
    CAPTURE = 1  # with its bonus
    FAILURE = 2
    BULLET_BONUS = 3  # with its points
    FULL_POWER = 4
    EXTEND = 5
    CONTINUE = 6
