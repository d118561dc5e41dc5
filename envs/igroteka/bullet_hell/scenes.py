"""`reset(options={...})`: where the player starts, and with what."""

from typing import Any

from igroteka.bullet_hell import tables
from igroteka.bullet_hell.names import Mode
from igroteka.bullet_hell.state import World
from igroteka.kit import Integer, Number, Option, Options, Scene
from igroteka.support.mistakes import BadValue

PLACE: dict[str, Option] = {
    "x": Number(None, "", tables.LEFT_WALL, tables.RIGHT_WALL),
    "y": Number(None, "", tables.TOP_WALL, tables.BOTTOM_WALL),
}
BELONGINGS: dict[str, Option] = {
    "power": Integer(None, "", 0, tables.FULL_POWER),
    "bombs": Integer(None, "", 0, tables.MAX_BOMBS),
    "gauge": Number(None, "", -100, 100),
    "orbs": Integer(None, "", 0, 1_000_000),
}


def read_scene(scene: Options, options: Options) -> Scene:
    wish = {key: (PLACE | BELONGINGS)[key].check(key, value) for key, value in scene.items()}

    def arrange(game: Any, world: World) -> None:
        player = game.player
        player.x = player.companion_x = wish.get("x", player.x)
        player.y = player.companion_y = wish.get("y", player.y)
        if wish.keys() & BELONGINGS.keys():
            _equip(game, wish)

    return arrange


def _equip(game: Any, wish: Options) -> None:
    gauge = round(wish.get("gauge", 0) * tables.PERCENT)
    if not game.crew.gauge_low <= gauge <= game.crew.gauge_high:
        low, high = (end // tables.PERCENT for end in (game.crew.gauge_low, game.crew.gauge_high))
        raise BadValue(f"this team's gauge goes from {low} to {high}, not to {wish['gauge']:g}")
    if wish.get("bombs") and game.settings.mode == Mode.SPELL:
        raise BadValue("spell practice has no bombs")
    game.power, game.bombs = wish.get("power", game.power), wish.get("bombs", game.bombs)
    game.gauge = gauge
    game.orbs = game.stage_orbs = wish.get("orbs", 0)
