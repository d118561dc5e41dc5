"""Casting magic. What each stun does is with the rule that it bends: movement, weapons, sight."""

from igroteka.engine.chance import random_bits
from igroteka.kit import compiled, inlined, random_below
from igroteka.kombat.rules.sight import gaze, in_view
from igroteka.kombat.state import Game, Player
from igroteka.kombat.tables import FLASH_TIME, STUN_TIME, STUNS, WEAPONS, Weapon


@compiled
def cast_spell(game: Game, seat: int) -> None:
    caster, other = game.players[seat], game.players[1 - seat]
    caster.casting = caster.magic = False
    caster.flash = FLASH_TIME
    game.tallies[seat].spells += 1
    kind = 1 + random_below(game, STUNS)
    if not other.dead_for and in_view(game.arena, caster, gaze(caster), other.x, other.y):
        disarm(other)
        stun(game, other, kind)
    else:
        stun(game, caster, kind)


@inlined
def stun(game: Game, player: Player, kind: int) -> None:
    player.stun, player.stunned_for, player.stun_key = kind, STUN_TIME[kind], random_bits(game)


@inlined
def disarm(player: Player) -> None:
    player.weapon = Weapon.MELEE
    for weapon in range(Weapon.MELEE + 1, WEAPONS):
        player.owned[weapon] = False
        player.rounds[weapon] = 0
