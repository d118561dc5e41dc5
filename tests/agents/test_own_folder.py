"""What lies in a user's folder is neither replaced nor imported."""

import os
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from igroteka_agents.media import pages, video
from igroteka_agents.media.curves import plot_curve
from igroteka_agents.storage.writing import check_picture
from igroteka_agents.workers import Workers

FRAMES = [np.full((16, 16, 3), shade, np.uint8) for shade in (0, 90, 200)]
WATCH = "watch", "tetris-small", "--policy", "random", "--steps", 2, "--out"
SCRIPT = """
from igroteka_agents.envs import import_named
from igroteka_agents.workers import Workers

def work(name):
    return import_named(name, "the answer")

if __name__ == "__main__":
    print(*Workers(1).spread(work, ["mine:ANSWER"]))
"""


@pytest.mark.parametrize("name", ["index.html", "a.gif", "a.mp4"])
def test_a_picture_replaces_only_an_empty_file_or_ours(command, name):
    Path(name).write_text("<!doctype html><p>made with Igroteka")
    assert "would be replaced" in command.mistake(*WATCH, name)
    assert Path(name).read_text().endswith("made with Igroteka")
    Path(name).write_text("")
    for _ in range(2):
        command.text(*WATCH, name)


def test_a_page_and_a_plot_are_known_by_their_marks():
    page = pages.page("old", "", "page.css")
    Path("old.html").write_text(page.replace('<meta name="generator" content="Igroteka">\n', ""))
    check_picture(Path("old.html"))
    plot_curve(Path("plot.png"), "", "", {"a": [(0, 1)]}, {})
    check_picture(Path("plot.png"))
    Path("theirs.html").write_text("<!doctype html>" + pages.framed(page))
    for name in ("theirs.png", "theirs.gif"):
        Image.fromarray(FRAMES[0]).save(name)
    for path in Path().glob("theirs.*"):
        with pytest.raises(ValueError, match="would be replaced"):
            check_picture(path)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_a_marked_video_plays_and_spares_a_file_that_came_meanwhile(name):
    video.write_video(path := Path(name), FRAMES, 10)
    with av.open(name) as container:
        assert len(list(container.decode(video=0))) == len(FRAMES)

    def frames():
        yield from FRAMES
        path.write_text("theirs")

    with pytest.raises(ValueError, match="would be replaced"):
        video.write_video(path, frames(), 10)
    assert [file.read_text() for file in Path().iterdir()] == ["theirs"]


@pytest.fixture
def shadows():
    for name in ("struct", "random", "signal", "selectors", "numpy"):
        Path(f"{name}.py").write_text(f"open('imported', 'a').write('{name} ')")
    Path("mine.py").write_text("ANSWER = 42\ndef make(envs): return lambda o, m, s: m.argmax(1)")
    yield
    assert not Path("imported").exists(), Path("imported").read_text()


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)


def test_a_worker_imports_only_what_is_named_from_the_current_folder(shadows):
    Path("elsewhere").mkdir()
    Path("elsewhere/script.py").write_text(SCRIPT)
    assert python("elsewhere/script.py").stdout == "(0, 42)\n"


def test_nor_does_the_command_or_its_writer_of_datasets(shadows):
    words = "dataset tetris-small --policy mine:make --episodes 1 --reference-episodes 0 --out sets"
    assert "1 episodes" in python("-m", "igroteka_agents", *words.split()).stdout


def test_workers_leave_the_callers_environment_alone(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    before, seen = dict(os.environ), []
    for _, value in Workers(1).spread(os.getenv, ["OMP_NUM_THREADS", "PYTHONSAFEPATH"]):
        seen.append(value)
        assert os.environ == before
    assert (seen, os.environ) == (["1", None], before)
