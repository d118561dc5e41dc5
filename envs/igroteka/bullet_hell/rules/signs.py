"""What the screen shows for a moment."""

from igroteka.bullet_hell.state import MAX_SPARKS, Game
from igroteka.kit import compiled, inlined


@inlined
def announce(game: Game, notice: int, points: int) -> None:
    game.notice, game.notice_points, game.notice_frame = notice, points, game.frame


@compiled
def spark(game: Game, x: float, y: float, role: int, points: int, best: bool) -> None:
    new = game.sparks[game.spark_count % MAX_SPARKS]
    new.frame, new.x, new.y, new.role, new.points, new.best = game.frame, x, y, role, points, best
    game.spark_count += 1
