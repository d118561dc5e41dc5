"""What a card's file and a stage's file may hold. docs/games/patterns.md describes every key."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from igroteka.bullet_hell import names
from igroteka.bullet_hell.names import DIFFICULTIES, STAGE_NAMES, Item, spelled
from igroteka.bullet_hell.patterns.rows import MAX_POINTS, TITLE_BYTES, Aim, Dye, Origin
from igroteka.bullet_hell.tables import BOSS_X, BOSS_Y, MAX_SPELL_BONUS
from igroteka.support.documents import Typed, Versioned, listed, one_of
from igroteka.support.mistakes import BadValue
from igroteka.support.values import thousand_hint

FOR_EVER = 1_000_000  # frames
MOST_SPLITS = 3  # one inside another
MOST_PIECES = 20_000  # of a file: shooters, emitters and changes, each time that they are used
SHAPES = ("ring", "fan", "spiral", "aimed", "random", "wall", "laser")
SIDES = ("one", "other", "both", "alternate")


def _check_four(values: list[Any]) -> list[Any]:
    if len(values) not in (1, DIFFICULTIES):
        raise BadValue(f"needs one number, or four from easy to lunatic, not {len(values)}")
    return values


def _check_title(title: str) -> str:
    title = " ".join(title.split())
    if len(title.encode()) > TITLE_BYTES or not title.isprintable():
        raise BadValue(f"must be printable, and at most {TITLE_BYTES} bytes")
    return title


def _check_pieces(pieces: int) -> None:
    if pieces > MOST_PIECES:
        raise BadValue(
            f"has {pieces:,} shooters, emitters and changes, and the limit is {MOST_PIECES:,}"
        )


_FOUR = AfterValidator(_check_four)
_PAIR = Field(min_length=2, max_length=2)

Pixels = Annotated[float, Field(ge=-1000, le=1000)]
Extent = Annotated[float, Field(ge=0, le=1000)]
Time = Annotated[int, Field(ge=0, le=FOR_EVER)]
ColourName = Annotated[int, one_of(names.Colour)]
BulletName = Annotated[int, one_of(names.Bullet)]
StageName = Annotated[int, one_of(STAGE_NAMES)]
Title = Annotated[str, AfterValidator(_check_title)]

# One number, or one for each difficulty.
Counts = Annotated[list[Annotated[int, Field(ge=0, le=256)]], listed, _FOUR]
FewCounts = Annotated[list[Annotated[int, Field(ge=1, le=32)]], listed, _FOUR]
Times = Annotated[list[Time], listed, _FOUR]
Periods = Annotated[list[Annotated[int, Field(ge=1, le=FOR_EVER)]], listed, _FOUR]
Angles = Annotated[list[Annotated[float, Field(ge=-360, le=360)]], listed, _FOUR]
Spreads = Annotated[list[Annotated[float, Field(ge=0, le=360)]], listed, _FOUR]
Turns = Annotated[list[Annotated[float, Field(ge=-20, le=20)]], listed, _FOUR]
Speeds = Annotated[list[Annotated[float, Field(ge=0, le=20)]], listed, _FOUR]
Pushes = Annotated[list[Annotated[float, Field(ge=-2, le=2)]], listed, _FOUR]
Lengths = Annotated[list[Pixels], listed, _FOUR]
Extents = Annotated[list[Extent], listed, _FOUR]

Colours = Annotated[list[ColourName], listed, Field(min_length=1, max_length=10)]


class Motion(Typed):
    end_speed: Speeds | None = None
    acceleration: Pushes = Field([0.0])
    curve: Turns = Field([0.0])
    fall: Pushes = Field([0.0])

    @property
    def bends(self) -> bool:
        return bool(self.end_speed) or any(self.acceleration + self.curve + self.fall)


class Change(Motion):
    after: Periods | None = None
    bounce: bool = False
    repeat: bool = False
    aim: bool = False
    turn: Angles = Field([0.0])
    speed: Speeds | None = None
    bullet: BulletName | None = None
    colour: ColourName | None = None
    split: "Emitter | None" = None
    vanish: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.after is None) != self.bounce:
            raise BadValue("needs either `after` or `bounce = true`")
        timing = {"start", "stop", "every", "burst", "rest", "form", "focused"}
        if self.split and (given := sorted(timing & self.split.model_fields_set)):
            raise BadValue(f"a split fires once, so it takes no `{given[0]}`")
        return self


class Focused(Typed):
    """What an emitter does otherwise against a focused player. Its timing stays."""

    count: Counts | None = None
    spread: Spreads | None = None
    angle: Angles | None = None
    spin: Angles | None = None
    layers: FewCounts | None = None
    speed: Speeds | None = None
    colour: Colours | None = None


class Emitter(Motion):
    shape: Annotated[int, one_of(SHAPES)]
    form: Annotated[int, one_of(names.Form)] = 0
    focused: Focused | None = None
    start: Times = Field([0])
    stop: Times = Field([FOR_EVER])
    every: Periods | None = None
    burst: Annotated[list[Annotated[int, Field(ge=1, le=256)]], listed, _FOUR] = Field([1])
    rest: Times = Field([0])

    origin: Annotated[int, one_of(Origin)] = 0
    at: Annotated[list[Pixels], _PAIR] = Field([0.0, 0.0])
    area: Annotated[list[Extent], _PAIR] = Field([0.0, 0.0])
    orbit: Lengths = Field([0.0])
    orbit_spin: Angles = Field([0.0])
    radius: Lengths = Field([0.0])
    radius_step: Lengths = Field([0.0])
    mirror: bool = False

    aim: Annotated[int, one_of(Aim)] | None = None
    angle: Angles = Field([0.0])
    angle_step: Angles = Field([0.0])
    spin: Angles | None = None
    swing: Angles = Field([0.0])
    swing_frames: Periods = Field([240])
    jitter: Spreads = Field([0.0])

    count: Counts | None = None
    spread: Spreads | None = None
    wall: Extents | None = None
    gap: Extents = Field([0.0])
    layers: FewCounts = Field([1])
    layer_speed: Pushes = Field([0.4])
    layer_angle: Angles = Field([0.0])
    sides: Annotated[int, Field(ge=3, le=32)] | None = None
    petals: Annotated[int, Field(ge=1, le=32)] | None = None
    petal_depth: Annotated[float, Field(ge=-1, le=1)] = 0.4

    speed: Speeds | None = None
    speed_step: Pushes = Field([0.0])
    speed_jitter: Speeds = Field([0.0])
    bullet: BulletName = int(names.Bullet.BALL)
    colour: Colours = Field([0])
    colour_by: Annotated[int, one_of(Dye)] = 0
    then: Annotated[list[Change], listed, Field(max_length=8)] = Field([])

    length: Extents = Field([640.0])
    width: Annotated[float, Field(ge=2, le=200)] = 8.0
    warning: Annotated[list[Annotated[int, Field(ge=10, le=600)]], listed, _FOUR] = Field([50])
    duration: Periods = Field([60])
    sweep: Turns = Field([0.0])

    @property
    def depth(self) -> int:
        return max((change.split.depth + 1 for change in self.then if change.split), default=0)

    @property
    def pieces(self) -> int:
        changes = sum(1 + (change.split.pieces if change.split else 0) for change in self.then)
        return (1 + changes) * (2 if self.focused else 1)

    @property
    def against_focus(self) -> Self:
        """The emitter that stands in for this one while the player is focused."""
        changed = self.focused.model_dump(exclude_none=True) if self.focused else {}
        return self.model_copy(update=changed | {"form": names.Form.YOUKAI})

    @model_validator(mode="after")
    def _check(self) -> Self:
        laser, given = SHAPES[self.shape] == "laser", self.model_fields_set
        of_lasers = {"length", "width", "warning", "duration", "sweep"}
        of_bullets = {"then", "bullet", *Motion.model_fields}
        if misplaced := sorted(given & (of_bullets if laser else of_lasers)):
            raise BadValue(f"`{misplaced[0]}` is {'not' if laser else 'only'} for a laser")
        if self.focused and self.form:
            raise BadValue("takes `form` or `focused`, not both")
        if self.sides and self.petals:
            raise BadValue("takes `sides` or `petals`, not both")
        if self.depth > MOST_SPLITS:
            raise BadValue(f"splits may go {MOST_SPLITS} deep, not {self.depth}")
        if any(change.repeat or change.vanish for change in self.then[:-1]):
            raise BadValue("only the last entry of `then` may repeat or vanish")
        last = self.then[-1] if self.then and self.then[-1].repeat else None
        legs: list[Motion] = [self, *self.then]
        for leg, following in zip(legs, [*self.then, last], strict=True):
            if leg.end_speed and following is None:
                raise BadValue("`end_speed` needs an entry of `then` after it, to end at")
            if following and following.bounce and leg.bends:
                raise BadValue("a bullet must fly straight and evenly up to a `bounce`")
        return self


def _check_point(point: list[float]) -> list[float]:
    if len(point) == 3 and not (1 <= point[2] <= 1000 and point[2] == int(point[2])):
        raise BadValue(f"a point's frames must be a whole number from 1 to 1000, not {point[2]:g}")
    return point


def _check_frames(given: Any) -> Any:
    if isinstance(given, list) and len(given) == 3 and (hint := thousand_hint(given[2])):
        raise BadValue(f"a point's frames: {hint}")
    return given


Point = Annotated[
    list[Pixels],
    Field(min_length=2, max_length=3),
    AfterValidator(_check_point),
    BeforeValidator(_check_frames),
]
Path = Annotated[list[Point], Field(min_length=1, max_length=MAX_POINTS)]
Emitters = Annotated[list[Emitter], listed, Field(max_length=16)]
Drops = dict[Annotated[int, one_of(spelled(Item)[: Item.STAR])], Annotated[int, Field(ge=0, le=64)]]
Health = Annotated[float, Field(ge=1, le=1_000_000)]


class Familiars(Typed):
    count: FewCounts
    colour: ColourName = int(names.Colour.WHITE)
    health: Health = 150.0
    start: Times = Field([0])
    every: Periods = Field([FOR_EVER])
    life: Periods = Field([FOR_EVER])
    radius: Extents = Field([64.0])
    drift: Turns = Field([0.0])
    squash: Annotated[float, Field(ge=0, le=4)] = 1.0
    angle: Angles = Field([0.0])
    spin: Turns = Field([0.0])
    emitter: Emitters = Field([])


class Shooter(Typed):
    emitter: Emitters = Field([])
    familiars: Annotated[list[Familiars], listed, Field(max_length=8)] = Field([])
    drops: Drops | None = None

    @property
    def pieces(self) -> int:
        groups: list[Shooter | Familiars] = [self, *self.familiars]
        return sum(1 + sum(emitter.pieces for emitter in group.emitter) for group in groups)


class Fairy(Shooter):
    look: Annotated[int, one_of(names.Fairy)] = 0
    colour: ColourName = int(names.Colour.BLUE)
    health: Health = 20.0
    path: Path
    cancels: bool = False


class Attack(Shooter):
    name: Title = ""
    kind: Annotated[int, one_of(names.AttackKind)] = int(names.AttackKind.ATTACK)
    survival: bool = False
    seconds: Annotated[int, Field(ge=1, le=600)] = 40
    health: Health = 2500.0
    bonus: Annotated[int, Field(ge=10, le=MAX_SPELL_BONUS)] = 10_000_000
    path: Path = Field([[BOSS_X, BOSS_Y]])
    wander: Annotated[list[Extent], _PAIR] = Field([0.0, 0.0])
    chase: Annotated[float, Field(ge=0, le=1)] = 0.0
    patience: Annotated[int, Field(ge=0, le=600)] = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.emitter and not any(group.emitter for group in self.familiars):
            raise BadValue("there is no `emitter`, so nothing would be fired")
        _check_pieces(self.pieces)
        return self


class Card(Attack, Versioned):
    kind: Annotated[int, one_of(names.AttackKind)] = int(names.AttackKind.SPELL)
    boss: Annotated[int, one_of(names.Boss)] = 0
    stage: StageName = 0


class Wave(Typed):
    fairy: str
    at: Annotated[float, Field(ge=0, le=600)]
    count: Annotated[int, Field(ge=1, le=64)] = 1
    every: Annotated[int, Field(ge=0, le=3600)] = 20
    shift: Annotated[list[Pixels], _PAIR] = Field([0.0, 0.0])
    step: Annotated[list[Pixels], _PAIR] = Field([0.0, 0.0])
    side: Annotated[int, one_of(SIDES)] = 0


class Part(Typed):
    seconds: Annotated[float, Field(ge=0, le=600)] = 0.0
    waves: Annotated[list[Wave], Field(max_length=64)] = Field([])
    boss: Annotated[int, one_of(names.Boss)] = 0
    attacks: Annotated[list[str], Field(max_length=32)] = Field([])
    not_on_easy: list[str] = Field([])
    gift: Annotated[int, one_of(spelled(Item)[: Item.STAR])] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for wave in self.waves:
            if wave.at + (wave.count - 1) * wave.every / 60 > self.seconds:
                raise BadValue(f"the wave at {wave.at:g} s goes on past the part's `seconds`")
        if strays := [name for name in self.not_on_easy if name not in self.attacks]:
            raise BadValue(f"`not_on_easy` names {strays[0]!r}, which is not in `attacks`")
        return self


class StageFile(Versioned):
    name: Title = ""
    stage: StageName = 0
    fairy: dict[str, Fairy] = Field({})
    attack: dict[str, Attack] = Field({})
    part: Annotated[list[Part], Field(min_length=1, max_length=16)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        used = [self.attack[x] for part in self.part for x in {*part.attacks} & {*self.attack}]
        _check_pieces(sum(shooter.pieces for shooter in [*self.fairy.values(), *used]))
        return self
