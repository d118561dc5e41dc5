"""Draw a contact sheet of the bullet hell's built-in spell cards."""

import argparse
import textwrap
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from PIL import Image

from igroteka.bullet_hell.names import DIFFICULTIES, Difficulty, spelled
from igroteka.bullet_hell.patterns.library import CARDS
from igroteka.bullet_hell.patterns.rows import title_of
from igroteka.bullet_hell.render import draw_field
from igroteka.bullet_hell.tables import DODGE_FRAMES, HEIGHT, SECOND, WIDTH
from igroteka.viewer.screen import Frame
from igroteka.viewer.text import CELL_HEIGHT, CELL_WIDTH, write_centred

SHEET = Path(__file__).parents[2] / "docs" / "images" / "bullet-hell-cards.jpg"
SHEET_WIDTH = 1600  # at most, in pixels
MOST_BYTES = 1_000_000
GAP, TITLE_LINES = 2, 2
TELLING_FRAMES = range(4 * SECOND, 12 * SECOND + 1)
LASER_WORTH = 20  # bullets, in choosing the fullest frame


def picture(card: str, difficulty: str, frames: range) -> tuple[str, Frame]:
    """A card's title, and the fullest of `frames` for a player who stands still."""
    env: Any = gym.make(
        "igroteka/BulletHellDodge-v0", card=card, difficulty=difficulty, frame_skip=1
    ).unwrapped
    env.reset(seed=0)
    games, still = env.batch.games, np.zeros(2, np.int64)
    game, fullest, most = games[0], games.copy(), -1
    for frame in range(1, frames.stop):
        game.player.invulnerable = DODGE_FRAMES
        env.step(still)
        lit = (game.lasers.lit[: game.lasers.count] <= frame).sum()
        if frame in frames and (count := game.bullets.count + LASER_WORTH * lit) > most:
            fullest, most = games.copy(), count
    fullest[0].player.invulnerable = 0
    return title_of(game.attack), draw_field(fullest[0], env.batch.world)


def labelled(title: str, field: Frame, width: int) -> Frame:
    height = width * HEIGHT // WIDTH
    small = np.asarray(Image.fromarray(field).resize((width, height), Image.Resampling.LANCZOS))
    tile = np.pad(small, ((GAP, (TITLE_LINES + 1) * CELL_HEIGHT), (GAP, GAP), (0, 0)))
    for place, line in enumerate(textwrap.wrap(title, width // CELL_WIDTH)[:TITLE_LINES]):
        y = height + 3 * GAP + place * (CELL_HEIGHT + 1)
        write_centred(tile, line, tile.shape[1] // 2, y, (255, 255, 255))
    return tile


def save(sheet: Frame, path: Path) -> None:
    """A JPEG gets the best quality that keeps it under `MOST_BYTES`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for quality in range(90, 20, -5):
        Image.fromarray(sheet).save(path, quality=quality, optimize=True)
        if path.suffix not in (".jpg", ".jpeg") or path.stat().st_size < MOST_BYTES:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cards", nargs="*", help="names or files; all built-in cards by default")
    parser.add_argument("--out", type=Path, default=SHEET)
    parser.add_argument(
        "--difficulty", choices=spelled(Difficulty)[:DIFFICULTIES], default="normal"
    )
    parser.add_argument("--columns", type=int, help="4 by default, or 9 for over 16 cards")
    parser.add_argument("--frame", type=int, help="by default, the fullest from 4 to 12 seconds")
    given = parser.parse_args()
    if given.frame is not None and not 0 < given.frame <= DODGE_FRAMES:
        parser.error(f"--frame must be from 1 to {DODGE_FRAMES}")
    if given.columns is not None and not 0 < given.columns <= 20:
        parser.error("--columns must be from 1 to 20")
    cards = given.cards or list(CARDS)
    columns = min(given.columns or (9 if len(cards) > 16 else 4), len(cards))
    width = min(WIDTH, SHEET_WIDTH // columns - 2 * GAP)
    frames = TELLING_FRAMES if given.frame is None else range(given.frame, given.frame + 1)
    try:
        tiles = [labelled(*picture(card, given.difficulty, frames), width) for card in cards]
    except ValueError as error:
        parser.error(str(error))
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)]
    save(np.vstack(rows), given.out)
    print(f"saved {given.out}")


if __name__ == "__main__":
    main()
