"""Input past a limit is refused at once, within little memory and time."""

import contextlib
import signal
import zipfile
from pathlib import Path

import gymnasium as gym
import pytest
from tests.abilities import needs_proc

import igroteka
from igroteka.support import limits as game_limits
from igroteka.support.textfiles import parse_toml
from igroteka_agents import FastPPO, limits

MANUAL = (Path(__file__).parents[2] / "docs" / "reference" / "limits.md").read_text()


@contextlib.contextmanager
def capped():
    """A gigabyte more than the process has, and CPU seconds that no refusal comes near."""
    import resource  # Windows has none

    def stop(*_):
        pytest.fail("it was not refused")

    usual, handler = resource.getrlimit(resource.RLIMIT_AS), signal.signal(signal.SIGVTALRM, stop)
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (held + 2**30, usual[1]))
    signal.setitimer(signal.ITIMER_VIRTUAL, 60)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)
        resource.setrlimit(resource.RLIMIT_AS, usual)


def write_bomb(file, member, size):
    """Only its directory tells the size, which is all that may be read."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, b"")
        archive.getinfo(member).file_size = size


CONFIGS = {
    "key": ".".join("a" * 50_000) + " = 1",
    "quoted": "[" + " . ".join(['"a.b"'] * 50_000) + "]",
    "many": "".join(f"[t{i}.a.b.c.d.e.f.g]\n" for i in range(100_000)),
    "nested": "steps = " + "[" * 300 + "]" * 300,
    "wide": 'steps = 1\nalgorithm = { name = "FastPPO", hidden = [1000000, 1000000] }',
    "first": 'steps = 1\nalgorithm = { name = "PPO", hidden = [1000000] }',
    "memory": 'steps = 1\nalgorithm = { name = "FastPPO", memory = 1000000 }',
    "deep": f'steps = 1\nalgorithm = {{ name = "PPO", hidden = {[1] * 9999} }}',
    "rollout": 'steps = 1\nalgorithm = { name = "FastPPO", n_steps = 1e9 }',
    "sb3-rollout": 'steps = 1\nalgorithm = { name = "PPO", n_steps = 1e9 }',
    "buffer": 'steps = 1\nalgorithm = { name = "DQN", buffer_size = 1e11 }',
    "episodes": 'steps = 1\nalgorithm.name = "PPO"\nevaluation.episodes = 1e12',
}


@needs_proc
@pytest.mark.parametrize("kind", CONFIGS)
def test_a_config(kind, command):
    Path("c.toml").write_text(CONFIGS[kind])
    with capped():
        assert "limit" in command.mistake("train", "tetris-small", "--config", "c.toml")
    assert not Path("runs").exists()


def test_dots_in_strings_and_comments_are_no_keys():
    dots = ".a" * 99
    text = f'a = "\\"{dots}" # \'{dots}\nb = """\n"{dots}""""\nc = \'{dots}\'\nd = {[0.5] * 99}'
    assert parse_toml(text, "t")["b"] == f'"{dots}"'


@needs_proc
@pytest.mark.parametrize(
    "words",
    [
        "evaluate tetris-small --policy big.npz",
        "evaluate tetris-small --policy big.zip",
        "replay big.npz",
        "replay wordy.npz",
        "evaluate tetris-small --policy random --episodes 1000000000000",
        "dataset tetris-small --policy random --episodes 1000000000000",
        "evaluate bullet-hell --policy random --episodes 10000000 --num-envs 10000000",
        "sweep tetris --seeds 0-999999999999",
        "sweep tetris kombat --seeds 0-9999",
        "tournament kombat" + " easy" * 999,
        "evaluate tetris --policy random --option level=" + "[" * 999 + "a" + "]" * 999,
    ],
    ids=lambda words: words[:50],
)
def test_a_command(words, command):
    write_bomb("big.npz", "weight_0.npy", 3 * 2**30)
    write_bomb("big.zip", "policy.pth", 3 * 2**30)
    write_bomb("wordy.npz", "header.npy", 2**28)
    with capped():
        assert "limit" in command.mistake(*words.split())


@needs_proc
def test_a_call():
    with capped():
        with pytest.raises(ValueError, match=r"num_envs must be .* to 16777216"):
            gym.make_vec("igroteka/Tetris-v0", 10**9)
        with pytest.raises(ValueError, match="GB, and the limit is"):
            igroteka.two_player_vec("kombat", 8_000_000)
        with pytest.raises(ValueError, match="weights, and the limit is 100,000,000"):
            FastPPO(gym.make_vec("igroteka/Tetris-v0", 2), hidden=[10**6])
        with pytest.raises(ValueError, match="a minibatch of 8,192 steps would take"):
            FastPPO(gym.make_vec("igroteka/Tetris-v0", 256), hidden=[200_000], batch_size=8192)
        with pytest.raises(ValueError, match="longer than the limit"):
            gym.make("igroteka/Tetris-v0", piece_weights=range(10**9))


def test_the_manual_states_every_limit():
    for name, value in (vars(limits) | vars(game_limits)).items():
        if name.startswith("MOST_"):
            shown = f"{value // 2**20:,} MB" if name.endswith("BYTES") else f"{value:,}"
            assert f"| {shown} |" in MANUAL, name
