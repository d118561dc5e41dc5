"""Both pages, in a real browser."""

import base64
import io
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import igroteka_agents as agents
from igroteka_agents.benchmarking.protocol import PROBLEMS
from igroteka_agents.benchmarking.records import REFERENCES
from igroteka_agents.envs import make_envs
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.media.sights import sights

pytestmark = pytest.mark.xdist_group("pages")

HOSTILE = "<img src=x onerror=alert(1)> $title & <!--<script>"
SIDE = 96  # at which pictures are compared


def small(image):
    large = image.convert("RGB").resize((SIDE * 8, SIDE * 8), Image.Resampling.NEAREST)
    return np.asarray(large.reduce(8), float)


def on_canvas(canvas):
    address = canvas.evaluate("canvas => canvas.toDataURL()")
    return small(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))


def is_nearest(shown, pictures, step):
    errors = [np.square(shown - picture).mean() for picture in pictures]
    return errors[step] == min(errors) < 80  # a video is lossy


def at_step(page, step):
    expect(page.locator("#step")).to_contain_text(f"step {step} of")


def replayed(file):
    """The screen, the first lane's sights and the stats, after each number of steps."""
    replay, moments = Replay.load(Path(file)), []
    env = replay.make_env("rgb_array")
    for seen, _ in replay.play(env):
        game, two = env.unwrapped, replay.header.seats == 2
        frames = [
            game.render()[0] if two else game.render(),
            *sights(env, seen[0] if two else seen),
        ]
        moments.append([small(Image.fromarray(frame)) for frame in frames])
    return replay, env.unwrapped.task, list(zip(*moments, strict=True))


@pytest.mark.parametrize(
    ("task", "terms", "pictures", "width"),
    [
        ("tetris-small", {"steps": 70}, 1, 360),
        ("kombat", {"steps": 12, "versus": "hard", "obs_type": "pixels"}, 3, 1280),
        ("monster-land", {"steps": 12, "obs_type": "grid"}, 2, 360),
        ("bullet-hell-swarm", {"steps": 12, "frame_skip": 12}, 1, 1280),
        ("fleet-battle", {"steps": 3}, 1, 360),
    ],
)
def test_a_step_shows_its_frame_and_its_action(opened, task, terms, pictures, width):
    agents.watch(task, "expert", 2, out="game.html", record="game.npz", **terms)
    replay, declared, films = replayed("game.npz")
    page, last = opened("game.html", width), terms["steps"]
    assert len(films) == pictures
    assert len({frame.tobytes() for frame in films[0]}) > last // 2
    at_step(page, 0)
    presses = [("ArrowRight", 1), ("ArrowRight", 2), ("End", last), ("ArrowLeft", last - 1)]
    presses += [("Shift+ArrowLeft", max(last - 11, 0)), ("ArrowRight", max(last - 10, 1))]
    for key, step in [*presses, ("Home", 0)]:
        page.keyboard.press(key)
        at_step(page, step)
        for canvas, film in zip(page.locator("canvas").all(), films, strict=False):
            assert is_nearest(on_canvas(canvas), film, step)
        for lane, seat in enumerate(page.locator(".seat").all() if step < last else []):
            action = replay.actions[step].reshape(replay.header.seats, -1)[lane]
            names = (part[choice] for part, choice in zip(declared.parts, action, strict=True))
            assert seat.locator(".action").inner_text() == ", ".join(names)
    assert page.locator(".seat").count() == replay.header.seats


def test_a_raids_video_has_each_new_frame_on_time_and_the_last_of_each_step(opened):
    agents.watch("fleet-battle", "expert", 2, steps=3, out="game.html", record="game.npz")
    replay, due, ends, count = Replay.load(Path("game.npz")), set(), [], 0
    env = replay.make_env("rgb_array")
    for _ in replay.play(env):
        film = [hash(frame.tobytes()) for frame in env.unwrapped.film()]
        due |= {count + i for i, frame in enumerate(film) if not i or frame != film[i - 1]}
        count += len(film)
        ends.append(count - 1)
    page = opened("game.html")
    assert page.evaluate("episode.ends") == ends
    with av.open(io.BytesIO(base64.b64decode(page.text_content("#film")))) as video:
        coded = {round(frame.time * env.unwrapped.film_fps) for frame in video.decode(video=0)}
    assert coded >= due | set(ends)
    assert len(coded) < count - 100


