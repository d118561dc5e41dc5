"""A match from its start to its end. Each phase of a tick treats both players alike."""

from igroteka.engine.angles import TURN
from igroteka.engine.levels import choose_from_library, draw_level_number
from igroteka.kit import clear, compiled, copy_record, inlined, random_below
from igroteka.kombat.rules.generator import generate
from igroteka.kombat.rules.items import collect_items
from igroteka.kombat.rules.magic import cast_spell
from igroteka.kombat.rules.movement import move_both
from igroteka.kombat.rules.sight import look_for_opponent
from igroteka.kombat.rules.space import keep_off_walls, length
from igroteka.kombat.rules.weapons import fly_missiles, use_weapon
from igroteka.kombat.state import STARTS, Game, Player, World
from igroteka.kombat.tables import BITE_CYCLE, DEAD_TIME, FULL_HEALTH, SECOND, Stun, Weapon

GENERATED_LEVEL = 0
FAR_ENOUGH = 0.7  # of the farthest start's distance from the other player


@compiled
def start(game: Game, world: World) -> None:
    _choose_arena(game, world)
    first = random_below(game, 2)
    spawn(game, first, random_below(game, STARTS))
    spawn(game, 1 - first, _start_away_from(game, game.players[first]))
    look_around(game, world.peek)


@compiled
def tick(game: Game, world: World) -> None:
    game.tick += 1
    for seat in range(2):
        _count_down(game.players[seat])
    move_both(game)
    for seat in range(2):
        use_weapon(game, seat)
    for seat in range(2):
        if game.players[seat].casting:
            cast_spell(game, seat)
        if game.missile_count[seat]:
            fly_missiles(game, seat)
    if game.players[0].health <= 0 or game.players[1].health <= 0:
        _bury_and_revive(game)
    collect_items(game)
    look_around(game, world.peek)
    most_frags = max(game.tallies[0].frags, game.tallies[1].frags)
    game.over = most_frags >= game.settings.frag_limit or ticks_left(game) <= 0


@inlined
def look_around(game: Game, peek: bool) -> None:
    for seat in range(2):
        look_for_opponent(game, seat, peek)


@inlined
def ticks_left(game: Game) -> int:
    return game.settings.match_seconds * SECOND - game.tick


@inlined
def _choose_arena(game: Game, world: World) -> None:
    game.level, game.level_index = choose_from_library(game, game.settings.level, world.menu)
    if game.level == GENERATED_LEVEL:
        game.level_index = draw_level_number(game)
        generate(game, game.level_index)
    else:
        copy_record(game.arena, world.levels[game.level].arena)


@inlined
def _count_down(player: Player) -> None:
    player.quad = max(player.quad - 1, 0)
    player.pain = max(player.pain - 1, 0)
    player.flash = max(player.flash - 1, 0)
    if player.stunned_for:
        player.stunned_for -= 1
    else:
        player.stun = Stun.NONE


@compiled
def _bury_and_revive(game: Game) -> None:
    """Any death is the other's frag. When both come back at once, a coin says who is first."""
    first = random_below(game, 2)
    for seat in (first, 1 - first):
        player = game.players[seat]
        if player.dead_for == 1:
            spawn(game, seat, _start_away_from(game, game.players[1 - seat]))
        elif player.dead_for:
            player.dead_for -= 1
        elif player.health <= 0:
            player.dead_for = DEAD_TIME
            player.stun, player.stunned_for, player.quad, player.magic = Stun.NONE, 0, 0, False
            game.tallies[seat].deaths += 1
            game.tallies[1 - seat].frags += 1


@compiled
def _start_away_from(game: Game, other: Player) -> int:
    starts, farthest = game.arena.starts, 0.0
    for i in range(STARTS):
        farthest = max(farthest, length(starts[i].x - other.x, starts[i].y - other.y))
    while True:
        i = random_below(game, STARTS)
        if length(starts[i].x - other.x, starts[i].y - other.y) >= FAR_ENOUGH * farthest:
            return i


@compiled
def spawn(game: Game, seat: int, start_index: int) -> None:
    player, place = game.players[seat], game.arena.starts[start_index]
    clear(player)
    player.x, player.y = keep_off_walls(game.arena, place.x, place.y)
    player.heading = place.heading % TURN
    player.health = FULL_HEALTH
    player.closing = random_below(game, BITE_CYCLE)  # any fixed phase would favour one seat
    player.owned[Weapon.MELEE] = player.owned[Weapon.PISTOL] = True
    player.rounds[Weapon.PISTOL] = game.settings.pistol_rounds
    player.weapon = Weapon.PISTOL if game.settings.pistol_rounds else Weapon.MELEE
