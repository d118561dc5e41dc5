"""A script in a person's place, which posts events to pygame's queue."""

import pygame

from igroteka.viewer.memory import Memory
from igroteka.viewer.scoreboard import Scoreboard
from igroteka.viewer.window import Window

RUSSIAN = dict(zip("qwertyuiopasdfghjklzxcvbnm", "йцукенгшщзфывапролдячсмить", strict=True))


def board_of(env, memory=None, **more):
    batch = env.batch
    guide = env.display.screen.guide().completed(batch.task)
    return Scoreboard(
        memory or Memory(), batch.task, guide, batch.options, batch.user_files, **more
    )


def written(monkeypatch, *modules):
    """A list that gathers the texts which these modules draw."""
    texts = []

    def noting(write):
        def note(frame, text, *more, **named):
            texts.append(text.strip())
            write(frame, text, *more, **named)

        return note

    for module in modules:
        for name in {"write", "write_centred"} & vars(module).keys():
            monkeypatch.setattr(module, name, noting(getattr(module, name)))
    return texts


def script(monkeypatch, *steps):
    """One step after each frame, and then the window is closed. Returns the frames shown.

    A step is a key, "" for none, a text to type in quotes, or a function. Letters come as they do
    under a Russian layout.
    """
    waiting, frames, show = list(steps), [], Window.show

    def keep(window, frame):
        frames.append(frame)
        show(window, frame)

    def take_step(window):
        def post(kind, **fields):
            pygame.event.post(pygame.event.Event(kind, window=window._handle, **fields))

        if not waiting:
            post(pygame.WINDOWCLOSE)
        elif callable(step := waiting.pop(0)):
            step()
        elif step.startswith("'"):
            post(pygame.TEXTINPUT, text=step[1:-1])
        elif step:
            code = ord(RUSSIAN[step]) if step in RUSSIAN else pygame.key.key_code(step)
            place = getattr(pygame, f"KSCAN_{step.upper()}", 0)
            post(pygame.KEYDOWN, key=code, scancode=place)
            post(pygame.KEYUP, key=code, scancode=place)

    monkeypatch.setattr(Window, "show", keep)
    monkeypatch.setattr(Window, "_wait", take_step)
    return frames
