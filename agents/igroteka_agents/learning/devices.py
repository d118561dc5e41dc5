"""Where torch computes."""

import torch

from igroteka.support.mistakes import BadValue
from igroteka_agents.values import Device


def torch_device(wanted: Device) -> torch.device:
    """`auto` is the first that this machine has."""
    if wanted == "cpu":
        return torch.device(wanted)
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return torch.device(next(name for name in present if present[name]))
    if not present[wanted]:
        raise BadValue(f"torch finds no {wanted} device on this machine: use cpu or auto")
    return torch.device(wanted)
