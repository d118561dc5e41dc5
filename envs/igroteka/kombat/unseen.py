"""For the simulator. With `peek` a player has seen all, but for what a stun has kept from them."""

from igroteka.engine.angles import TURN
from igroteka.engine.levels import GENERATED
from igroteka.kit import Options, compiled, copy_record, inlined, noise, random_below
from igroteka.kombat.rules import match
from igroteka.kombat.rules.sight import glimpse_of, notices
from igroteka.kombat.rules.space import keep_off_walls
from igroteka.kombat.state import STARTS, Game, World
from igroteka.kombat.tables import BITE_CYCLE, Stun
from igroteka.support.mistakes import BadValue


def secret(options: Options) -> str | None:
    """What cannot be drawn anew."""
    levels = options["level"]
    if not options["peek"]:
        return "without peek the opponent is hidden"
    if GENERATED in ([levels] if isinstance(levels, str) else levels):
        return "the walls of a generated arena are hidden"
    if options["obs_type"] == "pixels":
        return "a stun's pictures cannot be drawn from another state"
    return None


@compiled
def redraw(game: Game, world: World, seat: int) -> None:
    if game.level == match.GENERATED_LEVEL:  # as `set_options` or a snapshot may have it
        raise BadValue("the walls of a generated arena are hidden: ask for privileged=True")
    stun, other = game.players[seat].stun, game.players[1 - seat]
    other.stun_key = noise(game.noise_key, game.tick, seat)
    for each in range(2):
        game.players[each].closing = random_below(game, BITE_CYCLE)
    if stun == Stun.NOSTALGIA or stun == Stun.HALLUCINATION:
        _place_opponent(game, seat)
    if stun == Stun.NOSTALGIA:
        _forget_unnoticed(game, seat)


@inlined
def _place_opponent(game: Game, seat: int) -> None:
    """Where they seem to be. Tears cover their status too, so they are then as after a death."""
    other, glimpse = game.players[1 - seat], glimpse_of(game, seat, 0)
    weeping = game.players[seat].stun == Stun.NOSTALGIA
    if weeping:
        match.spawn(game, 1 - seat, random_below(game, STARTS))
    if glimpse.known or not weeping:
        other.x, other.y = keep_off_walls(game.arena, glimpse.x, glimpse.y)
        other.vx, other.vy, other.heading = glimpse.vx, glimpse.vy, glimpse.heading % TURN


@inlined
def _forget_unnoticed(game: Game, seat: int) -> None:
    """The other's missiles are gone, and items lie where the player expects them."""
    player, items, kept = game.players[seat], game.arena.items, 0
    for i in range(game.missile_count[1 - seat]):
        missile = game.missiles[1 - seat, i]
        if notices(game.arena, player, missile.x, missile.y):
            copy_record(game.missiles[1 - seat, kept], missile)
            kept += 1
    game.missile_count[1 - seat] = kept
    for i in range(game.arena.item_count):
        if not notices(game.arena, player, items.x[i], items.y[i]):
            items.back_at[i] = items.expected_at[seat, i]
