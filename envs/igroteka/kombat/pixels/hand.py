"""The weapon in the hand. Lengths here are slopes from the middle of the view."""

from igroteka.engine.angles import TURN, direction
from igroteka.kit import LEFT, compiled, inlined
from igroteka.kombat.pixels.art import atlas
from igroteka.kombat.pixels.art.palette import HUES, LIT, SHIMMER
from igroteka.kombat.pixels.canvas import Canvas
from igroteka.kombat.pixels.stamps import IN_FRONT, queue
from igroteka.kombat.pixels.things import FLICKER
from igroteka.kombat.rules.space import length
from igroteka.kombat.state import Game, Player
from igroteka.kombat.tables import FLASH_TIME, RUN_SPEED, Weapon

_BOB, _BOB_PERIOD = 0.035, 20  # at a run; ticks
_RECOIL = 0.05
_MUZZLE_X, _MUZZLE_Y, _FLASH_SIZE = 0.15, -0.22, 0.16
_PALM_X, _PALM_Y, _FLAME_SIZE = 0.22, -0.25, 0.22


@compiled
def queue_hand(game: Game, seat: int, canvas: Canvas) -> None:
    player = canvas.eye
    x, y = _swing(game, player)
    shade = SHIMMER + game.tick // FLICKER % HUES if player.quad else LIT
    if player.magic:
        queue(canvas, atlas.OPEN_HAND, LIT, IN_FRONT, x, y, 1.0)
        flame = atlas.FLAME + game.tick // FLICKER % 2
        queue(canvas, flame, shade, IN_FRONT, x + _PALM_X, y + _PALM_Y, _FLAME_SIZE)
    elif player.weapon == Weapon.MELEE:
        working = player.flash > 0
        picture = atlas.DRILL + working * (game.tick // 2 % 2)
        picture = picture if seat == LEFT else atlas.TONGS + working
        queue(canvas, picture, shade, IN_FRONT, x - _RECOIL * working, y + _RECOIL * working, 1.0)
    else:
        if player.flash and player.weapon != Weapon.ELECTRON_GUN:
            flash = atlas.PLASMA if player.weapon == Weapon.PLASMA else atlas.FLASH + game.tick % 2
            queue(canvas, flash, LIT, IN_FRONT, x + _MUZZLE_X, y + _MUZZLE_Y, _FLASH_SIZE)
        kick = _RECOIL * player.flash / FLASH_TIME
        gun = atlas.GUNS + player.weapon - Weapon.PISTOL
        queue(canvas, gun, shade, IN_FRONT, x + kick / 2, y - kick, 1.0)


@inlined
def _swing(game: Game, player: Player) -> tuple[float, float]:
    reach = _BOB * min(length(player.vx, player.vy) / RUN_SPEED, 1.0)
    x, y = direction(game.tick * TURN // _BOB_PERIOD)
    return reach * x, -reach * abs(y)
