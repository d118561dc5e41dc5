"""When compiled code may stand in for torch's operations, which then say what it computes."""

import torch
from torch import Tensor


def can_compile(tensor: Tensor) -> bool:
    """Not on another device, and not while a graph is being recorded."""
    recorded = torch.jit.is_tracing() or torch.compiler.is_compiling()  # type: ignore[attr-defined, no-untyped-call]
    return tensor.is_cpu and not recorded
