"""An author's usual slips, each refused with the function and the cause."""

import gymnasium as gym
import pytest

import igroteka
from igroteka.mistakes import Mistake

STRIDE = "return 1 + kit.random_below(game, 2)"
VISIT = "game.visits[game.place] += 1"


def play():
    env = gym.make("own/Walk-v0")
    env.reset(seed=0)
    return env.step(0)


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (STRIDE, "return len(np.zeros(1))", r"stride\(\) allocates memory.*np.zeros"),
        (STRIDE, "return len([game.place])", r"stride\(\) allocates memory"),
        (STRIDE, "return np.random.randint(1, 3)", r"stride\(\) draws from np.random.*kit.random"),
        (
            STRIDE,
            "return game.plaec",
            r"stride\(\) uses the field 'plaec'",
        ),
        (STRIDE, "return 1 + 'a'", r"stride\(\) cannot be typed by numba.*line 16"),
        (VISIT, "game.place += 1 if actions[0] == 1 else 0", r"step\(\) .*actions\[seat, part\]"),
        (VISIT, "game.place += world.wind", r"'wind'.* is in game.settings"),
        (STRIDE, "return stride(game)", r"stride\(\) calls itself"),
        (VISIT, "print(game.place)", r"step\(\) prints.*NUMBA_DISABLE_JIT"),
        (STRIDE, "yield 1", r"stride\(\) yields"),
        (
            "@kit.compiled\ndef stride",
            "def stride",
            r"step\(\) calls stride\(\), which is not comp",
        ),
        ("np.array([1.0, 2.0])", "[1.0, 2.0]", r"step\(\) reads the list PAY"),
    ],
)
def test_what_cannot_compile_is_named_each_time(walk, before, after, said):
    walk(before, after)
    for _ in range(2):
        with pytest.raises(Mistake, match=said):
            play()


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("game, world, actions", "game, actions", r"step\(\) takes \(game, actions\).*world, act"),
        ("seat, out", "out", r"observe\(\) takes .* must be \(game, world, seat, out\)"),
        ("    return PAY", "    if game.over: return PAY", r"step\(\) must end in `return`"),
        ("@kit.compiled\ndef reset", "def reset", "reset is reset, .* marked @kit.compiled"),
        ("(kit.GameState)", "(kit.Record)", "extends kit.GameState"),
        ("place: int", "place: int = 3", r"Walk.place: .* set it in reset\(\)"),
        ("place: int", "over: bool", "Walk.over: .* game.over = True"),
        ("place: int", "earned: int", "Walk.earned: the engine adds"),
        ("place: int", "place: np.ndarray", r"Walk.place: .* kit.Shape\(8, 8\)"),
        ('("slow", "fast")', "2", "actions must be different names"),
        ("kit.Observation.of_array(observe, 2)", "observe", r"kit.Observation.of_array\(observe"),
        ("state=Walk", "id='Walk', state=Walk", "a namespace, a name and a version"),
        ("state=Walk", "id='igroteka/Walk-v0', state=Walk", "another namespace"),
        ("state=Walk", "main_stat='gold', state=Walk", "main_stat must be one of"),
        ("state=Walk", "write_stats=observe, state=Walk", "stats and write_stats go together"),
        ("state=Walk", "own_options={'wind': 3}, state=Walk", "wind must be a kit.Flag"),
        ("state=Walk", "own_options={'seat': kit.Flag(True, '')}, state=Walk", "called 'seat'"),
        ("state=Walk", "own_options={'frame_skip': kit.Flag(True, '')}, state=Walk", "Integer"),
    ],
)
def test_a_wrong_declaration_says_what_to_write(walk, before, after, said):
    with pytest.raises(Mistake, match=said):
        walk(before, after)


def test_without_safety_no_index_counts_from_the_end(walk):
    walk(VISIT, "game.visits[-1] = 1", fields="safe=False")
    with pytest.raises(Mistake, match=r"step\(\) uses a negative index.*line 24: `game.visits"):
        play()


def test_a_world_is_a_named_tuple(walk):
    walk(fields="world=lambda options: {'wind': 1}")
    with pytest.raises(TypeError, match="world must return a NamedTuple"):
        play()


def test_a_world_cannot_freeze_a_per_episode_option(walk):
    option = "own_options={'wind': kit.Flag(True, '', per_episode=True)}"
    walk(fields=f"{option}, world=lambda options: options['wind']")
    with pytest.raises(ValueError, match=r"use game\.settings\.wind"):
        play()


