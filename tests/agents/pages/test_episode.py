"""The page of an episode, in real browsers."""

import base64
import io
import re
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import igroteka_agents as agents
from igroteka.fleet_battle.render.screens import READING_FRAMES
from igroteka_agents.envs import make_envs
from igroteka_agents.evaluation.replays import Replay
from igroteka_agents.media.sights import sights

pytestmark = pytest.mark.xdist_group("pages")

HOSTILE = "<img src=x onerror=alert(1)> $title & <!--<script>"
SIDE = 96  # at which pictures are compared
PHONE = {"width": 390, "height": 700, "has_touch": True, "is_mobile": True}

UNTIL = "new Promise(function wait(done) {{ ({}) ? done() : setTimeout(wait, 10, done); }})"
# These note something whenever the figures are written.
NOTING = """window.noted = [];
const fill = panels[0].show;
panels[0].show = (...given) => {{
    fill(...given);
    queueMicrotask(() => {{
        const step = Number(byId("step").value.split(" ")[1]);
        {}
    }});
}};
null"""
NOTE_FRAMES = NOTING.format("noted.push([film.shown, step]);")
NOTE_PICTURES = NOTING.format(
    'if (!playsOut(film.shown)) noted.push([step, byId("screen").toDataURL("image/jpeg")]);'
)


def small(image):
    large = image.convert("RGB").resize((SIDE * 8, SIDE * 8), Image.Resampling.NEAREST)
    return np.asarray(large.reduce(8), float)


def on_canvas(canvas):
    return decoded(canvas.evaluate("canvas => canvas.toDataURL()"))


def decoded(address):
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
            *sights(env, seen[0] if two else seen).values(),
        ]
        moments.append([small(Image.fromarray(frame)) for frame in frames])
    return replay, env.unwrapped.task, list(zip(*moments, strict=True))


EPISODES = {
    "tetris-small": {"steps": 70},
    "kombat": {"steps": 12, "versus": "hard", "obs_type": "pixels"},
    "monster-land": {"steps": 12, "obs_type": "grid"},
    "bullet-hell-swarm": {"steps": 12, "frame_skip": 12},
    "fleet-battle": {"steps": 3},
}


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """For each game, a page and the pictures that its steps must show."""
    folder, found = tmp_path_factory.mktemp("pages"), {}
    for task, terms in EPISODES.items():
        page, record = folder / f"{task}.html", folder / f"{task}.npz"
        agents.watch(task, "expert", 2, out=page, record=record, **terms)
        found[task] = page, replayed(record)[2]
    return found


@pytest.mark.parametrize(
    ("task", "pictures", "width"),
    list(zip(EPISODES, (1, 3, 2, 1, 1), (320, 1280, 390, 1280, 320), strict=True)),
)
def test_a_step_shows_its_frame_and_its_action(opened, watched, task, pictures, width):
    file, films = watched[task]
    replay, declared = Replay.load(file.with_suffix(".npz")), make_envs(task, 1, {}).task
    page, last = opened(file, width), EPISODES[task]["steps"]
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
            assert seat.locator(".action").inner_text() == declared.in_words(action.tolist())
    assert page.locator(".seat").count() == replay.header.seats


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
    outer.frames[1].evaluate("video.addEventListener('playing', () => (video.replayed = true))")
    page.locator("#play").click()
    expect(page.locator("#video")).to_have_js_property("replayed", True)
    at_step(page, last)
    expect(page.locator(".action")).to_contain_text("the episode is over")


def test_a_replay_is_a_page_too(opened, command, data):
    command.text("replay", data / "replay-1.npz", "--steps", 5, "--out", "GAME.HTML")
    page = opened("GAME.HTML")
    at_step(page, 0)
    assert "5 steps of a longer episode" in page.inner_text("#about")


def settled(page):
    """Wait until the picture that is wanted has come, and the page has nothing more to do."""
    page.evaluate(UNTIL.format("film.shown === film.wanted && !video.seeking"))
    return int(page.evaluate("byId('step').value").split()[1])


