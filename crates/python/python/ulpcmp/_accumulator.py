"""Arrays that come in pieces."""

import operator
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, Unpack

from ._arrays import to_operand
from ._entries import is_container
from ._native import Rules, Stream
from ._objections import Objections
from ._options import WholeOptions, beside
from ._pairs import InMemory, Operands, pair
from ._pieces import Pieces
from ._result import Result

_PICKLE_VERSION = 2


class Accumulator:
    """Builds one result from chunks in order or, given the whole `shape`, from tiles in any order.

    It pickles in about 2 KB, plus its slices, so parts can be filled anywhere and then merged. For `each_slice`,
    chunks are stacked along their first axis. Once a call has raised, every later one does, so that a lost chunk
    cannot pass.

        total = Accumulator(rtol=1e-3, atol=1e-5)
        for batch in batches:
            total.update(model(batch), reference(batch))
        assert total.result()
    """

    def __init__(self, shape: Sequence[int] | None = None, **options: Unpack[WholeOptions]) -> None:
        self._shape = None if shape is None else _counts(shape, "shape")
        self._options: dict[str, Any] = dict(options)
        self._rules = Rules(options)
        self._stream: Stream | None = None
        self._objections = Objections()
        self._error: str | None = None
        self._lock = threading.Lock()

    def update(
        self,
        actual: Any,
        expected: Any,
        *,
        origin: Sequence[int] | None = None,
        mask: Any = None,
        bounds: Any = None,
        baseline: Any = None,
    ) -> None:
        """Adds the next chunk, or the tile whose first pair has the coordinates `origin`."""
        with self._step():
            if (origin is None) != (self._shape is None):
                raise ValueError("a tile needs its origin, and an origin needs an Accumulator with a shape")
            if any(map(is_container, (actual, expected, mask, bounds, baseline))):
                raise TypeError("an Accumulator takes one array of each kind at a time")
            pairs = pair(actual, expected, mask, bounds, baseline)
            if not isinstance(pairs, Operands):
                raise ValueError(str(pairs))
            if pairs.has_dask():
                raise TypeError("give Dask arrays to `compare`, which takes them chunk by chunk")
            if self._stream is None:
                self._options = beside(self._options, baseline, bounds)
                self._rules = Rules(self._options)
            start = () if origin is None else _counts(origin, "origin")
            for chunk, place in self._parts(pairs, start):
                self._stream = self._stream or Stream(chunk.job, self._shape)
                self._stream.update(chunk.job, place)
                self._objections = self._objections.merged(chunk.objections)

    def _parts(self, pairs: Operands, start: tuple[int, ...]) -> Iterator[tuple[InMemory, tuple[int, ...]]]:
        """With their origins."""
        options = beside(self._options, pairs.baseline, pairs.bounds)
        if not pairs.has_remote():
            yield InMemory(pairs, options), start
            return
        if self._shape is not None and len(start) != len(pairs.shape):
            raise ValueError(f"origin={start} needs a coordinate for each axis of the shape {pairs.shape}")
        # Chunks follow each other in row-major order, and their slices are stacked along the first axis.
        needs_rows = options.get("each_slice") is not None or any(unit > 1 for unit in pairs.units(options)[:-1])
        pieces = Pieces(pairs, options, has_whole_rows=self._shape is None and needs_rows)
        for origin in pieces.origins():
            yield pieces.piece(origin), tuple(map(operator.add, start, origin))

    def merge(self, later: "Accumulator") -> None:
        """Adds the tiles of another part, or its chunks behind these."""
        with self._step():
            if not isinstance(later, Accumulator):
                raise TypeError(f"a {type(later).__name__} is not an Accumulator")
            later._require_whole()
            if self._shape != later._shape or not self._rules.same_as(later._rules):
                raise ValueError("the two parts differ in their shape or their options")
            if self._stream and later._stream:
                self._stream.merge(self._rules, later._stream.encode())
            elif later._stream:
                self._options, self._rules = dict(later._options), later._rules
                self._stream = Stream.decode(self._rules, later._stream.encode())
            self._objections = self._objections.merged(later._objections)

    def result(self) -> Result:
        """The result so far, without findings. With a shape, the tiles must have covered each place once."""
        with self._lock:
            self._require_whole()
            if self._stream is not None:
                return Result(self._stream.verdict().with_objections(self._objections.reasons()))
            if self._options.get("min_compared") != 0:
                raise ValueError("nothing has been added; if that may be so, give min_compared=0")
            # Gates have no figure here, but a shape must still be covered.
            options, nothing = {"min_compared": 0}, to_operand([])
            job = InMemory(Operands(nothing, nothing, None, None, None), options).job
            return Result(Stream(job, self._shape).verdict())

    def __bool__(self) -> NoReturn:
        raise TypeError("an Accumulator is no verdict: ask for its result()")

    def _require_whole(self) -> None:
        if self._error is not None:
            raise ValueError(f"an earlier call on this accumulator raised {self._error}")

    @contextmanager
    def _step(self) -> Iterator[None]:
        with self._lock:
            self._require_whole()
            try:
                yield
            except BaseException as error:
                self._error = repr(error)
                raise

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            self._require_whole()
            frames = self._stream and self._stream.encode()
            return type(self), (), (_PICKLE_VERSION, self._shape, self._options, frames, *self._objections)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] not in (1, _PICKLE_VERSION):
            raise ValueError(f"this accumulator is of version {state[0]}, which needs a later release of ulpcmp")
        _, self._shape, self._options, frames, *objections = state
        self._objections = Objections(*objections)
        self._rules = Rules(self._options, were_stored=True)
        self._stream = None if frames is None else Stream.decode(self._rules, frames)


# A pickle names this module, so it must be one that stays.
Accumulator.__module__ = "ulpcmp"


def _counts(values: Sequence[int], what: str) -> tuple[int, ...]:
    if not all(0 <= value < 2**63 and value == int(value) for value in values):
        raise ValueError(f"{what}={values} must have whole numbers that are not negative")
    return tuple(map(int, values))