WORLD = """
class World(NamedTuple):
    table: np.ndarray
    scratch: np.ndarray
"""
UNSAFE = "safe=False"
MAKE_WORLD = "world=lambda _: World(np.zeros(1), np.zeros(1))"
QUESTION = "@kit.compiled\ndef ask(game, world, seat, {}out):\n    {}"


@pytest.mark.parametrize(
    ("pairs", "more", "fields", "said"),
    [
        (
            (VISIT, "game.visits[game.place - 1] = 1"),
            "",
            UNSAFE,
            r"step\(\) uses an index.*line 24",
        ),
        (
            (VISIT, "game.visits[2] = 5 // game.place"),
            "",
            UNSAFE,
            r"step\(\) raises ZeroDivisionError.*line 24",
        ),
        (
            (VISIT, "game.visits[3] = abs(int(NARROW[0]) - int(NARROW[1])) % 7"),
            "NARROW = np.array([3, 5], np.uint8)",
            UNSAFE,
            r"after step 1, game.visits\[3\] is 5 when compiled, but 2 as Python; safe=False",
        ),
        ((STRIDE, "return 1 + game.visits[game.place + 1]"), "", "", r"stride\(\) uses an index"),
        (("/ 9", "/ 4"), "", "", r"observe\(\) writes 1.\d+ to out\[0\], whose bounds are 0 to 1"),
        (("out[1] = game.over", "pass"), "", "", r"observe\(\) does not always set out\[1\]"),
        (
            ("out[1] = game.over", "out[1] = game.visits[7] = game.steps > 1"),
            "",
            "",
            r"observe\(\) writes to game.visits",
        ),
        ((VISIT, "game.steps += 1"), "", "", r"step\(\) writes to game.steps"),
        (("1.0, 2.0", "1.0, np.nan"), "", "", r"step\(\) gives a reward that is NaN"),
        ((VISIT, "world.table[0] += 1"), WORLD, MAKE_WORLD, "writes to world.table"),
        (
            ("return PAY[actions[0, 0]]", "world.scratch[0] += 1; return world.scratch[0]"),
            WORLD,
            MAKE_WORLD,
            "other rewards in another lane",
        ),
        ((), QUESTION.format("", "kit.clear(out)"), "mask=ask", r"ask\(\) allows no action"),
        ((), QUESTION.format("bot, ", "out[0] = 2"), "expert=ask", r"ask\(\) chooses an action"),
        (
            (),
            QUESTION.format("bot, ", "out[0] = kit.random_below(game, 2)"),
            "expert=ask",
            r"ask\(\) draws a random number",
        ),
        ((), "def draw(game): return np.zeros((4, 4))", "screen=draw", r"draw\(\) must return"),
    ],
)
def test_the_check_finds_what_only_play_shows(walk, pairs, more, fields, said):
    task = walk(*pairs, more=more, fields=fields).task
    with pytest.raises(Mistake, match=said):
        igroteka.check_task(task, steps=20)


@pytest.mark.parametrize(
    ("pairs", "said"),
    [
        (
            ("/ 9", "/ 4", "1.0, 2.0", "1.0, np.nan", VISIT, "game.steps += 1"),
            ["reward that is NaN", "whose bounds are 0 to 1", "writes to game.steps"],
        ),
        (
            ("game.place = 0", "game.plaec = 0", "game.over\n", "len([1])\n", VISIT, "print()"),
            ["prints", "'plaec'", r"observe\(\) allocates"],
        ),
    ],
)
def test_the_check_tells_all_faults_at_once(walk, pairs, said):
    with pytest.raises(Mistake, match="(?s)has 3 faults:.*" + ".*".join(said)):
        igroteka.check_task(walk(*pairs).task, steps=20)


def test_an_index_that_only_a_policy_reaches_counts_from_the_end(walk):
    walk(VISIT, "game.visits[-1 - actions[0, 0]] += 1; game.visits[-8 - actions[0, 0]] += 2")
    env = gym.make("own/Walk-v0").unwrapped
    env.reset(seed=0)
    env.step(0)
    assert env.batch.games[0].visits.tolist() == [2, 0, 0, 0, 0, 0, 0, 1]
    with pytest.raises(IndexError, match=r"step\(\) .* outside its array \(walk.py, line 24"):
        env.step(1)
