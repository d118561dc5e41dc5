"""The screens."""

from typing import Any

from igroteka.viewer.screen import Screen


class GameScreen(Screen):
    def __init__(self, options: Any, world: Any) -> None: ...


DodgeScreen = GameScreen
