import minari
import numpy as np
import pytest

from igroteka_agents import evaluate

BRIEFLY = "--reference-episodes=0"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "data"))


@pytest.mark.parametrize(
    ("name", "policy", "options"),
    [
        ("tetris-small", "random", {"height": 6}),
        ("monster-land", "expert", {"step_limit": 30}),
        ("bullet-hell-dodge", "random", {"obs_type": "pixels", "step_limit": 60}),
        ("fleet-duel", "pretrained", {"opponent": "easy"}),
    ],
)
def test_minari_loads_the_episodes_exactly_and_recovers_their_env(command, name, policy, options):
    flags = [f"--option={key}={value}" for key, value in options.items()] + [BRIEFLY]
    written = command.json(
        "dataset", name, "--policy", policy, "--episodes", 6, "--seed", 3, *flags
    )
    dataset = minari.load_dataset(written["id"])
    env, evaluated = dataset.recover_environment(), evaluate(name, policy, 6, 3, **options)
    seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(6))]
    assert (seeds, dataset.total_steps) == (list(range(3, 9)), written["steps"])
    for seed, episode, expected in zip(seeds, dataset, evaluated["per_episode"], strict=True):
        first, info = env.reset(seed=int(seed))
        observations, *columns, infos = zip(*map(env.step, episode.actions), strict=True)
        assert np.array_equal(episode.observations, [first, *observations])
        assert episode.observations.dtype == first.dtype
        assert np.array_equal([episode.rewards, episode.terminations, episode.truncations], columns)
        assert len(episode) == expected["length"]
        if info:
            masks = [each["action_mask"] for each in (info, *infos)]
            assert np.array_equal(episode.infos["action_mask"], masks)


def test_minari_knows_a_datasets_namespaces_and_keeps_their_descriptions(command):
    minari.namespace.create_namespace("lab", description="ours")
    words = "dataset", "tetris-small", "--policy", "random", "--episodes", 1, BRIEFLY
    command.json(*words, "--id", "lab/small/random-v0")
    assert minari.namespace.list_local_namespaces() == ["lab", "lab/small"]
    assert minari.namespace.get_namespace_metadata("lab") == {"description": "ours"}


def test_a_dataset_is_never_overwritten_or_left_half_made(command, tmp_path):
    words = ["dataset", "tetris-small", "--episodes", 2, BRIEFLY, "--id", "mine-v0", "--policy"]
    (tmp_path / "wrong.py").write_text("def make(envs): return lambda o, m, s: s + 99")
    assert "outside" in command.mistake(*words, "wrong:make")
    assert list((tmp_path / "data").iterdir()) == []
    command.text(*words, "random")
    assert "exists" in command.mistake(*words, "random")
    assert "name-v0" in command.mistake("dataset", "tetris", "--policy", "random", "--id", "../x")


@pytest.mark.parametrize("name", ["tetris-small"])
def test_minari_normalises_random_play_to_0_and_the_expert_to_1(command, name):
    words = "dataset", name, "--policy", "random", "--episodes", 1, "--option", "height=6"
    dataset = minari.load_dataset(command.json(*words, "--reference-episodes", 20)["id"])
    returns = [evaluate(name, x, 20, height=6)["return"]["mean"] for x in ("random", "expert")]
    assert minari.get_normalized_score(dataset, np.array(returns)) == pytest.approx([0, 1])
    assert "ref_max_score" not in command.json(*words, "--id", "b-v0", "--reference-episodes", 0)
    assert "ref_max_score" not in command.json(*words, "--id", "c-v0", "--option", "step_limit=1")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--id", "data/tetris-v0"), "has a part 'data'"),
        (("--id", "lab/data/tetris-v0"), "has a part 'data'"),
        (("--id", "lab/a-v0/b-v0"), "takes it for a dataset"),
        (("--id", "lab-v1"), "exists"),
        (("--id", ".hidden/b-v0"), "name-v0"),
        (("--id", "x/b-v0"), "name-v0"),
        (("--id", "lab//b-v0"), "name-v0"),
        (("--id", "b-v01"), "name-v0"),
        (("--id", "b"), "name-v0"),
        (("--out", "."), "takes it for a dataset"),
        (("--out", "data/more"), "inside Minari's folder"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning:minari")
def test_no_dataset_spoils_minaris_list(command, words, cause):
    for name in (kept := ["lab-v1/a-v0", "lab/a-v0"]):
        minari.create_dataset_from_buffers(name, [], env="CartPole-v1", data_format="hdf5")
    assert cause in command.mistake("dataset", "tetris-small", "--policy", "random", *words)
    assert sorted(minari.list_local_datasets()) == kept


def test_the_recovered_env_has_the_limit_the_files_and_the_seeds(command, tmp_path, monkeypatch):
    (tmp_path / "room.dat").write_text("2 1\n..\n" + "0 0 0\n1 0 0\n" * 2 + "0\n")
    words = "dataset", "kombat", "--policy", "random", "--episodes", 2, "--seed", 2**64 - 2
    options = "--option=level=[room.dat]", "--option=max_episode_steps=3"
    dataset = minari.load_dataset(command.json(*words, *options, "--reference-episodes", 1)["id"])
    seeds = [int(each["seed"]) for each in dataset.storage.get_episode_metadata(range(2))]
    assert (seeds, dataset.total_steps) == ([2**64 - 2, 2**64 - 1], 6)
    monkeypatch.chdir(tmp_path / "data")
    assert dataset.recover_environment().unwrapped.step_limit == 3
    assert dataset.recover_environment(max_episode_steps=8).unwrapped.step_limit == 8