def test_in_a_raid_each_frame_has_the_figures_of_its_turn_and_a_pause_keeps_it(opened):
    agents.watch("fleet-market", "reflex", 2, steps=3, out="game.html", record="game.npz")
    replay, steps, battles = Replay.load(Path("game.npz")), [], []
    env = replay.make_env("rgb_array")
    for step, _ in enumerate(replay.play(env)):
        *_, plan = film = list(env.unwrapped.film())
        steps += [step - (frame is not plan) for frame in film]
        if len(film) > READING_FRAMES:
            battles.append((step - 1, small(Image.fromarray(film[-READING_FRAMES - 1]))))
    fought = battles[0]
    page = opened("game.html", address=f"#step={fought[0]}&speed=4")
    with av.open(io.BytesIO(base64.b64decode(page.text_content("#film")))) as video:
        assert len(list(video.decode(video=0))) < len(steps) - 100  # a held picture is coded once
    assert settled(page) == fought[0]
    page.evaluate(NOTE_FRAMES)
    page.keyboard.press("b")
    at_step(page, fought[0] + 1)
    seen = page.evaluate("noted")
    assert len(seen) > 3
    assert [step for _, step in seen] == [steps[frame] for frame, _ in seen]

    for reach in (lambda: page.keyboard.press("r"), page.locator("#result").click):
        page.locator("#scrubber").fill(str(fought[0]))
        settled(page)
        reach()
        page.locator("#speed").select_option("0.1")
        page.keyboard.press("Space")
        expect(page.locator("#video")).to_have_js_property("paused", False)
        page.keyboard.press("Space")
        assert settled(page) == fought[0]
        assert np.square(on_canvas(page.locator("#screen")) - fought[1]).mean() < 20
        assert "playing out" in page.inner_text(".tense")
    page.keyboard.press("ArrowLeft")
    assert (settled(page), page.inner_text(".tense")) == (fought[0], "next action")


@pytest.mark.parametrize("opener", ["opened", "opened_in_firefox"])
def test_each_game_plays_and_seeks_with_the_picture_of_its_step(request, watched, opener):
    for task, (file, (film, *_)) in watched.items():
        page, last = request.getfixturevalue(opener)(file), len(film) - 1
        settled(page)
        page.evaluate(NOTE_PICTURES)
        page.evaluate(
            f"video.playbackRate = {4 if task in ('fleet-battle', 'tetris-small') else 2}"
        )
        page.keyboard.press("Space")
        page.evaluate(UNTIL.format("!film.playing"))
        assert settled(page) == last
        page.keyboard.press("ArrowLeft")
        assert settled(page) == last - 1
        for step in 1, last // 2, 0:
            page.evaluate(f"goTo({step})")
            assert settled(page) == step
        seen = page.evaluate("noted")
        assert len(seen) >= 4
        for step, address in seen:
            assert is_nearest(decoded(address), film, step), (task, step)


@pytest.mark.parametrize("task", ["tetris-small", "fleet-battle"])
def test_end_right_left_is_one_step_back_and_then_nothing_is_sought(opened, watched, task):
    file, (film, *_) = watched[task]
    page = opened(file)
    for key in "End", "ArrowRight", "ArrowLeft":
        page.keyboard.press(key)
        step = settled(page)
    page.evaluate("video.onseeking = () => console.log('it seeks'); null")
    page.wait_for_timeout(200)
    assert step == settled(page) == len(film) - 2


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """With many rewards that lie close together."""
    file = tmp_path_factory.mktemp("pages") / "crowded.html"
    agents.watch("bullet-hell-pixels", "pretrained", 1, out=file, steps=150)
    return file


@pytest.mark.parametrize("device", [{}, PHONE])
def test_each_mark_opens_its_own_step_and_says_what_it_is(opened, crowded, device):
    page = opened(crowded, **device)
    marks = page.locator("#marks button").all()
    assert len(marks) > 8
    for mark in marks:
        step, words = mark.get_attribute("title").removeprefix("step ").split(": ")
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        (page.touchscreen.tap if device else page.mouse.click)(*point)
        assert (settled(page), page.inner_text("#note")) == (int(step), words)
    assert page.locator("figcaption").all_inner_texts() == ["close view", "the field", "status"]
    assert page.locator(".lane .zero").count() == 2


