import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from igroteka_agents.learners.fast_ppo import loss
from igroteka_agents.learners.fast_ppo.optimiser import Optimiser, orthogonalised
from igroteka_agents.learners.fast_ppo.sampling import draw
from igroteka_agents.values import Fast

SIZES = st.lists(st.integers(1, 6), min_size=1, max_size=3)


def masks_and_actions(random, rows, sizes):
    masks = random.random((rows, sum(sizes))) < 0.6
    actions = random.integers(sizes, size=(rows, len(sizes)))
    np.put_along_axis(masks, actions + np.cumsum([0, *sizes[:-1]]), True, axis=1)
    return masks, actions


@given(
    SIZES,
    st.integers(0, 2**32),
    st.floats(0.05, 0.5),
    st.floats(0, 2),
    st.floats(0, 0.5),
    st.sampled_from([0, 0.3, 1]),
)
def test_the_compiled_gradient_is_autograds(sizes, seed, clip, vf_coef, ent_coef, imitation):
    random, rows = np.random.default_rng(seed), 40
    settings = Fast(clip_range=clip, vf_coef=vf_coef, ent_coef=ent_coef)
    chances, advantages, returns = random.standard_normal((3, rows), np.float32)
    weights = np.float32(random.random(rows) < 0.9)
    (masks, actions), (more, advice) = (masks_and_actions(random, rows, sizes) for _ in range(2))
    columns = masks | more, actions, -abs(chances), advantages, returns, weights, advice
    targets = loss.Targets(*map(torch.from_numpy, columns))
    outputs = 2 * random.standard_normal((rows, sum(sizes) + 1), np.float32)
    plain, compiled = (torch.tensor(outputs, requires_grad=True) for _ in range(2))
    value, figures = loss.formula(plain, targets, sizes, settings, imitation)
    value.backward()
    np.testing.assert_allclose(
        loss.backward(compiled, targets, sizes, settings, imitation), figures, rtol=1e-4, atol=1e-5
    )
    torch.testing.assert_close(compiled.grad, plain.grad, rtol=1e-4, atol=1e-6)


def test_draws_follow_the_masked_softmax_of_each_part():
    rows, weights = 40_000, [1, 9, 3, 2, 2]
    logits = np.log(np.tile(np.float32(weights), (rows, 1)))
    masks = np.tile([True, False, True, True, True], (rows, 1))
    actions, logs = np.zeros((rows, 2), np.int64), np.zeros(rows, np.float32)
    noise = np.random.default_rng(0).random((rows, 2), np.float32)
    noise[:2] = [[0], [np.nextafter(np.float32(1), np.float32(0))]]
    draw(np.array([3, 2]), logits, masks, noise, actions, logs)
    shares = np.bincount(2 * actions[:, 0] + actions[:, 1]) / rows
    np.testing.assert_allclose(shares, np.array([1, 1, 0, 0, 3, 3]) / 8, rtol=0.04)
    np.testing.assert_allclose(np.exp(logs), np.where(actions[:, 0], 3 / 8, 1 / 8), rtol=1e-5)


def test_without_muon_the_optimiser_is_torchs_adam():
    torch.manual_seed(0)
    ours, theirs = torch.nn.Linear(3, 2), torch.nn.Linear(3, 2)
    theirs.load_state_dict(ours.state_dict())
    optimiser = Optimiser(ours, [ours.weight], muon_factor=0)
    adam = torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-5)
    for inputs in torch.randn(20, 5, 3):
        for model in (ours, theirs):
            model(inputs).square().sum().backward()
        optimiser.step(0.01, max_norm=0.5)
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.5)
        adam.step()
        adam.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@given(st.sampled_from([(8, 30), (30, 8)]), st.integers(0, 99))
def test_muon_keeps_the_directions_and_evens_their_lengths(shape, seed):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ orthogonalised(matrix) @ right.T
    torch.testing.assert_close(inner, torch.diag(inner.diag()), atol=1e-3, rtol=0)
    assert 0.6 < inner.diag().min() <= inner.diag().max() < 1.25