@pytest.fixture
def episode(data):
    """Of a network with a value, under a name that is markup."""
    envs = make_envs("tetris-small", 4, {}, autoreset_mode="SameStep")
    learner = agents.FastPPO(envs, hidden=[8], samples=True, n_steps=8).learn(64)
    learner.policy().save(HOSTILE)
    return agents.watch("tetris-small", HOSTILE, 1, record="game.npz", reward={"pieces": 0.5})


def test_a_networks_chances_and_value_and_the_rewards_follow_the_step(opened, episode):
    episode.save("game.html")
    page, envs = opened("game.html"), make_envs("tetris-small", 1, {})
    policy, observations = agents.load_policy(HOSTILE, envs), envs.reset(seed=1)[0]
    assert 'reward={"pieces":0.5}' in page.inner_text("#about")
    assert page.title() == f"{HOSTILE} on tetris-small"
    assert (page.inner_text(".seat h2"), page.locator("img").count()) == (HOSTILE, 0)
    for step in range(4):
        page.locator("#scrubber").fill(str(step))
        at_step(page, step)
        action = policy(observations, envs.action_masks(), np.array([step == 0]))
        chances, values = policy.estimates()
        assert float(page.inner_text(".value")) == pytest.approx(values[0], rel=0.01)
        assert float(page.inner_text(".return")) == 0.5 * step
        chosen = page.get_attribute(".chosen", "title").rstrip("%").split(": ")
        assert chosen[0] == envs.action_meanings[action[0]]
        assert float(chosen[1]) == pytest.approx(100 * chances[0, action[0]], abs=0.06)
        assert f"pieces\n{step}" in page.inner_text(".stats")
        observations = envs.step(action)[0]


def test_it_plays_pauses_and_follows_clicks_in_a_notebooks_frame(opened, episode):
    Path("notebook.html").write_text(f"<meta charset=utf-8>{episode._repr_html_()}", "utf-8")
    outer, last = opened("notebook.html"), episode.summary["steps"]
    page, (_, _, (film,)) = outer.frame_locator("iframe"), replayed("game.npz")
    at_step(page, 0)
    page.locator("#speed").select_option("0.1")
    page.locator("#play").click()
    expect(page.locator("#step")).not_to_contain_text("step 0 of")
    outer.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#video")).to_have_js_property("seeking", False)
    step = int(page.locator("#scrubber").input_value())
    at_step(page, step)
    assert is_nearest(on_canvas(page.locator("#screen")), film, step)

    box = page.locator("#lanes").bounding_box()
    page.locator("#lanes").click(position={"x": box["width"] * 3 / last, "y": 20})
    at_step(page, 3)
    page.locator("#marks .end").click()
    at_step(page, last)
    page.locator("#speed").select_option("4")
    outer.frames[1].evaluate("video.addEventListener('ended', () => (video.replayed = true))")
    page.locator("#play").click()
    expect(page.locator("#video")).to_have_js_property("replayed", True)
    at_step(page, last)
    expect(page.locator(".action")).to_contain_text("the episode is over")


def test_a_replay_is_a_page_too(opened, command, data):
    command.text("replay", data / "replay-1.npz", "--steps", 5, "--out", "GAME.HTML")
    page = opened("GAME.HTML")
    at_step(page, 0)
    assert "5 steps of a longer episode" in page.inner_text("#about")


@pytest.mark.parametrize("width", [1280, 360])
def test_the_comparison_has_its_tables_and_plots(opened, command, data, width):
    for name, sample in ((HOSTILE, "run-1"), ("other", "run-1"), ("league", "league-1")):
        shutil.copytree(data / sample, name)
    results = REFERENCES / "fast-quick.json", REFERENCES / "reflex.json"
    command.text("compare", HOSTILE, "other", "league", *results, "--out", "report.html")
    page = opened("report.html", width)
    assert [
        text.split(":")[0].split(" with ")[0] for text in page.locator("h2").all_inner_texts()
    ] == [*("igroteka/TetrisSmall-v0", "igroteka/Kombat-v0", "The benchmark")]
    assert HOSTILE in page.locator("td").all_inner_texts()
    assert HOSTILE in page.locator(".legend li").all_inner_texts()
    drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert drawn == [True] * (3 + len(PROBLEMS))  # the reference has a curve for each task
