"""The records of a dodge and of a whole game. Pools keep their live members first."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka.bullet_hell.patterns.rows import Attack, Cue, Emitter, Leg, OwnRows, Script, Troop
from igroteka.bullet_hell.pilots import Crew
from igroteka.bullet_hell.tables import MAX_BULLETS, MAX_ENEMIES, MAX_ITEMS, MAX_LASERS, MAX_SHOTS
from igroteka.engine.records import Early, Lined, Live, Spared
from igroteka.kit import GameState, Record, Records, Shape

NEVER = 2**31 - 1
BOSS = 0  # her place among the enemies
MAX_BLASTS = 24
MAX_SPARKS = 32

_BULLETS, _LASERS = Lined(MAX_BULLETS), Shape(MAX_LASERS)
BulletFloats = Annotated[NDArray[np.float32], _BULLETS]
FlightFloats = Annotated[NDArray[np.float32], _BULLETS, Early()]  # read in every frame
LaserFloats = Annotated[NDArray[np.float32], _LASERS]


class Bullets(Record):
    """An array for each property, so that one instruction moves many bullets."""

    x: FlightFloats
    y: FlightFloats
    vx: FlightFloats
    vy: FlightFloats
    half: BulletFloats  # of its box's side
    due: Annotated[NDArray[np.int32], _BULLETS, Early()]  # the frame of its next leg
    grazed: Annotated[NDArray[np.uint8], _BULLETS]
    ax: BulletFloats
    ay: BulletFloats
    cos: BulletFloats  # of its curve in a frame
    sin: BulletFloats
    heading: BulletFloats  # degrees, when its leg began: 0 is down, 90 is right
    born: Annotated[NDArray[np.int32], _BULLETS]
    leg: Annotated[NDArray[np.int32], _BULLETS]
    sense: Annotated[NDArray[np.int8], _BULLETS]  # -1 if mirrored, or 1
    kind: Annotated[NDArray[np.uint8], _BULLETS]
    colour: Annotated[NDArray[np.uint8], _BULLETS]
    count: Annotated[int, Early()]
    used: int  # from this place on, all is still zero
    steering: bool  # some bullet curves or accelerates


class Lasers(Record):
    x: LaserFloats  # where it begins
    y: LaserFloats
    dx: LaserFloats  # a unit vector along it
    dy: LaserFloats
    cos: LaserFloats  # of its sweep in a frame
    sin: LaserFloats
    speed: LaserFloats
    length: LaserFloats
    half: LaserFloats  # of its width
    lit: Annotated[NDArray[np.int32], _LASERS]  # the frame at which its warning ends
    due: Annotated[NDArray[np.int32], _LASERS]  # and at which it goes out
    colour: Annotated[NDArray[np.uint8], _LASERS]
    count: Annotated[int, Early()]


class Enemy(Record):
    role: int
    x: float
    y: float
    vx: float
    vy: float
    age: int
    troop: int
    look: int
    colour: int
    health: float
    full_health: float
    hurt_at: int  # the frame
    sense: int  # -1 if mirrored, or 1

    guide_x: float  # it trails a guide, which goes straight from point to point
    guide_y: float
    guide_vx: float
    guide_vy: float
    point: int
    frames_left: int
    shift_x: float
    shift_y: float

    master: int  # of a familiar
    angle: float  # a familiar's, about its master
    spared: int  # familiars that this one summoned and the player did not shoot


class Player(Record):
    x: float
    y: float
    direction: int
    focused: bool
    fate: int
    timer: int  # frames in that fate
    window: int  # how long a bomb can save this hit
    invulnerable: int  # frames left
    post_x: float  # where she has stayed, as the boss sees it
    post_y: float
    stayed: int  # for so many frames
    companion_x: float
    companion_y: float
    companion_angle: float  # where it shoots: degrees from straight up, towards the right


class Shot(Record):
    x: float
    y: float
    vx: float
    vy: float
    damage: float
    flight: int
    stream: int


class Blast(Record):
    """A part of a bomb, as it stands in this frame: a box, or a disc of radius `half_x`."""

    x: float
    y: float
    half_x: float
    half_y: float
    disc: bool


class Bomb(Record):
    frames: int  # 0 when there is none
    age: int
    character: int
    last_spell: bool
    x: float  # where it was cast
    y: float
    blasts: Annotated[Records[Blast], Shape(MAX_BLASTS)]
    blast_count: int


class Pickup(Record):
    x: float
    y: float
    vx: float
    vy: float
    kind: int  # an `Item`
    amount: int  # orbs fly in bunches
    pulled: int  # a `Pull`


class Spark(Record):
    """Something that the screen shows for a moment. No rule reads it."""

    frame: int
    x: float
    y: float
    role: int  # of an enemy that died here; `Role.NONE` for a point item that was collected
    points: int
    best: bool  # the item had its highest value


class DodgeSettings(Record):
    difficulty: int
    team: int
    card: int
    num_levels: int
    start_level: int
    bullet_speed: float
    bullet_rate: Annotated[float, Early()]
    repeat_action_probability: float


class Settings(DodgeSettings):
    mode: int
    stage: int
    lives: int
    fresh_bombs: int
    continues: int
    final: int


class Field(GameState):
    """What both tasks have."""

    if TYPE_CHECKING:
        settings: DodgeSettings  # each task places its own

    frame: int
    column: int  # the difficulty at which patterns run
    level_index: int
    graze: int
    touches: int  # bullets and lasers grazed in this frame
    struck: bool  # something hit the player in this frame
    peak_bullets: int
    refused: int  # bullets, lasers and enemies that found their pool full
    phase: int
    timer: int  # frames in that phase
    crew: Crew
    player: Player
    attack: Attack
    enemy_top: int  # no enemy is at or above this place
    enemies: Annotated[Records[Enemy], Shape(MAX_ENEMIES), Spared(), Live("enemy_top")]
    own: OwnRows
    bullets: Annotated[Bullets, Spared(), Live("bullets.count")]
    lasers: Annotated[Lasers, Live("lasers.count")]


class Dodge(Field):
    settings: DodgeSettings
    survived: bool


class Game(Field):
    settings: Settings
    difficulty: int  # for scoring and quotas
    stage: int
    script: int
    cue: int
    stage_frame: int
    clock: int
    ending: int
    cleared: bool

    score: int
    lives: int  # with the current one
    bombs: int
    power: int
    gauge: int
    idle: int  # frames with no shot and no change of form
    points: int  # point items collected
    extends: int  # earned with them
    orbs_collected: int
    stage_orbs: int
    stage_points: int
    stage_graze: int
    orb_damage: float  # dealt towards the next orb

    spell_bonus: int  # 0 once the card has failed
    clear_bonus: int  # the last stage's
    won_last_attack: bool

    stages: int
    quotas: int
    deaths: int
    bombs_used: int
    continues: int  # used
    cards: int  # begun
    captures: int
    earned_clears: int  # stages whose boss did not time out
    shot_damage: float  # to fairies and bosses
    orbs: int  # collected, less those lost

    notice: int
    notice_points: int
    notice_frame: int
    spark_count: int  # ever; the last `MAX_SPARKS` are kept
    sparks: Annotated[Records[Spark], Shape(MAX_SPARKS)]

    bomb: Bomb
    focused_frames: int
    shot_count: int
    shots: Annotated[Records[Shot], Shape(MAX_SHOTS), Live("shot_count")]
    item_count: int
    items: Annotated[Records[Pickup], Shape(MAX_ITEMS), Live("item_count")]


class World(NamedTuple):
    other_reward: bool  # the task's second one
    frame_skip: int
    troops: Records[Troop]
    emitters: Records[Emitter]
    legs: Records[Leg]
    attacks: Records[Attack]  # the `card` option's first, in its order
    cues: Records[Cue]
    scripts: Records[Script]  # in the order of the `stage` option
    card_menu: NDArray[np.int64]
    stage_menu: NDArray[np.int64]
    scratch: Any
