import sys
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from igroteka_agents import FastPPO
from igroteka_agents.learning import Categorical, Normalizer
from igroteka_agents.learning.optimizer import Optimizer, orthogonalized

SIZES = st.lists(st.integers(1, 6), min_size=1, max_size=3)


def masks_and_actions(random, rows, sizes):
    masks = random.random((rows, sum(sizes))) < 0.6
    actions = random.integers(sizes, size=(rows, len(sizes)))
    np.put_along_axis(masks, actions + np.cumsum([0, *sizes[:-1]]), True, axis=1)
    return masks, actions


@given(SIZES, st.integers(0, 2**32))
def test_the_compiled_distribution_is_autograds_under_any_loss(sizes, seed):
    random, rows = np.random.default_rng(seed), 40
    masks, actions = map(torch.from_numpy, masks_and_actions(random, rows, sizes))
    scores, weights = 2 * random.standard_normal(masks.shape), random.standard_normal((2, rows))
    found = []
    for kind in (torch.float32, torch.float64):  # only the first is compiled
        leaf = torch.tensor(scores, dtype=kind, requires_grad=True)
        both = torch.stack(Categorical(leaf, masks, tuple(sizes)).evaluate(actions))
        (both.sin() * torch.tensor(weights)).sum().backward()
        found.append((both.detach().float(), leaf.grad.float()))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-4)


@given(st.lists(st.floats(-100, 100), min_size=12, max_size=12))
def test_a_normalizer_has_the_mean_and_the_variance_of_all_its_first_batches(numbers):
    normalizer, values = Normalizer(), torch.tensor(numbers)
    for batch in values.view(3, 4):
        normalizer.observe(batch)
    torch.testing.assert_close(normalizer.mean[0], values.mean(), atol=1e-3, rtol=1e-4)
    torch.testing.assert_close(normalizer.variance[0], values.var(False), atol=1e-2, rtol=1e-4)


def test_draws_follow_the_masked_softmax_of_each_part():
    rows, weights = 40_000, [1, 9, 3, 2, 2]
    logits = np.log(np.tile(np.float32(weights), (rows, 1)))
    masks = np.tile([True, False, True, True, True], (rows, 1))
    distribution = Categorical(torch.from_numpy(logits), torch.from_numpy(masks), (3, 2))
    actions, logs = (each.numpy() for each in distribution.sample(np.random.default_rng(0)))
    shares = np.bincount(2 * actions[:, 0] + actions[:, 1]) / rows
    np.testing.assert_allclose(shares, np.array([1, 1, 0, 0, 3, 3]) / 8, rtol=0.04)
    np.testing.assert_allclose(np.exp(logs), np.where(actions[:, 0], 3 / 8, 1 / 8), rtol=1e-5)


@pytest.mark.parametrize("end", [0, np.nextafter(np.float32(1), np.float32(0))])
def test_the_ends_of_the_noise_draw_no_masked_choice(end):
    random = SimpleNamespace(random=lambda shape, kind: np.full(shape, end, kind))
    masks = torch.tensor([[False, True, True, True, False]])
    assert 1 <= Categorical(torch.zeros(1, 5), masks, (5,)).sample(random)[0] <= 3


def test_without_muon_the_optimizer_is_torchs_adam():
    torch.manual_seed(0)
    ours, theirs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    theirs.load_state_dict(ours.state_dict())
    optimizer = Optimizer(ours, [], muon_factor=0, max_norm=0.5)
    optimizer.rate = 0.01
    adam = torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-5)
    for inputs in torch.randn(20, 5, 3):
        optimizer.minimize(ours(inputs).square().sum())
        theirs(inputs).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        adam.step()
        adam.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize(("factor", "rate"), [(10, 0.01), (0, 0.1)])
def test_decay_bounds_the_weights_that_noise_drives_and_spares_biases(factor, rate):
    def after_noise(decay):
        torch.manual_seed(0)
        layer = torch.nn.Linear(8, 8)
        optimizer = Optimizer(layer, [], factor, max_norm=0.5, weight_decay=decay)
        optimizer.rate = rate
        for inputs, noise in torch.randn(500, 2, 16, 8):
            optimizer.minimize((layer(inputs) * noise).sum())
        return layer

    free, held = after_noise(0), after_noise(0.3)
    assert held.weight.norm() < free.weight.norm() / 3
    torch.testing.assert_close(held.bias, free.bias)


@given(st.sampled_from([(8, 30), (30, 8)]), st.integers(0, 99))
def test_muon_keeps_the_directions_and_evens_their_lengths(shape, seed):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ orthogonalized(matrix) @ right.T
    torch.testing.assert_close(inner, torch.diag(inner.diag()), atol=1e-3, rtol=0)
    assert 0.6 < inner.diag().min() <= inner.diag().max() < 1.25


def test_denormals_are_flushed_in_an_optimizers_step_and_nowhere_else():
    def flushes():
        return sys.float_info.min / 2 == 0

    seen = {}

    class Watched(gym.vector.VectorWrapper):
        def step(self, actions):
            seen.setdefault("game", set()).add(flushes())
            return super().step(actions)

    class Both(FastPPO):
        def update(self, remaining):
            self.optimizer.second.fill_(1e-40)
            self.optimizer.minimize(0 * sum(each.sum() for each in self.model.parameters()))
            seen["ours"] = not self.optimizer.second.any()
            theirs = torch.optim.SGD(self.model.parameters())
            theirs.step(lambda: seen.update(theirs=flushes()))
            return super().update(remaining)

    Both(Watched(gym.make_vec("CartPole-v1", 2)), n_steps=4).learn(16)
    assert seen == {"game": {False}, "ours": True, "theirs": True}
    assert not flushes()
