"""The cheapest routes on charts: by each first step, to the nearest cell of each kind.

Entering a cell costs its kind's toll. The eight first steps are searched at once, side by side.
"""

import numpy as np
from numpy.typing import NDArray

from igroteka.engine.compiling import cached_njit
from igroteka.engine.simd import lesser, load, store
from igroteka.kit import compiled, wide
from igroteka.monster_land.charting.chart import CELLS, KINDS
from igroteka.monster_land.names import SIDE, STEPS

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

WAYS = len(STEPS)
NO_ROUTE = np.float32(1e5)
SWEEPS = 2  # down the chart and up again; a route that turns more often than that is missed
FAINT = 0.01  # of a lane's largest gradient. Routes with less are not traced back
_KINDS = len(KINDS)
_PAD = SIDE + 1  # cells before the first and after the last, so that each has all its neighbours
_NEIGHBOURS = STEPS[:, 0] * SIDE + STEPS[:, 1]


class Routes:
    """Of a chart and a row of tolls for each lane.

    `costs[lane, kind]` is the cheapest route's, and `chances[lane, kind, way]` the softmax of minus
    the cost by each first step. `next_to[lane, way]` is the kind of cell that this step enters.
    """

    def __init__(self, charts: Bytes, tolls: Floats) -> None:
        self._charts, self._tolls = np.ascontiguousarray(charts), np.ascontiguousarray(tolls)
        self.costs = np.empty(tolls.shape, np.float32)
        self.chances = np.empty((*tolls.shape, WAYS), np.float32)
        here = charts[:, CELLS, None].astype(np.intp) * SIDE + charts[:, CELLS + 1, None]
        self.next_to = np.take_along_axis(charts, (here + _NEIGHBOURS).clip(0, CELLS - 1), axis=1)
        _search(self._charts, self._tolls, self.costs, self.chances)

    def toll_gradient(self, chance_gradient: Floats) -> Floats:
        gradient = np.zeros_like(self._tolls)
        _trace(self._charts, self._tolls, self.chances, chance_gradient, gradient)
        return gradient


@cached_njit
def _search(charts: Bytes, tolls: Floats, costs: Floats, chances: Floats) -> None:
    field, best = (
        np.empty((CELLS + 2 * _PAD) * WAYS, np.float32),
        np.empty(_KINDS * WAYS, np.float32),
    )
    for lane in range(len(charts)):
        _spread(charts[lane], tolls[lane], field, best)
        for kind in range(_KINDS):
            least, total = NO_ROUTE, np.float32(0)
            for way in range(WAYS):
                least = min(least, best[kind * WAYS + way])
            for way in range(WAYS):
                extra = best[kind * WAYS + way] - least
                chances[lane, kind, way] = np.exp(-extra) if 0 < extra < 30 else extra == 0
                total += chances[lane, kind, way]
            for way in range(WAYS):
                chances[lane, kind, way] /= total
            costs[lane, kind] = least


@compiled
def _spread(chart: Bytes, tolls: Floats, field: Floats, best: Floats) -> None:
    """`field` gets the costs to each cell, and `best` those to each kind."""
    field[:], best[:] = NO_ROUTE, NO_ROUTE
    here = wide(chart[CELLS]) * SIDE + chart[CELLS + 1]
    for way in range(WAYS):
        cell = here + _NEIGHBOURS[way]
        if 0 <= cell < CELLS:
            field[(_PAD + cell) * WAYS + way] = tolls[chart[cell]]
    for sweep in range(2 * SWEEPS):
        onward = 1 - 2 * (sweep & 1)
        cell, aside, back = (sweep & 1) * (CELLS - 1), onward * WAYS, onward * SIDE * WAYS
        costs = load(field, (_PAD + cell) * WAYS - aside, WAYS)
        for _ in range(CELLS):
            at, toll = (_PAD + cell) * WAYS, tolls[chart[cell]]
            behind = lesser(load(field, at - back - aside, WAYS), load(field, at - back, WAYS))
            behind = lesser(behind, load(field, at - back + aside, WAYS))
            costs = lesser(costs + toll, lesser(behind + toll, load(field, at, WAYS)))
            store(field, at, costs)
            cell += onward
    for cell in range(CELLS):
        at = wide(chart[cell]) * WAYS
        store(best, at, lesser(load(best, at, WAYS), load(field, (_PAD + cell) * WAYS, WAYS)))


@cached_njit
def _trace(charts: Bytes, tolls: Floats, chances: Floats, given: Floats, gradient: Floats) -> None:
    """A route's cost is the sum of its tolls, so each of those gets the cost's gradient."""
    field, best = (
        np.empty((CELLS + 2 * _PAD) * WAYS, np.float32),
        np.empty(_KINDS * WAYS, np.float32),
    )
    pulls = np.empty((_KINDS, WAYS), np.float32)
    for lane in range(len(charts)):
        chart, largest = charts[lane], np.float32(0)
        _spread(chart, tolls[lane], field, best)
        for kind in range(_KINDS):
            mean = np.float32(0)
            for way in range(WAYS):
                mean += chances[lane, kind, way] * given[lane, kind, way]
            for way in range(WAYS):
                pulls[kind, way] = chances[lane, kind, way] * (mean - given[lane, kind, way])
                largest = max(largest, abs(pulls[kind, way]))
        strong = 0
        for kind in range(_KINDS):
            for way in range(WAYS):
                strong |= wide(abs(pulls[kind, way]) > FAINT * largest) << kind
        for cell in range(CELLS):
            kind = wide(chart[cell])
            if (strong >> kind) & 1:
                for way in range(WAYS):
                    cost = field[(_PAD + cell) * WAYS + way]
                    if cost == best[kind * WAYS + way] < NO_ROUTE and pulls[kind, way]:
                        _follow(chart, field, cell, way, pulls[kind, way], gradient[lane])
                        pulls[kind, way] = 0


@compiled
def _follow(chart: Bytes, field: Floats, cell: int, way: int, pull: float, out: Floats) -> None:
    """Downhill, from a route's end to its first step."""
    previous = -1
    while cell != previous:
        out[chart[cell]] += pull
        previous, least = cell, field[(_PAD + cell) * WAYS + way]
        for step in _NEIGHBOURS:
            cost = field[(_PAD + previous + step) * WAYS + way]
            if cost < least:
                cell, least = previous + step, cost
