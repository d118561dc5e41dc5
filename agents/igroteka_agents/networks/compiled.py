"""When NumPy or compiled code may stand in for torch's operations, which say what it computes."""

import functools
from typing import Any

import torch
from torch import Tensor, nn

from igroteka_agents import envs
from igroteka_agents.envs import cached_njit

kernel = functools.partial(cached_njit, fused=True)
simd = envs.simd()

WIDE = 8  # the numbers that a kernel takes at once


def can_compile(tensor: Tensor) -> bool:
    """Not on another device, not while a graph is being recorded, and not under `torch.func`."""
    recorded = torch.compiler.is_compiling() or torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]
    return tensor.is_cpu and not (recorded or torch._C._are_functorch_transforms_active())


def can_multiply(tensor: Tensor) -> bool:
    """With several threads, torch's products are the faster ones."""
    return tensor.dtype == torch.float32 and can_compile(tensor) and torch.get_num_threads() == 1


def is_watched(layer: nn.Module) -> bool:
    """A hook runs only if the layer itself is called."""
    return bool(layer._forward_hooks or layer._forward_pre_hooks or layer._backward_hooks)


def arrays(*tensors: Tensor) -> list[Any]:
    return [each.detach().contiguous().numpy() for each in tensors]


def torchs_gradients(context: Any, gradients: Any, outputs: Any, *inputs: Any) -> Any:
    """For a backward pass that is itself differentiated: from `outputs` that torch made again."""
    needed = context.needs_input_grad
    wanted = [each for each, needs in zip(inputs, needed, strict=False) if needs]
    pairs = [(x, slope) for x, slope in zip(outputs, gradients, strict=True) if slope is not None]
    used, slopes = zip(*(pair for pair in pairs if pair[0].requires_grad), strict=True)
    found = iter(torch.autograd.grad(used, wanted, slopes, create_graph=True, allow_unused=True))
    return tuple(next(found) if needs else None for needs in needed)
