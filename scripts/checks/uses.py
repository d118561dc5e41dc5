"""What a user does with an installation."""

import secrets
import tempfile

from checks.project import ISOLATED, STEP_ALL, Project, require_isolation
from make_venv import ROOT

SHOW_ALL = """
import gymnasium, igroteka
for entry in igroteka.registry.TASKS.values():
    env = gymnasium.make(entry.id, render_mode="human")
    env.reset(seed=0)
    env.step(env.action_space.sample())
    env.close()
"""
OWN_NETWORK = """
from torch import nn
class Net(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.block = nn.TransformerEncoderLayer(9, 3, 16, activation="gelu", batch_first=True)
        self.head = nn.Linear(spec.inputs, spec.outputs)
    def forward(self, observations):
        return self.head(self.block(observations.view(-1, 40, 9)).flatten(1))
"""
READ_VIDEOS = """
import av
from PIL import Image
assert Image.open("watch.gif").n_frames > 1
assert len(list(av.open("watch.mp4").decode(video=0))) > 1
"""
READ_DATASET = """
import minari, numpy as np
dataset = minari.load_dataset("mine/pixels-v0")
env = dataset.recover_environment()
assert np.array_equal(dataset[1].observations[0], env.reset(seed=1)[0])
"""
READ_BOARDS = """
from pathlib import Path
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
boards = [EventAccumulator(str(file)).Reload() for file in Path("runs").rglob("*tfevents*")]
assert boards and all(board.Tags()["scalars"] for board in boards)
"""
READ_TEXTS = """
from pathlib import Path
from igroteka.support.textfiles import read_text
for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp437"):
    Path("text").write_text("a \\u2588", encoding)
    assert read_text("text", "cp437") == "a \\u2588"
"""
ON_RAY = """
export PATH="$PWD/.venv/bin:$PATH"
ray start --head --node-ip-address=127.0.0.1 --port=6390 --num-cpus=1 --temp-dir="$0" \\
    --include-dashboard=false --object-store-memory=100000000 &&
igroteka tournament fleet-duel random random --matches 2 --ray 127.0.0.1:6390
"""


def use_base(project: Project, compiled: bool = True) -> None:
    project.run(project.python, "-c", STEP_ALL, "base", NUMBA_DISABLE_JIT=str(int(not compiled)))
    project.igroteka("evaluate tetris-small --policy random --episodes 3")


def use_extras(project: Project) -> None:
    project.igroteka("watch tetris-small --steps 5 --out watch.gif")
    (project.folder / "short.toml").write_text(
        'steps = 64\nnum_envs = 4\n[algorithm]\nname = "PPO"\nn_steps = 16\n'
        "[evaluation]\nepisodes = 2\noptions = { step_limit = 20 }\n"
    )
    project.igroteka("train tetris-small --config short.toml")
    project.igroteka("train tetris-small --steps 1 --option step_limit=20")


def train_own_network(project: Project) -> None:
    """Leaves the run `own`, and not the network's code."""
    (project.folder / "attending.py").write_text(OWN_NETWORK)
    project.igroteka(
        "train tetris-small --steps 1 --option step_limit=20 --set num_envs=4 "
        "--set algorithm.network=attending:Net --out own"
    )
    (project.folder / "attending.py").unlink()


def do_main_job(project: Project) -> None:
    """The README's first run, whole, from an empty folder."""
    (project.folder / "empty").mkdir()
    command = project.python.with_name("igroteka"), "train", "tetris-small"
    project.run("sh", "-c", 'cd empty && exec "$@"', "-", *command)
    run = project.folder / "empty" / "runs" / "tetris-small"
    assert all((run / name).exists() for name in ("policy.npz", "curve.png", "play.gif"))


def use_everything(project: Project) -> None:
    """Only Tetris and the battles are compiled."""
    plain = {"NUMBA_DISABLE_JIT": "1"}
    project.run(project.python, "-c", STEP_ALL, **plain)
    project.run(project.python, "-c", SHOW_ALL, SDL_VIDEODRIVER="dummy", **plain)
    project.run(project.python, ROOT / "examples" / "pettingzoo_loop.py", **plain)
    project.run(project.python, "-c", READ_TEXTS)
    use_extras(project)
    train_own_network(project)
    project.run(project.python, "-c", READ_BOARDS)
    project.igroteka("watch tetris-small --steps 5 --out watch.mp4")
    project.run(project.python, "-c", READ_VIDEOS)
    project.igroteka(
        "dataset kombat --policy random --episodes 2 --option obs_type=pixels "
        "--option step_limit=2 --id mine/pixels-v0 --out datasets",
        **plain,
    )
    project.run(project.python, "-c", READ_DATASET, MINARI_DATASETS_PATH="datasets", **plain)
    project.igroteka("watch tetris-small --steps 5 --out watch.html")
    project.igroteka(
        "sweep tetris-small --config short.toml --trials 2 --set algorithm.gamma=0.5..0.9"
    )
    project.igroteka("compare runs/sweep --out report.html")
    project.igroteka("battle skirmish --runs 10 --report")
    project.igroteka("tournament fleet-duel random random --matches 2 --out matrix.png", **plain)
    project.run(project.python, "-c", "import igroteka_agents.league.selfplay")
    require_isolation()
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with tempfile.TemporaryDirectory(prefix="ray") as scratch:  # sockets need short paths
        project.run(
            *ISOLATED, "sh", "-c", ON_RAY, scratch, RAY_USAGE_STATS_ENABLED="0", **token, **plain
        )
