"""A snapshot's checksum, at every length that a record can have."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from igroteka.engine import snapshots


@settings(max_examples=300)
@given(words=st.integers(6, 26), data=st.data())
def test_any_flipped_bit_or_swapped_word_is_seen(words, data):
    game, packed = np.arange(words)[None], np.full((1, words + 2), 99)
    snapshots._pack(game, np.zeros(1, np.intp), 7, packed)
    assert not snapshots._find_flaw(packed, 7)
    first, second = data.draw(st.permutations(range(2, words + 2)))[:2]
    flipped, swapped = packed.copy(), packed.copy()
    flipped[0, first] ^= np.int64(1) << data.draw(st.integers(0, 63))
    swapped[0, [first, second]] = packed[0, [second, first]]
    assert snapshots._find_flaw(flipped, 7)
    assert snapshots._find_flaw(swapped, 7)
