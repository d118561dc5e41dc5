"""What stands in for torch's layers on the CPU computes what they do."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from igroteka_agents.learning.normalizer import InputNormalizer
from igroteka_agents.learning.view import View
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.cnn import CNN
from igroteka_agents.networks.memory import Memory
from igroteka_agents.networks.mlp import MLP
from igroteka_agents.networks.sets import SetNetwork
from igroteka_agents.networks.sparse import sparse
from igroteka_agents.networks.spec import Block, NetworkSpec

ROWS = 68
SPEC = NetworkSpec((78,), {}, (3,), 4, Block(1, 5, 5, 3), Block(1, 15, 1, 5))


def cnn(channels, size, stride, **more):
    return CNN(SPEC, [{"channels": channels, "size": size, "stride": stride}], [9], **more)


class Remembering(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.memory = torch.nn.Linear(78, 5), Memory(5, 6, 4)
        self.register_buffer("starts", torch.rand(4, ROWS // 4) < 0.3)
        self.state = torch.nn.Parameter(torch.randn(ROWS // 4, 6))

    def forward(self, rows):
        outputs, state = self.memory(self.first(rows).view(4, -1, 5), self.starts, self.state)
        return outputs, {"features": state}


NETWORKS = {
    "plain": lambda: MLP(SPEC, [11, 7]),
    "sparse": lambda: MLP(SPEC, [64], critic=[]),
    "convolution": lambda: cnn(16, 3, 2),
    "convolution under tanh": lambda: cnn(8, 2, 1, activation="tanh"),
    "covering": lambda: cnn(32, 5, 1),
    "by the pixel": lambda: cnn(3, 1, 1),
    "set": lambda: SetNetwork(SPEC, [8, 16], [5]),
    "memory": Remembering,
}


def boards(random, rows, width):
    return torch.tensor(
        np.where(random.random((rows, width)) < 0.08, 2.0, -0.5), dtype=torch.float32
    )


@pytest.mark.parametrize("twice", [False, True])
@pytest.mark.parametrize("name", NETWORKS)
def test_outputs_and_gradients_are_torchs(name, twice):
    torch.manual_seed(0)
    network, found = NETWORKS[name](), []
    rows = boards(np.random.default_rng(0), ROWS, 78) + torch.randn(ROWS, 78) * (name == "set")
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    for kind in torch.float32, torch.float64:  # only the first is compiled
        own = copy.deepcopy(network).to(kind)
        outputs, extras = own(rows.to(kind))
        loss = outputs.sin().mean() + extras["features"].cos().mean()
        if twice:
            slopes = torch.autograd.grad(loss, [*own.parameters()], create_graph=True)
            loss = sum(each.square().sum() for each in slopes)
        loss.backward()
        with torch.no_grad():
            torch.testing.assert_close(own(rows.to(kind))[0], outputs)
        found.append([outputs.float(), *(each.grad.float() for each in own.parameters())])
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-5)


@given(st.integers(64, 90), st.integers(64, 90), st.integers(0, 99))
def test_rows_that_are_mostly_alike_are_taken_by_their_differences(count, width, seed):
    random = np.random.default_rng(seed)
    rows, weight = boards(random, count, width).numpy(), random.random((32, width), np.float32)
    alike, slopes = sparse(rows, 32), random.random((count, 32), np.float32)
    outputs = alike.times(weight, weight[:, 0], np.float32(-np.inf))
    np.testing.assert_allclose(outputs, rows @ weight.T + weight[:, 0], atol=1e-4)
    np.testing.assert_allclose(alike.weighted_by(slopes, slopes.sum(0)), slopes.T @ rows, atol=1e-4)
    assert sparse(random.random(rows.shape, np.float32), 32) is None


@pytest.mark.parametrize("name", ["sparse", "convolution", "set"])
def test_hooks_and_torch_func_see_every_layer(name):
    network, rows, called = NETWORKS[name](), torch.randn(ROWS, 78), []
    slopes = torch.func.vmap(torch.func.grad(lambda row: network(row[None])[0].sum()))(rows)
    network(rows.requires_grad_())[0].sum().backward()
    torch.testing.assert_close(slopes, rows.grad)
    layers = [each for each in network.modules() if hasattr(each, "weight")]
    for layer in layers:
        layer.register_forward_hook(lambda layer, *_: called.append(layer))
    network(rows)
    assert called == layers


def test_hooks_see_the_layers_of_a_memory():
    memory, called = Memory(5, 4, 3), []
    for layer in memory.children():
        layer.register_forward_hook(lambda layer, *_: called.append(layer))
    memory(torch.randn(2, 6, 5), torch.zeros(2, 6, dtype=torch.bool), torch.zeros(6, 4))
    assert called == [memory.from_inputs, memory.from_state, memory.from_state, memory.head]


@given(st.sampled_from([None, 0, 2]), st.integers(1, 5), st.integers(0, 99))
def test_a_window_and_its_scale_are_those_that_a_graph_records(channel, side, seed):
    view = View(SPEC, Architecture(window={"channel": channel, "side": side}))
    scale = InputNormalizer(view.spec.inputs, 1, slice(0), 1.0, 255.0, 0.01)
    seen = torch.from_numpy(np.random.default_rng(seed).integers(0, 256, (6, 78), np.uint8))
    scale.observe(view(seen))
    by_torch = torch.func.vmap(lambda row: scale(view(row[None]))[0])(seen)
    torch.testing.assert_close(scale(view(seen)), by_torch)
    if channel is None:
        first = 2 - side // 2
        middle = seen[:, 1:76].view(6, 5, 5, 3)[:, first : first + side, first : first + side]
        assert torch.equal(view(seen)[:, 1:-2], middle.flatten(1))
