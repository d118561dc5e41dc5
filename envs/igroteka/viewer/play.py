"""A person at the keyboard: the first screen, a game, and the offer of another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Any, Protocol

import numpy as np

from igroteka.engine.options import Options
from igroteka.viewer import cards, menu, naming
from igroteka.viewer.keys import ENTER_KEYS, MENU_KEY, Keys
from igroteka.viewer.memory import Memory
from igroteka.viewer.scoreboard import Scoreboard
from igroteka.viewer.screen import Frame, Screen
from igroteka.viewer.window import Window

MIN_FPS = 15  # turn-based games still answer a key at once

_OFFERS = ("m: first screen", "esc: quit")

Policy = Callable[..., Any]


class Host(Protocol):
    """Makes the envs that a person asks for on the first screen."""

    @property
    def opponents(self) -> Sequence[str]:
        """The policies on offer."""

    @property
    def opponent(self) -> str | None:
        """The name of the one that a lone person is playing against."""

    def remake(self, chosen: Options, opponent: str | None) -> tuple[Any, Sequence[Policy | None]]:
        """An env and its policies, in place of the last."""


class _Wish(Enum):
    AGAIN = auto()
    MENU = auto()
    QUIT = auto()


def play(
    env: Any,
    seed: int | None = None,
    scale: int = 1,
    on_reset: Callable[[int, Any], None] | None = None,
    on_step: Callable[..., None] | None = None,
    policies: Sequence[Policy | None] = (),
    *,
    memory: Memory | None = None,
    host: Host | None = None,
    first_screen: bool = False,
) -> dict[str, Any]:
    """Play until the window is closed; return the last episode's stats, the left seat's of two.

    `env` is a single env, or one match of `two_player_vec` with autoreset disabled; then each of
    `policies` plays a seat, and `None` leaves it to a person. `on_reset(seed, observation)` is told
    of each episode, and `on_step(action, *results)` of each step. With no `host`, the first screen
    has nothing to choose.
    """
    window = Window(env.unwrapped.batch.task.id, MIN_FPS, scale, for_play=True)
    sitting = _Sitting(window, memory or Memory(), host, on_reset, on_step)
    try:
        sitting.seat(env, policies)
        wish = _Wish.MENU if first_screen else _Wish.AGAIN
        while wish != _Wish.QUIT:
            if wish == _Wish.MENU:
                wish = sitting.ask()
            else:
                wish, seed = sitting.play(seed), None
    finally:
        window.close()
        sitting.memory.save()
    return sitting.stats(0)


class _Sitting:
    """All the games that are played in one window."""

    def __init__(
        self,
        window: Window,
        memory: Memory,
        host: Host | None,
        on_reset: Callable[[int, Any], None] | None,
        on_step: Callable[..., None] | None,
    ) -> None:
        self.memory = memory
        self._window, self._host, self._scale = window, host, window.scale
        self._on_reset, self._on_step = on_reset, on_step
        self._observation: Any = None
        self._played = False

    def seat(self, env: Any, policies: Sequence[Policy | None]) -> None:
        self._env, self._policies = env, policies
        self._batch, display = env.unwrapped.batch, env.unwrapped.display
        self._screen: Screen = display.screen
        if policies:
            self._screen.people = tuple(policy is None for policy in policies)
        self._fps = display.fps if self._batch.task.real_time else max(display.fps, MIN_FPS)
        self._warmed = False

    def stats(self, seat: int) -> dict[str, Any]:
        stats = self._batch.stats()[seat]
        return {name: stats[name].item() for name in stats.dtype.names}

    def ask(self) -> _Wish:
        """Show the first screen, and make what is chosen there."""
        window, host, batch = self._window, self._host, self._batch
        if not batch.started:
            self._env.reset()
        picture = self._screen.draw(self._game)
        backdrop = cards.backdrop_of(picture)
        self.memory.save()
        board = self._new_board(None)
        guide = board.guide if host else replace(board.guide, picks=())
        opponents, opponent = host.opponents if host else (), board.opponent
        if opponent is None and not self._played and batch.task.opponent in opponents:
            opponent = batch.task.opponent  # someone who is alone need only press Enter
        choices = menu.Menu(guide, batch.options, opponents, opponent)
        before = choices.chosen, board.opponent
        quit_keys = self._screen.quit_keys
        quit_key = min(quit_keys, default="esc")  # Esc may have another use during the game
        window.fps = menu.FPS
        # About as wide as the game, which may be tiny and much enlarged.
        usual_scale = max(round(self._scale * picture.shape[1] / cards.WIDTH), 1)
        while True:
            board = replace(
                board, options=batch.options | choices.chosen, opponent=choices.opponent
            )
            own = self._screen.first(choices, board)
            frame = cards.first_screen(backdrop, choices, board, quit_key) if own is None else own
            window.scale = usual_scale if own is None else self._scale
            window.show(frame)
            keys = window.read_keys()
            if window.closed or {"escape", *quit_keys}.intersection(keys.pressed):
                return _Wish.QUIT
            if choices.take(keys):
                break
        if host and (choices.chosen, choices.opponent) != before:
            window.show(cards.with_card(frame, ["getting ready"], (), guide.colour))  # may compile
            self.seat(*host.remake(choices.chosen, choices.opponent))
        return _Wish.AGAIN

    def play(self, seed: int | None) -> _Wish:
        """One game, until the person wishes for something else."""
        board = self._new_board(seed)
        self._begin(seed)
        self._played = True
        try:
            wish = self._run(board)
        except KeyboardInterrupt:
            self._enter(board, finished=False)
            raise
        self._enter(board, finished=wish is None)
        while wish is None:
            wish = _Wish.QUIT if self._window.closed else self._after_the_end(board)
        return wish

    @property
    def _game(self) -> Any:
        return self._batch.games[0]

    def _new_board(self, seed: int | None) -> Scoreboard:
        batch, screen = self._batch, self._screen
        opponent = self._host.opponent if self._host else None
        guide = screen.guide().completed(batch.task)
        board = Scoreboard(
            self.memory, batch.task, guide, batch.options, batch.user_files, opponent, seed
        )
        screen.remember(board)
        board.guide = screen.guide().completed(batch.task)  # with the keys that it remembered
        return board

    def _begin(self, seed: int | None) -> None:
        self._observation, _ = self._env.reset(seed=seed)
        if self._on_reset is not None:
            self._on_reset(int(self._batch.seeds()[0]), self._observation)
        self._screen.follow(self._game)
        if not self._warmed:  # compiling later would freeze the game
            self._warmed = True
            for policy in filter(None, self._policies):
                policy(self._observation, self._batch.masks(), np.ones(2, bool))

    def _run(self, board: Scoreboard) -> _Wish | None:
        """Returns `None` at the game's end."""
        screen, paused = self._screen, False
        while not self._batch.finished()[0]:
            frame = screen.draw(self._game)
            if paused and not screen.takes_every_key:
                frame = _or_card(screen.paused(frame), frame, ["paused"], "p: go on", board)
            keys = self._show(frame)
            own = self._for_window(keys, start="pause")
            if (wish := self._wish(own, halted=paused)) is not None:
                return wish
            if own & screen.pause_keys:
                paused = not paused
            elif paused:
                screen.rest(keys)
            elif (action := self._choice(keys)) is not None:
                board.slowed |= screen.speed < 1
                self._step(action)
        return None

    def _choice(self, keys: Keys) -> Any | None:
        """In a game in turns a policy needs no key, and a person's masked move is not made."""
        batch, screen, game = self._batch, self._screen, self._game
        if batch.task.takes_turns and not screen.people[game.mover]:
            return np.zeros(self._env.action_space.shape, np.int64)
        action = screen.act(game, keys.with_pads(screen.pad_keys))
        if action is None or not batch.task.takes_turns:
            return action
        chosen = np.cumsum([0, *batch.action_sizes[:-1]]) + action[game.mover]
        return action if batch.masks()[game.mover, chosen].all() else None

    def _after_the_end(self, board: Scoreboard) -> _Wish | None:
        screen, frame = self._screen, self._screen.draw(self._game)
        if not screen.takes_every_key:
            own_frame = screen.ended(frame)
            frame = _or_card(own_frame, frame, board.verdict(), "enter: play again", board)
        keys = self._show(frame)
        own = self._for_window(keys, start="return")
        screen.rest(keys)
        if "escape" in own:
            return _Wish.QUIT
        return _Wish.AGAIN if own & ENTER_KEYS else self._wish(own, halted=True)

    def _show(self, frame: Frame) -> Keys:
        self._window.fps, self._window.scale = self._fps * self._screen.speed, self._scale
        self._window.show(frame)
        return self._window.read_keys()

    def _for_window(self, keys: Keys, start: str) -> set[str]:
        """The pressed keys that the window may act on. A gamepad's Start stands for `start`."""
        if self._screen.takes_every_key:
            return set()
        return set(keys.with_pads({"start": start, "back": MENU_KEY}).pressed)

    def _wish(self, pressed: set[str], halted: bool) -> _Wish | None:
        screen = self._screen
        if self._window.closed or "escape" in pressed - screen.pause_keys:
            return _Wish.QUIT
        wishes = (
            (screen.quit_keys, _Wish.QUIT),
            (screen.restart_keys, _Wish.AGAIN),
            ({MENU_KEY}, _Wish.MENU),
        )
        return next((wish for keys, wish in wishes if halted and pressed & keys), None)

    def _step(self, action: Any) -> None:
        screen, game = self._screen, self._game
        for seat, policy in enumerate(self._policies):
            if policy is not None:
                starts = np.full(2, game.steps == 0)
                action[seat] = policy(self._observation, self._batch.masks(), starts)[seat]
        results = self._env.step(action)
        self._observation = results[0]
        screen.follow(game)
        if self._on_step is not None:
            self._on_step(action, *results)
        for frame in screen.film(game) if screen.film_fps else ():
            keys = self._show(frame).with_pads(screen.pad_keys)
            if "escape" in keys.pressed:
                self._window.close()
            if self._window.closed or keys.pressed:  # any key skips it
                break

    def _enter(self, board: Scoreboard, finished: bool) -> None:
        """Keep the game's score, under a name if it is a high one."""
        screen, task = self._screen, self._batch.task
        stats = self.stats(screen.people.index(True) if board.opponent else 0)
        name, score = self.memory.kept.names.get(task.id, ""), board.score_of(stats, finished)
        try:
            if finished and score is not None and board.would_list(score):
                typed = naming.ask(self._window, screen, self._game, name)
                if typed != name:
                    self.memory.set_name(task.id, name := typed)
        finally:
            board.enter(stats, finished, name)
            self.memory.save()


def _or_card(
    own: Frame | None, frame: Frame, news: Sequence[str], offer: str, board: Scoreboard
) -> Frame:
    if own is not None:
        return own
    return cards.with_card(frame, news, (offer, *_OFFERS), board.guide.colour)
