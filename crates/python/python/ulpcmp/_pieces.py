"""Arrays on a device, compared on the host piece by piece."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Stream, Verdict, have_same_report
from ._objections import Objections
from ._pairs import MOST_AXES, Histogram, InMemory, Operands, join_histograms, require_axis

# Of all the arrays of a piece. Two are alive at a time, each perhaps with a copy, and pinned memory is rounded up.
_MOST_BYTES = 32 << 20


class Pieces:
    """The calls of `InMemory`. With `has_whole_rows`, only the first axis is cut."""

    def __init__(self, pairs: Operands, options: dict[str, Any], *, has_whole_rows: bool = False) -> None:
        require_axis(pairs.shape, options)
        self.shape = pairs.shape
        self._pairs = pairs
        self._options = options
        self._has_whole_rows = has_whole_rows

    @cached_property
    def extents(self) -> tuple[int, ...]:
        """Of a piece. The last axes are cut last, and no block of scaled values is cut."""
        units = self._pairs.units(self._options)
        width = sum(operand.values.dtype.itemsize for operand in self._pairs if operand is not None)
        room, extents = _MOST_BYTES // width // math.prod(units), list(self.shape)
        for axis in reversed(range(len(self.shape))):
            if axis == 0 or not self._has_whole_rows:
                extents[axis] = min(extents[axis], max(room, 1) * units[axis])
            room //= -(-self.shape[axis] // units[axis])
        return tuple(extents)

    def origins(self) -> Iterator[tuple[int, ...]]:
        return product(*(range(0, extent, step) for extent, step in zip(self.shape, self.extents, strict=True)))

    def _box(self, origin: Sequence[int]) -> tuple[slice, ...]:
        axes = zip(origin, self.extents, self.shape, strict=True)
        return tuple(slice(start, min(start + step, extent)) for start, step, extent in axes)

    def piece(self, origin: Sequence[int]) -> InMemory:
        box = self._box(origin)
        return InMemory(self._pairs.map_blocks(lambda operand, block: operand.part(box, block)), self._options)

    def _place(self, origin: tuple[int, ...]) -> tuple[int, ...]:
        """Beyond the most axes, places are flat indices."""
        return origin if len(origin) <= MOST_AXES else (int(np.ravel_multi_index(origin, self.shape)),)

    def _compare(self) -> Verdict:
        stream, objections = None, Objections()
        shape = self.shape if len(self.shape) <= MOST_AXES else (math.prod(self.shape),)
        for origin in self.origins():
            piece = self.piece(origin)
            stream = stream or Stream(piece.job, shape)
            stream.update(piece.job, self._place(origin))
            objections = objections.merged(piece.objections)
        assert stream is not None
        return stream.verdict().with_objections(objections.reasons())

    @cached_property
    def _verdict(self) -> Verdict:
        return self._compare()

    def passes(self) -> bool:
        return self._verdict.passed

    def verdict(self) -> Verdict:
        return self._verdict

    def still_gives(self, verdict: Verdict) -> bool:
        return have_same_report(self._compare(), verdict)

    def part_to_examine(self, verdict: Verdict) -> tuple[InMemory, tuple[int, ...]]:
        place: Any = verdict.worst_place() or [0]
        if len(place) != len(self.shape):
            place = np.unravel_index(place[0], self.shape)
        origin = tuple(int(at - at % step) for at, step in zip(place, self.extents, strict=True))
        return self.piece(origin), self._place(origin)

    def failure_mask(self) -> NDArray[np.bool_]:
        mask = np.empty(self.shape, np.bool_)
        for origin in self.origins():
            mask[self._box(origin)] = self.piece(origin).failure_mask()
        return mask

    def step_distances(self) -> NDArray[np.uint64]:
        steps = np.empty(self.shape, np.uint64)
        for origin in self.origins():
            steps[self._box(origin)] = self.piece(origin).step_distances()
        return steps

    def histogram(self) -> Histogram:
        return join_histograms([self.piece(origin).histogram() for origin in self.origins()])
