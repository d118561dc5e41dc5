"""The bullet hell's screen. All its art is drawn by code, when it is first needed."""

from igroteka.bullet_hell.render.field import draw_field

__all__ = ["draw_field"]
