"""From a mask and masked arrays to a bit for each pair."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint8]

_BLOCK = 1 << 15


def select(mask: Any, expected: Any, actual: Any) -> tuple[Bits | None, Bits | None]:
    """The pairs to compare, or None for all; and those that would be among them if the actual array had no mask."""
    selected = None if mask is None else _packed(mask)
    hidden = None
    if (masked := np.ma.getmask(expected)) is not np.ma.nomask:
        selected = _without(selected, _packed(masked))
    if (masked := np.ma.getmask(actual)) is not np.ma.nomask:
        hidden = _packed(masked)
        if selected is not None:
            hidden &= selected
        selected = _without(selected, hidden)
    return selected, hidden


def _without(selected: Bits | None, left_out: Bits) -> Bits:
    rest = ~left_out
    if selected is not None:
        rest &= selected
    return rest


def _packed(mask: Any) -> Bits:
    """Goes block by block, since `packbits` would first copy a broadcast mask to a byte for each pair."""
    bits, start, spare = np.empty((mask.size + 7) // 8, np.uint8), 0, np.empty(0, np.bool_)
    for block in np.nditer(mask, ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=_BLOCK):
        # numpy may cut a block short. The last byte is then written again, with the next block.
        bools = np.concatenate([spare, block])
        bits[start : start + (bools.size + 7) // 8] = np.packbits(bools, bitorder="little")
        start, spare = start + bools.size // 8, bools[bools.size // 8 * 8 :]
    return bits
