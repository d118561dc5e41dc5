"""Setting up the one attack of a dodge or of spell practice."""

from typing import Any

from igroteka.bullet_hell.generator import generate
from igroteka.bullet_hell.names import Phase
from igroteka.bullet_hell.rules.enemies import enlist
from igroteka.bullet_hell.rules.space import troop_at
from igroteka.bullet_hell.state import BOSS, World
from igroteka.engine.chance import level_generator
from igroteka.engine.levels import choose_from_library, draw_level_number
from igroteka.kit import compiled, copy_record

GENERATED_CARD = 0  # its place among the `card` option's names


@compiled
def deal_card(game: Any, world: World) -> None:
    """Choose or generate the attack, and put its boss in her place."""
    card, game.level_index = choose_from_library(game, game.settings.card, world.card_menu)
    if card == GENERATED_CARD:
        game.level_index = draw_level_number(game)
        chance, game.rng = game.rng, level_generator(game.level_index)
        generate(game)
        game.rng = chance
    else:
        copy_record(game.attack, world.attacks[card])
    row = game.attack.troops[game.column]
    path = troop_at(game, world, row).path
    enlist(game, world, BOSS, row, path[0, 0], path[0, 1])
    game.phase = Phase.ATTACK
