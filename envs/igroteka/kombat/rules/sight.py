"""What a player sees, and the four stuns that spoil it: for observations, pictures and bots."""

from typing import Any

from igroteka.engine.angles import TURN, angle_of, direction, signed
from igroteka.kit import below, compiled, copy_record, fraction, inlined, noise
from igroteka.kombat.rules.space import clear_line, free_run, length
from igroteka.kombat.state import MEMORY, Arena, Game, Glimpse, Player
from igroteka.kombat.tables import (
    HALF_VIEW,
    ITEM_KINDS,
    SWAY,
    SWAY_PERIOD,
    VIEW_STRIPS,
    VISION_TIME,
    Stun,
)

_VIEW_SLOPE = direction(HALF_VIEW)[1] / direction(HALF_VIEW)[0]
_PHANTOM_RANGE = 6.0
_TEARS, _BEARING, _RANGE, _COLOURS = range(4)  # streams of a stun's noise


@inlined
def in_view(arena: Arena, player: Player, heading: int, x: float, y: float) -> bool:
    """Inside the field of view around `heading`, with no wall between."""
    ahead_x, ahead_y = direction(heading)
    within = in_field_of_view(x - player.x, y - player.y, ahead_x, ahead_y)
    return within and clear_line(arena, player.x, player.y, x, y)


@inlined
def in_field_of_view(x: float, y: float, ahead_x: float, ahead_y: float) -> bool:
    return abs(y * ahead_x - x * ahead_y) <= (x * ahead_x + y * ahead_y) * _VIEW_SLOPE


@inlined
def relative(player: Player, heading: int, x: float, y: float) -> tuple[float, float]:
    """How far a point is ahead of a player who looks along `heading`, and how far to the right."""
    return rotated(x - player.x, y - player.y, -heading)


@inlined
def rotated(x: float, y: float, angle: int) -> tuple[float, float]:
    cosine, sine = direction(angle)
    return x * cosine - y * sine, x * sine + y * cosine


@inlined
def gaze(player: Player) -> int:
    """The heading of the view, which dizziness sways off the true one."""
    if player.stun != Stun.DIZZINESS:
        return player.heading
    return player.heading + int(SWAY * direction(player.stunned_for * TURN // SWAY_PERIOD)[1])


@inlined
def handedness(player: Player) -> int:
    """-1 when the view is turned upside down, which also swaps its left and right."""
    return -1 if player.stun == Stun.INVERSION else 1


@inlined
def apparent_bearing(player: Player, angle: int) -> int:
    """How far to the right of the view's middle a direction appears."""
    return signed(angle - gaze(player)) * handedness(player)


@inlined
def vision(player: Player, stream: int) -> Any:
    """The noise behind tears and phantoms, which holds for a moment and then changes."""
    return noise(player.stun_key, player.stunned_for // VISION_TIME, stream)


@inlined
def tears(player: Player) -> int:
    """A bit for each strip of the view, from the left, that a tear covers. Tears are two wide."""
    if player.stun != Stun.NOSTALGIA:
        return 0
    places = below(vision(player, _TEARS), 1 << 30)
    covered = 0
    for tear in range(5):
        covered |= 3 << (((places >> (6 * tear)) & 63) * (VIEW_STRIPS - 1) // 64)
    return covered


@inlined
def behind_tears(player: Player, bearing: int) -> bool:
    strip = min(max((bearing + HALF_VIEW) * VIEW_STRIPS // (2 * HALF_VIEW), 0), VIEW_STRIPS - 1)
    return ((tears(player) >> strip) & 1) == 1


@compiled
def notices(arena: Arena, player: Player, x: float, y: float) -> bool:
    """Whether a thing at this place shows in the player's view as it is now."""
    return in_view(arena, player, gaze(player), x, y) and not hidden_by_tears(player, x, y)


@inlined
def hidden_by_tears(player: Player, x: float, y: float) -> bool:
    if player.stun != Stun.NOSTALGIA:
        return False
    return behind_tears(player, apparent_bearing(player, angle_of(x - player.x, y - player.y)))


@inlined
def apparent_item(player: Player, kind: int) -> int:
    """Under hallucination every item looks like another."""
    if player.stun != Stun.HALLUCINATION:
        return kind
    return 1 + (kind + below(vision(player, _COLOURS), ITEM_KINDS - 1)) % ITEM_KINDS


@compiled
def phantom(arena: Arena, player: Player) -> tuple[float, float]:
    """Where a hallucinating player sees an opponent who is not there."""
    bearing = below(vision(player, _BEARING), 2 * HALF_VIEW) - HALF_VIEW
    x, y = direction(player.heading + bearing * 4 // 5)
    room = free_run(arena, player.x, player.y, x, y, _PHANTOM_RANGE)
    reach = room * (0.4 + 0.5 * fraction(vision(player, _RANGE)))
    return player.x + x * reach, player.y + y * reach


@inlined
def glimpse_of(game: Game, seat: int, ticks_ago: int) -> Glimpse:
    return game.glimpses[max(game.tick - ticks_ago, 0) % MEMORY, seat]


@compiled
def look_for_opponent(game: Game, seat: int, peek: bool) -> None:
    """Record where the other player seems to be on this tick."""
    player, other = game.players[seat], game.players[1 - seat]
    glimpse = glimpse_of(game, seat, 0)
    x, y = other.x, other.y
    seen = not other.dead_for and notices(game.arena, player, x, y)
    known = seen or (peek and not other.dead_for and player.stun != Stun.NOSTALGIA)
    vx, vy, heading = other.vx, other.vy, other.heading
    if player.stun == Stun.HALLUCINATION:
        false_x, false_y = phantom(game.arena, player)
        nearer = length(false_x - player.x, false_y - player.y) < length(x - player.x, y - player.y)
        if nearer or not seen:
            x, y, vx, vy, seen, known = false_x, false_y, 0.0, 0.0, True, True
            heading = angle_of(player.x - x, player.y - y)
    if known:
        x, y = apparent(player, x - player.x, y - player.y)
        glimpse.x, glimpse.y = player.x + x, player.y + y
        glimpse.vx, glimpse.vy = apparent(player, vx, vy)
        glimpse.heading, glimpse.tick = (
            player.heading + apparent_bearing(player, heading),
            game.tick,
        )
    else:
        copy_record(glimpse, glimpse_of(game, seat, 1))
    glimpse.seen, glimpse.known = seen, known


@inlined
def apparent(player: Player, x: float, y: float) -> tuple[float, float]:
    """A vector in the arena's axes, as a player who trusts the view would draw it there."""
    if player.stun != Stun.DIZZINESS and player.stun != Stun.INVERSION:
        return x, y
    ahead, right = rotated(x, y, -gaze(player))
    return rotated(ahead, right * handedness(player), player.heading)
