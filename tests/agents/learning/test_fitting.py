"""Networks that follow the marks of an observation."""

from typing import Annotated

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.typing import NDArray

from igroteka import kit
from igroteka.support.mistakes import BadValue
from igroteka_agents import FastPPO
from igroteka_agents.envs import make_envs
from igroteka_agents.learning.fitting import fitted
from igroteka_agents.learning.view import View
from igroteka_agents.networks.architecture import Architecture
from igroteka_agents.networks.columns import ColumnsNetwork
from igroteka_agents.networks.spec import Block, NetworkSpec, Table
from igroteka_agents.networks.table import TableNetwork
from igroteka_agents.runs.plan import plan_training

LAYOUT = {"turn": slice(0, 1), "own": slice(1, 4), "price": slice(4, 7), "beats": slice(7, 16)}


def table_spec(sizes, acting=3):
    table = Table(3, ("own", "price"), ("beats",), acting)
    return NetworkSpec((16,), LAYOUT, sizes, sum(sizes) + 1, table=table)


@pytest.mark.parametrize(
    ("name", "plain", "auto"),
    [
        ("kombat-arenas", "mlp", {"network": "mlp"}),
        ("kombat-pixels", "cnn", {"network": "cnn"}),
        ("tetris-cells", "mlp", {"network": "columns"}),
        ("fleet-market", "mlp", {"network": "table"}),
        ("bullet-hell-swarm", "set", {"network": "set", "nearest": 12, "stretch": 5}),
    ],
)
def test_auto_follows_the_marks_and_no_name_means_what_stored_runs_had(name, plain, auto):
    envs = make_envs(name, 1, {})
    assert fitted(Architecture(), envs) == Architecture(network=plain)
    assert fitted(Architecture(network="auto"), envs) == Architecture(**auto)


@pytest.mark.parametrize(
    ("name", "overview"), [("monster-land-escape", 4), ("monster-land-fog", None)]
)
def test_a_centred_map_has_a_window_and_what_lies_beyond_it(name, overview):
    window = fitted(Architecture(network="auto"), make_envs(name, 1, {})).window
    assert (window.side, window.overview) == (5, overview)


@pytest.mark.parametrize("name", ["tetris-cells"])
def test_a_shipped_config_serves_another_observation_or_network(name):
    for asked in {"options": {"obs_type": "vector"}}, {"changes": {"algorithm.network": "mlp"}}:
        config = plan_training(name, **asked).config
        learner = config.new_learner(make_envs(name, 2, config.options), 0)
        assert learner.model.architecture.network == "mlp"


def test_auto_warns_of_a_key_that_its_network_lacks():
    with pytest.warns(match="members has no effect, as auto has chosen mlp"):
        fitted(Architecture(network="auto", members=[8]), make_envs("tetris", 1, {}))


@pytest.mark.parametrize("name", ["tetris"])
@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"network": "table"}, "marked as a Table"),
        ({"network": "columns"}, "needs a map"),
        ({"nearest": 3}, "needs a list"),
        ({"stretch": 3}, "no effect"),
        ({"blocks": 1, "hidden": []}, "must be one"),
        ({"network": "atuo"}, "did you mean 'auto'"),
    ],
)
def test_what_does_not_fit_is_refused(name, settings, cause):
    with pytest.raises(BadValue, match=cause):
        FastPPO(make_envs(name, 2, {}), **settings)


@pytest.mark.parametrize(("sizes", "each"), [((4, 4, 4, 2), 4), ((5,), 1)])
@given(st.permutations(range(3)))
def test_rows_that_change_places_take_their_scores_along(sizes, each, order):
    torch.manual_seed(0)
    network, seen = TableNetwork(table_spec(sizes)), torch.rand(4, 16)
    network.encoder.identities.data.zero_()
    network.actor.head.weight.data[: 3 * each] = 0
    network.row_head.weight.data.normal_()
    moved = seen.clone()
    moved[:, 1:7] = seen[:, 1:7].view(4, 2, 3)[:, :, order].flatten(1)
    moved[:, 7:] = seen[:, 7:].view(4, 3, 3)[:, order][:, :, order].flatten(1)
    before, after = network(seen)[0], network(moved)[0]
    scores = before[:, : 3 * each].view(4, 3, each)
    assert scores.std(dim=1).mean() > 0.01
    expected = torch.cat([scores[:, order].flatten(1), before[:, 3 * each :]], dim=1)
    torch.testing.assert_close(after, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("sizes", [(2,), (4, 4), (4, 3, 4)])
def test_rows_that_act_need_their_share_of_the_action(sizes):
    with pytest.raises(BadValue, match="3 rows of the table act"):
        TableNetwork(table_spec(sizes))
    assert TableNetwork(table_spec(sizes, acting=0)).row_head is None


def test_a_relation_must_be_square():
    class Odd(kit.Record):
        beats: Annotated[NDArray[np.float32], kit.Shape(3, 4), kit.Table()]

    with pytest.raises(BadValue, match=r"beats is marked as a Table.*\(3, 4\)"):
        kit.Observation.of_record(print, Odd)


@pytest.mark.parametrize("codes", [2, 3])
def test_columns_read_a_pattern_alike_wherever_it_stands(codes):
    spec = NetworkSpec((21,), {}, (7,), 8, Block(0, 3, 7, 1, codes))
    encoder, board = ColumnsNetwork(spec).encoder, torch.zeros(3, 7)
    board[1:, 1], board[2, 2] = codes - 1, 1
    boards = torch.stack([board, board.roll(2, dims=1)]).flatten(1)
    here, there = encoder(boards, boards[:, :0]).view(2, 4, -1)
    torch.testing.assert_close(here[:2], there[2:])
    assert not torch.allclose(here[:2], there[:2])


@given(st.integers(1, 8), st.sampled_from([np.uint8, np.float32]), st.integers(0, 99))
def test_an_overview_has_the_largest_value_of_each_square(side, kind, seed):
    spec = NetworkSpec((5, 7, 3), {}, (2,), 2, Block(0, 5, 7, 3))
    view = View(spec, Architecture(window={"side": 1, "overview": side}))
    images = np.random.default_rng(seed).integers(0, 256, (2, 5, 7, 3)).astype(kind)
    squares = [
        images[:, row : row + side, column : column + side].max(axis=(1, 2))
        for row in range(0, 5, side)
        for column in range(0, 7, side)
    ]
    expected = np.hstack([images[:, 2, 3], *squares])
    assert np.array_equal(view(torch.from_numpy(images)), expected)
    assert view.spec.layout == {"window": slice(0, 3), "overview": slice(3, expected.shape[1])}


def test_only_the_nearest_members_are_shown():
    layout = {"own": slice(0, 1), "things": slice(1, 7), "clock": slice(7, 8)}
    spec = NetworkSpec((8,), layout, (2,), 2, members=Block(1, 3, 1, 2))
    view = View(spec, Architecture(nearest=2))
    assert view(torch.arange(8)[None]).tolist() == [[0, 1, 2, 3, 4, 7]]
    assert (view.spec.members.rows, view.spec.layout["clock"]) == (2, slice(5, 6))
