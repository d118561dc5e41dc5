"""Products with rows that are mostly alike, as boards and maps are, normalized or not.

They are a usual row, and the few differences of each from that.
"""

from typing import Any, NamedTuple

import numpy as np

from igroteka_agents.networks.compiled import kernel, simd

WIDE = 32  # the outputs that a kernel takes at once
MOST_DIFFERENT = 0.3  # of the numbers; with more, a plain product is as fast
LEAST_SIDE = 64


class Sparse(NamedTuple):
    usual: Any
    edges: Any  # of each row's differences
    places: Any
    differences: Any

    def times(self, weight: Any, bias: Any, floor: Any) -> Any:
        """`rows @ weight.T + bias`, but no less than `floor`."""
        outputs = np.empty((len(self.edges) - 1, len(bias)), np.float32)
        _gather(*self[1:], weight.T.ravel(), weight @ self.usual + bias, floor, outputs.ravel())
        return outputs

    def weighted_by(self, slopes: Any, sums: Any) -> Any:
        """`slopes.T @ rows`, given the `sums` of the slopes' columns."""
        result = np.multiply.outer(self.usual, sums)
        _scatter(*self[1:], slopes.ravel(), result.ravel())
        return result.T


def sparse(rows: Any, outputs: int) -> Sparse | None:
    """If that pays, in a product with so many outputs."""
    if outputs % WIDE or min(rows.shape) < LEAST_SIDE:
        return None
    room = int(MOST_DIFFERENT * (len(rows) + 8) * rows.shape[1]) + rows.shape[1] + 8
    found = Sparse(
        np.empty(rows.shape[1], np.float32),
        np.zeros(len(rows) + 1, np.uint32),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
    )
    return found if _compare(np.ascontiguousarray(rows), *found) else None


@kernel
def _compare(rows: Any, usual: Any, edges: Any, places: Any, differences: Any) -> bool:
    """Any usual row gives the right product; the median of three is a good one."""
    width, count = len(usual), 0
    for i in range(width):
        a, b, c = rows[0, i], rows[len(rows) // 2, i], rows[len(rows) - 1, i]
        usual[i] = max(min(a, b), min(max(a, b), c))
    for place in range(len(rows)):
        row, first = rows[place], count
        for i in range(0, width - 7, 8):
            same = simd.bits_of(simd.load(row, i, 8) == simd.load(usual, i, 8))
            count = simd.list_bits(places, count, ~same, i, simd.RISING)
        for i in range(width - width % 8, width):
            places[count] = i
            count += row[i] != usual[i]
        for k in range(np.uint32(first), np.uint32(count)):
            differences[k] = row[np.uint32(places[k])] - usual[np.uint32(places[k])]
        edges[place + 1] = count
        if count > MOST_DIFFERENT * (place + 8) * width:
            return False
    return True


@kernel
def _gather(
    edges: Any, places: Any, differences: Any, weight: Any, usual: Any, floor: Any, out: Any
) -> None:
    width = len(usual)
    for row in range(len(edges) - 1):
        for i in range(0, width, WIDE):
            total = simd.load(usual, i, WIDE)
            for k in range(edges[row], edges[row + 1]):
                total = total + simd.load(weight, places[k] * width + i, WIDE) * differences[k]
            simd.store(out, row * width + i, simd.where(total < floor, floor, total))


@kernel
def _scatter(edges: Any, places: Any, differences: Any, slopes: Any, out: Any) -> None:
    width = len(slopes) // (len(edges) - 1)
    for row in range(len(edges) - 1):
        for i in range(0, width, WIDE):
            slope = simd.load(slopes, row * width + i, WIDE)
            for k in range(edges[row], edges[row + 1]):
                at = places[k] * width + i
                simd.store(out, at, simd.load(out, at, WIDE) + slope * differences[k])
