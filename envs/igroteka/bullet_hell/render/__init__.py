"""The bullet hell's screen. All its art is drawn by code, when it is first needed."""

from igroteka.bullet_hell.render.field import draw_field
from igroteka.bullet_hell.render.screens import DodgeScreen, GameScreen

__all__ = ["DodgeScreen", "GameScreen", "draw_field"]
