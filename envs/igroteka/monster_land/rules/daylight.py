"""Day and night, which the `day_length` option turns on."""

from igroteka.kit import inlined
from igroteka.monster_land.state import Game


@inlined
def is_night(game: Game) -> bool:
    """The second half of each day."""
    return game.day_length > 0 and 2 * (game.moves % game.day_length) >= game.day_length


@inlined
def moves_until_change(game: Game) -> int:
    """Until dusk by day, and until dawn by night."""
    end = game.day_length if is_night(game) else (game.day_length + 1) // 2
    return end - game.moves % game.day_length
