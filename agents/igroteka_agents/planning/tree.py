"""The trees of a Gumbel search (Danihelka and others, 2022), one for each lane, in arrays.

A node is what one player may know: their own actions from the root, and all that they observed
after them. So an action has a child for each outcome that has been met, and in a game in turns
each player has a tree of their own. No choice rests on what its player would not see.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from igroteka_agents.envs import cached_njit, kit

compiled: Callable[[Any], Any] = kit().compiled
fraction, noise = kit().fraction, kit().noise

MOST_LISTED = 64  # actions; where there are more, a node has some that are drawn from its policy
DRAWN = 16
CONSIDERED = 16  # actions of the root, among which the simulations are halved
VISIT_OFFSET = 50.0  # the weight of values beside logits grows with this and the most visits

OTHER_ROOT = 1  # the node under whose first slot the other player's first ones hang
GOES_ON, NEW, STOPS = 0, 1, 2  # what becomes of a simulation at a step
_GUMBEL, _CHANCE, _SAMPLE = range(3)  # streams of a lane's noise

Floats = NDArray[np.float32]
Wholes = NDArray[np.int64]


class Trees(NamedTuple):
    """Each is by lane. A slot is a node's place for one action, and the root is node 0."""

    actions: NDArray[np.int16]  # [node, slot, part]; where all are listed, one node's serve all
    logits: Floats  # [node, slot]; minus infinity in a slot that is not used
    priors: Floats
    visits: NDArray[np.int32]
    totals: Floats  # of the returns, for the node's mover
    children: NDArray[np.int16]  # the first; 0 for none
    siblings: NDArray[np.int16]  # [node]: the next child of the same slot
    sights: NDArray[np.uint64]  # a hash of what is observed there
    values: Floats  # the network's
    movers: NDArray[np.int8]
    sizes: Wholes
    keys: NDArray[np.uint64]  # of all its noise
    gumbels: Floats  # [slot] of the root
    spreads: Floats  # of the values of its slots
    path: NDArray[np.int16]  # [depth]: a simulation's node and slot
    rewards: Floats  # [depth]
    depths: Wholes
    lasts: NDArray[np.int16]  # [seat]: the node and the slot of its last move in the simulation
    leaves: Wholes  # where the simulation stands; -1 once its game has ended
    futures: NDArray[np.uint64]  # the key of its chance
    value_scale: float  # one for all lanes


def blank_trees(
    keys: NDArray[np.uint64], sizes: Sequence[int], nodes: int, depth: int, value_scale: float
) -> Trees:
    """`sizes` are those of the parts of an action."""
    lanes, listed = len(keys), math.prod(sizes) <= MOST_LISTED
    width = math.prod(sizes) if listed else DRAWN

    def zeros(kind: Any, *shape: int) -> Any:
        return np.zeros((lanes, *shape), kind)

    every = np.array([[[*itertools.product(*map(range, sizes))]]] if listed else 0, np.int16)
    slots = nodes, width
    return Trees(
        actions=every if listed else zeros(np.int16, *slots, len(sizes)),
        logits=zeros(np.float32, *slots),
        priors=zeros(np.float32, *slots),
        visits=zeros(np.int32, *slots),
        totals=zeros(np.float32, *slots),
        children=zeros(np.int16, *slots),
        siblings=zeros(np.int16, nodes),
        sights=zeros(np.uint64, nodes),
        values=zeros(np.float32, nodes),
        movers=zeros(np.int8, nodes),
        sizes=np.full(lanes, OTHER_ROOT + 1),
        keys=keys,
        gumbels=zeros(np.float32, width),
        spreads=zeros(np.float32),
        path=zeros(np.int16, depth, 2),
        rewards=zeros(np.float32, depth),
        depths=zeros(np.int64),
        lasts=zeros(np.int16, 2, 2),
        leaves=zeros(np.int64),
        futures=zeros(np.uint64),
        value_scale=value_scale,
    )


