"""The checkpoint of a learner whose state is a torch module."""

from pathlib import Path

import torch
from torch import nn

from igroteka_agents.envs import BadValue
from igroteka_agents.learners.interface import Notes, Progress
from igroteka_agents.limits import MOST_CHECKPOINT_BYTES
from igroteka_agents.storage.archives import read_archive, write_archive
from igroteka_agents.storage.formats import Format

CHECKPOINT_FORMAT = Format("checkpoint", most_bytes=MOST_CHECKPOINT_BYTES)


def save_tensors(path: Path, module: nn.Module, steps: int, notes: Notes) -> None:
    arrays = {name: each.cpu().numpy() for name, each in module.state_dict().items()}
    write_archive(path, CHECKPOINT_FORMAT, Progress(steps=steps, **notes._asdict()), arrays)


def load_tensors(path: Path, module: nn.Module) -> Progress:
    progress, arrays = read_archive(path, CHECKPOINT_FORMAT, Progress)
    try:
        module.load_state_dict({key: torch.tensor(x) for key, x in arrays.items()})
    except (RuntimeError, TypeError):
        raise BadValue(f"{path}: is not a checkpoint of this network") from None
    return progress
