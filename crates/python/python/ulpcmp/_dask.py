"""Dask arrays, compared chunk by chunk on whichever scheduler is in force."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import dask.array as da
import numpy as np
from dask.delayed import delayed

from ._native import Rules, Stream, Verdict
from ._objections import Objections
from ._operand import Operand, from_numpy, is_dask
from ._pairs import Histogram, InMemory, Operands, join_histograms

_T = TypeVar("_T")
_Stream = tuple[list[bytes], Objections]

# So many parts meet in one task.
_FAN_IN = 32


class Chunked:
    """The calls of `InMemory`."""

    def __init__(self, pairs: Operands, options: dict[str, Any]) -> None:
        self.shape = pairs.shape
        self._rules = Rules(options)
        self._options = options
        self._edges = _edges(pairs, options)
        self._arrays: list[Any] = []
        self._template = pairs.map(Operand.on_host).map_blocks(self._set_aside)

    def _set_aside(self, operand: Operand, block: Sequence[int]) -> Operand:
        """Cuts its array as the tiles need it, and leaves that array's number in its place."""
        chunks = tuple(
            (1,) if extent == 1 else tuple(-(-(end - start) // size) for start, end in pairwise(edges))
            for edges, size, extent in zip(self._edges, block, operand.shape, strict=True)
        )
        self._arrays.append(_in_chunks(operand.unpacked().values, chunks))
        return operand._replace(values=len(self._arrays) - 1, is_packed=False)

    def _each_tile(self, work: Callable[[InMemory, tuple[int, ...]], Any], dtype: type) -> Any:
        tile = partial(_tile, self._template, self._options, self._edges)

        def task(*chunks: Any, block_id: Sequence[int] = ()) -> Any:
            return work(*tile(chunks, block_id))

        chunks = tuple(tuple(np.diff(edges).tolist()) if dtype is not object else 1 for edges in self._edges)
        meta: Any = np.empty((0,) * len(self.shape), dtype)
        return da.map_blocks(task, *self._arrays, chunks=chunks, meta=meta)

    def _reduce(self, work: Callable[[InMemory, tuple[int, ...]], _T], merge: Callable[[list[_T]], _T]) -> _T:
        """The order of merging is fixed, so the last bits of the norms do not depend on the schedule."""
        parts = list(self._each_tile(partial(_boxed, work), object).to_delayed().flat)
        while len(parts) > 1:
            groups = range(0, len(parts), _FAN_IN)
            parts = [delayed(_merged)(merge, *parts[start : start + _FAN_IN]) for start in groups]
        whole: _T = parts[0].compute().item()
        return whole

    def passes(self) -> bool:
        return self.verdict().passed

    def verdict(self) -> Verdict:
        stream, objections = self._reduce(partial(_stream_of, self.shape), partial(_join_streams, self._options))
        return Stream.decode(self._rules, stream).verdict().with_objections(objections.reasons())

    def still_gives(self, verdict: Verdict) -> bool:
        """A second look would take as long as the first."""
        return True

    def part_to_examine(self, verdict: Verdict) -> tuple[InMemory, tuple[int, ...]]:
        place = verdict.worst_place() or [0] * len(self.shape)
        tile = [int(np.searchsorted(edges, at, "right")) - 1 for edges, at in zip(self._edges, place, strict=True)]
        blocks = [array.blocks[tuple(np.minimum(tile, np.subtract(array.numblocks, 1)))] for array in self._arrays]
        return _tile(self._template, self._options, self._edges, da.compute(*blocks), tile)

    def failure_mask(self) -> Any:
        return self._each_tile(lambda tile, _: tile.failure_mask(), np.bool_)

    def step_distances(self) -> Any:
        return self._each_tile(lambda tile, _: tile.step_distances(), np.uint64)

    def histogram(self) -> Histogram:
        return self._reduce(lambda tile, _: tile.histogram(), join_histograms)


def _in_chunks(values: Any, chunks: tuple[tuple[int, ...], ...]) -> Any:
    if is_dask(values):
        # The other method keeps state on the workers, and starts over if one is lost.
        return values.rechunk(chunks, method="tasks")
    # Dask copies an array, which would fill out one that is broadcast.
    repeats = [stride == 0 and not np.ma.isMaskedArray(values) for stride in values.strides]
    stored = values[tuple(slice(1 if is_repeated else None) for is_repeated in repeats)]
    own = tuple((1,) if is_repeated else sizes for is_repeated, sizes in zip(repeats, chunks, strict=True))
    return da.broadcast_to(da.from_array(stored, own, name=False, asarray=False), values.shape, chunks)


def _edges(pairs: Operands, options: dict[str, Any]) -> list[list[int]]:
    """Where the tiles start and end on each axis: as the first Dask array's chunks do, but never inside a block."""
    chunked = [operand.values for operand in pairs if operand is not None and is_dask(operand.values)]
    chunks = chunked[0].chunks if chunked else da.empty(pairs.shape).chunks
    axes = zip(pairs.shape, pairs.units(options), chunks, strict=True)
    return [sorted({0, extent, *(end - end % unit for end in accumulate(sizes[:-1]))}) for extent, unit, sizes in axes]


def _tile(
    template: Operands, options: dict[str, Any], edges: list[list[int]], chunks: Sequence[Any], block_id: Sequence[int]
) -> tuple[InMemory, tuple[int, ...]]:
    """With its origin."""

    def filled(operand: Operand, _: Sequence[int]) -> Operand:
        return operand._replace(values=from_numpy(np.asanyarray(chunks[operand.values])).values)

    origin = tuple(starts[number] for starts, number in zip(edges, block_id, strict=True))
    # Dask has a thread for each core already.
    return InMemory(template.map_blocks(filled), {**options, "threads": 1}), origin


def _boxed(work: Callable[[InMemory, tuple[int, ...]], object], tile: InMemory, origin: tuple[int, ...]) -> Any:
    """A chunk of one object."""
    box = np.empty((1,) * len(origin), object)
    box[(0,) * len(origin)] = work(tile, origin)
    return box


def _merged(merge: Callable[[list[Any]], object], *parts: Any) -> Any:
    box = parts[0].copy()
    box[(0,) * box.ndim] = merge([part.item() for part in parts])
    return box


def _stream_of(shape: tuple[int, ...], tile: InMemory, origin: tuple[int, ...]) -> _Stream:
    stream = Stream(tile.job, shape)
    stream.update(tile.job, origin)
    return stream.encode(), tile.objections


def _join_streams(options: dict[str, Any], parts: list[_Stream]) -> _Stream:
    rules = Rules(options)
    whole = Stream.decode(rules, parts[0][0])
    for frames, _ in parts[1:]:
        whole.merge(rules, frames)
    return whole.encode(), reduce(Objections.merged, (objections for _, objections in parts))