@functools.cache
def halving(simulations: int) -> Wholes:
    """By the number of actions considered and the simulation: the visits of those that are due."""
    rows = []
    for considered in range(CONSIDERED + 1):
        rounds = max(math.ceil(math.log2(max(considered, 1))), 1)
        left, visits, row = max(considered, 1), 0, list[int]()
        while len(row) < simulations:
            for _ in range(max(simulations // (rounds * left), 1)):
                row, visits = row + [visits] * left, visits + 1
            left = max(left // 2, min(left, 2))
        rows.append(row[:simulations])
    return np.array(rows)


@cached_njit
def open_leaves(
    trees: Trees, lanes: Wholes, scores: Floats, masks: Any, values: Floats, edges: Wholes
) -> None:
    """Give the lanes' leaves what the network has made of them."""
    weights = np.empty(scores.shape[1])
    for row, lane in enumerate(lanes):
        node = trees.leaves[lane]
        logits, priors = trees.logits[lane, node], trees.priors[lane, node]
        if trees.actions.shape[1] == 1:
            _list_actions(trees.actions[0, 0], scores[row], masks[row], edges, logits)
        else:
            _weigh_choices(scores[row], masks[row], edges, weights)
            key = noise(trees.keys[lane], _SAMPLE, node)
            _draw_actions(key, weights, edges, trees.actions[lane, node], logits)
        _softmax(logits, priors)
        trees.values[lane, node] = values[row]


@compiled
def _list_actions(actions: Any, scores: Floats, masks: Any, edges: Wholes, logits: Floats) -> None:
    for slot in range(len(logits)):
        for part in range(len(edges) - 1):
            choice = edges[part] + actions[slot, part]
            logits[slot] += scores[choice] if masks[choice] else -np.inf


@compiled
def _weigh_choices(scores: Floats, masks: Any, edges: Wholes, weights: Any) -> None:
    for choice in range(len(scores)):
        weights[choice] = scores[choice] if masks[choice] else -np.inf
    for part in range(len(edges) - 1):
        own = weights[edges[part] : edges[part + 1]]
        _softmax(own, own)


@compiled
def _draw_actions(key: Any, weights: Any, edges: Wholes, actions: Any, logits: Floats) -> None:
    """The first is the likeliest. An action's logit is the log of how often it came."""
    for slot in range(len(logits)):
        for part in range(len(edges) - 1):
            own, left = weights[edges[part] : edges[part + 1]], fraction(noise(key, slot, part))
            for choice in range(len(own)):
                likelier = choice == 0 or own[choice] > own[actions[slot, part]]
                if (left >= 0 and own[choice] > 0) if slot else likelier:
                    actions[slot, part] = choice
                left -= own[choice]
        first = 0
        while not _are_equal(actions[first], actions[slot]):
            first += 1
        logits[first] += 1
    for slot in range(len(logits)):
        logits[slot] = math.log(logits[slot]) if logits[slot] else -np.inf


@compiled
def _are_equal(one: Any, other: Any) -> bool:
    differences = 0
    for i in range(len(one)):
        differences += one[i] != other[i]
    return differences == 0


@compiled
def _softmax(logits: Any, out: Any) -> None:
    top, total = max(logits), 0.0
    for i in range(len(logits)):
        out[i] = math.exp(logits[i] - top)
        total += out[i]
    for i in range(len(logits)):
        out[i] /= total


@cached_njit
def add_gumbels(trees: Trees) -> None:
    """With them, the best of the root's logits is a draw from its policy."""
    for lane, key in enumerate(trees.keys):
        for slot in range(trees.gumbels.shape[1]):
            uniform = max(fraction(noise(key, _GUMBEL, slot)), 1e-20)
            trees.gumbels[lane, slot] = -math.log(-math.log(uniform))


@compiled
def _complete(trees: Trees, lane: int, node: int, q: Floats) -> None:
    """Each slot's mean return. One with no visit gets a mixture of the others' and the value."""
    priors, visits = trees.priors[lane, node], trees.visits[lane, node]
    total, weight, weighted = 0, 1e-30, 0.0
    for slot in range(len(q)):
        if visits[slot]:
            q[slot], prior = trees.totals[lane, node, slot] / visits[slot], priors[slot] + 1e-20
            total += visits[slot]
            weight, weighted = weight + prior, weighted + prior * q[slot]
    mixed = (trees.values[lane, node] + total * weighted / weight) / (1 + total)
    for slot in range(len(q)):
        q[slot] = q[slot] if visits[slot] else mixed


@compiled
def _improve(trees: Trees, lane: int, node: int, out: Floats) -> None:
    """The logits of the improved policy.

    Values count by their place between the least and the most. Below the root that span is at
    least the root's, or the slightest noise in a value would outweigh the logits.
    """
    _complete(trees, lane, node, out)
    logits, low, high = trees.logits[lane, node], np.inf, -np.inf
    for slot in range(len(out)):
        if logits[slot] > -np.inf:
            low, high = min(low, out[slot]), max(high, out[slot])
    weight = (VISIT_OFFSET + max(trees.visits[lane, node])) * trees.value_scale
    if node == 0:
        trees.spreads[lane] = max(high - low, 1e-6)
    scale = weight / max(high - low, trees.spreads[lane])
    for slot in range(len(out)):
        out[slot] = logits[slot] + scale * (out[slot] - low)


@compiled
def _best_of_root(trees: Trees, lane: int, visits: int, scores: Floats) -> int:
    """Among the slots with so many visits."""
    _improve(trees, lane, 0, scores)
    for slot in range(len(scores)):
        due = trees.visits[lane, 0, slot] == visits
        scores[slot] = scores[slot] + trees.gumbels[lane, slot] if due else -np.inf
    return int(scores.argmax())


@compiled
def _most_due(trees: Trees, lane: int, node: int, scores: Floats) -> int:
    """Below the root, the visits follow the improved policy."""
    visits = trees.visits[lane, node]
    total = visits.sum()
    if not total:
        return int(trees.logits[lane, node].argmax())
    _improve(trees, lane, node, scores)
    _softmax(scores, scores)
    for slot in range(len(scores)):
        scores[slot] -= visits[slot] / (1 + total)
    return int(scores.argmax())


@cached_njit
def begin(trees: Trees, due: Wholes) -> None:
    """Start a simulation. The n-th visits of all the root's actions meet the same future."""
    scores = np.empty(trees.logits.shape[2], np.float32)
    for lane, key in enumerate(trees.keys):
        allowed = 0
        for logit in trees.logits[lane, 0]:
            allowed += logit > -np.inf
        visits = due[min(allowed, CONSIDERED)]
        trees.path[lane, 0, 1] = _best_of_root(trees, lane, visits, scores)
        trees.depths[lane] = trees.leaves[lane] = 0
        for seat in range(2):
            trees.lasts[lane, seat, 0], trees.lasts[lane, seat, 1] = OTHER_ROOT, 0
        trees.futures[lane] = noise(key, _CHANCE, visits)


@cached_njit
def choose(trees: Trees, lanes: Wholes, actions: Wholes, seeds: NDArray[np.uint64]) -> None:
    """The next step of the simulations in these lanes."""
    scores = np.empty(trees.logits.shape[2], np.float32)
    for row, lane in enumerate(lanes):
        node, depth = trees.leaves[lane], trees.depths[lane]
        step = trees.path[lane, depth]
        if depth:
            step[0], step[1] = node, _most_due(trees, lane, node, scores)
        last = trees.lasts[lane, trees.movers[lane, node]]
        last[0], last[1] = node, step[1]
        for part in range(actions.shape[1]):
            actions[row, part] = _choice(trees, lane, node, step[1], part)
        seeds[row] = noise(trees.futures[lane], depth, 0)


@compiled
def _choice(trees: Trees, lane: int, node: int, slot: int, part: int) -> int:
    drawn = trees.actions.shape[1] > 1
    return int(trees.actions[lane * drawn, node * drawn, slot, part])


@cached_njit
def hash_rows(rows: Any, salts: NDArray[np.uint64], sights: NDArray[np.uint64]) -> None:
    """Add to each sight."""
    for row in range(len(rows)):
        total = np.uint64(0)
        for i in range(rows.shape[1]):
            total += np.uint64(rows[row, i]) * salts[i]
        sights[row] += total


@cached_njit
def arrive(
    trees: Trees, lanes: Wholes, sights: Any, rewards: Any, ended: Any, movers: Wholes
) -> NDArray[np.int8]:
    """Move on to the mover's next node that has this sight, which is made if there is none."""
    fates = np.full(len(lanes), STOPS, np.int8)
    for row, lane in enumerate(lanes):
        depth = trees.depths[lane]
        node, slot = trees.lasts[lane, movers[row]]
        trees.rewards[lane, depth] = rewards[row]
        trees.depths[lane], trees.leaves[lane] = depth + 1, -1
        if ended[row]:
            continue
        child = trees.children[lane, node, slot]
        while child and trees.sights[lane, child] != sights[row]:
            child = trees.siblings[lane, child]
        if not child:
            child, fates[row] = trees.sizes[lane], NEW
            trees.sizes[lane] += 1
            trees.siblings[lane, child] = trees.children[lane, node, slot]
            trees.children[lane, node, slot] = child
            trees.sights[lane, child], trees.movers[lane, child] = sights[row], movers[row]
        elif depth + 1 < trees.path.shape[1]:
            fates[row] = GOES_ON
        trees.leaves[lane] = child
    return fates


@cached_njit
def back_up(trees: Trees, gamma: float) -> None:
    """One player's gain is the other's loss."""
    for lane, leaf in enumerate(trees.leaves):
        worth, mover = trees.values[lane, leaf] if leaf >= 0 else 0.0, trees.movers[lane, leaf]
        for depth in range(trees.depths[lane] - 1, -1, -1):
            node, slot = trees.path[lane, depth]
            sign, mover = 1 if trees.movers[lane, node] == mover else -1, trees.movers[lane, node]
            worth = trees.rewards[lane, depth] + gamma * sign * worth
            trees.visits[lane, node, slot] += 1
            trees.totals[lane, node, slot] += worth


@cached_njit
def conclude(trees: Trees, edges: Wholes, actions: Wholes, policy: Floats, values: Floats) -> None:
    """The action that is left of the halving; the improved policy, by choice; and its value."""
    scores, q = np.empty((2, trees.logits.shape[2]), np.float32)
    for lane in range(len(actions)):
        best = _best_of_root(trees, lane, max(trees.visits[lane, 0]), scores)
        _complete(trees, lane, 0, q)
        _improve(trees, lane, 0, scores)
        _softmax(scores, scores)
        for slot in range(len(scores)):
            values[lane] += scores[slot] * q[slot]
            for part in range(len(edges) - 1):
                policy[lane, edges[part] + _choice(trees, lane, 0, slot, part)] += scores[slot]
                actions[lane, part] = _choice(trees, lane, 0, best, part)