def test_a_death_in_a_game_for_one_is_marked_and_told(opened):
    agents.watch("monster-land", "random", 3, out="game.html", entry="land", strength=0.5)
    page = opened("game.html")
    page.locator("#marks .death").click()
    assert settled(page) == page.evaluate("last")
    assert re.match(r"death by \w+; the end", page.inner_text("#note"))
    assert page.inner_text(".action") == "none: the episode is over"


def test_two_marks_on_and_play_starts_from_the_second(opened, crowded):
    page = opened(crowded)
    settled(page)
    page.evaluate(NOTE_FRAMES)
    press = "code => document.onkeydown(new KeyboardEvent('keydown', {code}))"
    page.evaluate(f"['KeyN', 'KeyN', 'Space'].map({press})")  # within one frame
    second = page.evaluate("marked[1]")
    page.evaluate(UNTIL.format(f"here() > {second}"))
    assert page.evaluate("noted")[0][1] == second


def test_on_a_phone_a_swipe_only_scrolls_and_the_picture_stays_in_view(opened, crowded):
    page = opened(crowded, **PHONE, address="#step=5")
    touch = page.context.new_cdp_session(page)

    def swipe(part, across, down):
        box = page.locator(part).bounding_box()
        x, y = box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2
        for i, kind in enumerate(["touchStart", *["touchMove"] * 12, "touchEnd"]):
            points = [{"x": x + across * i / 12, "y": y + down * i / 12}] * (kind != "touchEnd")
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    swipe("#lanes", 4, -150)
    page.evaluate(UNTIL.format("scrollY > 0"))
    assert settled(page) == 5
    page.locator(".stats").scroll_into_view_if_needed()
    expect(page.locator("#screen")).to_be_in_viewport(ratio=1)
    page = opened(crowded, **PHONE, address="#step=5")
    touch = page.context.new_cdp_session(page)
    swipe("#lanes", -60, 0)
    assert settled(page) > 5
    page.locator("#previous").tap()
    page.locator("#next").tap()
    assert settled(page) in page.evaluate("marked")
    page.locator("#enlarge").tap()
    assert page.locator("#screen").bounding_box()["width"] == page.evaluate("episode.screen[2]")
    page.get_by_label("of every choice").tap()
    expect(page.locator(".all").first).to_contain_text("still:")
    expect(page.locator(".all").first).to_be_visible()


def test_the_address_has_the_step_and_the_speed_so_that_going_back_keeps_them(opened, crowded):
    page = opened(crowded, address="#step=7")
    assert settled(page) == 7
    page.locator("#speed").select_option("0.25")
    page.keyboard.press("ArrowRight")
    assert settled(page) == 8
    page.goto("about:blank")
    page.go_back()
    assert (settled(page), page.input_value("#speed")) == (8, "0.25")
    assert page.evaluate("video.playbackRate") == 0.25
    for address, step in ("#step=3", 3), ("#step=-4&speed=9&frame=x", 0):
        script = f"addEventListener('hashchange', done); location.hash = '{address}'"
        page.evaluate(f"new Promise(done => {{ {script} }})")
        assert (settled(page), page.input_value("#speed")) == (step, "1")


def test_both_panels_list_the_same_stats_and_a_map_has_a_caption(opened, watched):
    page = opened(watched["kombat"][0], 844, 390)
    left, right = (x.locator(".stats dt").all_inner_texts() for x in page.locator(".seat").all())
    assert left == right
    expect(page.locator("#screen")).to_be_in_viewport()
    page = opened(watched["monster-land"][0])
    assert page.inner_text("figcaption") == "map; like cells have like colours"


def test_in_turns_a_seats_line_of_values_joins_its_own_moves(opened, own_folder):
    shutil.copy(Path(__file__).parents[3] / "examples" / "connect_four.py", own_folder)
    task = "connect_four:example/ConnectFour-v0"
    learner = agents.FastPPO(make_envs(task, 4, {}, autoreset_mode="SameStep"), n_steps=8)
    learner.learn(32).policy().save("four.npz")
    agents.watch(task, "four.npz", 1, versus="four.npz", steps=6, out="four.html")
    lines = opened("four.html").locator(".lane:has-text('value') path:not(.zero)").all()
    drawn = [re.findall(r"[ML](\d+) ", line.get_attribute("d")) for line in lines]
    assert sorted(drawn) == [["0", "2", "4"], ["1", "3", "5"]]
