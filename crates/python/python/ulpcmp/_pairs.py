"""Two arrays of one shape, with all that is given for each of their elements."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import to_operand
from ._masks import select
from ._native import Job, Rules, Verdict
from ._objections import Objections, narrower_types
from ._operand import Operand, Scaling, broadcasts, is_dask
from ._quantized import Quantized
from ._remote import Remote

MOST_AXES = 8

Histogram = tuple[dict[range, int], int]


class Operands(NamedTuple):
    expected: Operand
    actual: Operand
    baseline: Operand | None
    mask: Operand | None
    bounds: Operand | None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.expected.shape

    def operands(self) -> Iterator[Operand]:
        """With the scales and the zero points."""
        for operand in self:
            if operand is not None:
                yield operand
                yield from (factors for factors in operand.scaling or () if isinstance(factors, Operand))

    def has_dask(self) -> bool:
        return any(is_dask(operand.values) for operand in self.operands())

    def has_remote(self) -> bool:
        return any(operand is not None and isinstance(operand.values, Remote) for operand in self)

    def units(self, options: dict[str, Any]) -> list[int]:
        """For each axis, the step between the places where a cut splits no block of scaled values, or row of logits."""
        blocks = [side.scaling.block for side in self if side is not None and side.scaling is not None]
        axes = enumerate(self.shape)
        units = [math.lcm(*(block[axis] for block in blocks if block[axis] < extent)) for axis, extent in axes]
        return units if options.get("max_kl") is None else [*units[:-1], *(max(n, 1) for n in self.shape[-1:])]

    def map(self, change: Callable[[Operand], Operand]) -> "Operands":
        return Operands._make(operand and change(operand) for operand in self)

    def map_blocks(self, change: Callable[[Operand, Sequence[int]], Operand]) -> "Operands":
        """`change` is also given the scales and zero points, and how many pairs an entry covers along each axis."""

        def of_side(side: Operand) -> Operand:
            if (scaling := side.scaling) is not None:
                fields = (change(field, scaling.block) if isinstance(field, Operand) else field for field in scaling)
                side = side._replace(scaling=Scaling._make(fields))
            return change(side, (1,) * np.ndim(side.values))

        return self.map(of_side)

    def default_of(self) -> list[str]:
        """The types that choose the default tolerance. A bound for each element is a bound, which none may loosen."""
        return [] if self.bounds else [self.expected.nominal_type, self.actual.nominal_type]

    def narrower_types(self, rules: Rules) -> tuple[str, str] | None:
        is_allowed = rules.allows_narrower or self.bounds is not None or self.baseline is not None
        return None if is_allowed else narrower_types(self.expected, self.actual)

    def are_integers(self) -> bool:
        return self.expected.is_integer and self.actual.is_integer


def pair(
    actual: Any, expected: Any, mask: Any = None, bounds: Any = None, baseline: Any = None, *, are_rows: bool = False
) -> Operands | Verdict:
    """A verdict, if the shapes differ. A number that is a row of an array is no scalar, and is not broadcast."""
    left, right = _side(expected), _side(actual)
    if left.dtype != right.dtype:
        left, right = _promoted(left, right), _promoted(right, left)
    shape = right.shape
    if left.shape != shape:
        if right.shape == ():
            advice = "only the expected side, which comes second, may be a scalar for a whole array"
            return Verdict.failed(f"the shapes differ: expected {list(left.shape)}, actual []; {advice}")
        if are_rows or left.shape != () or left.scaling or 0 in shape:
            return Verdict.shapes_differ(left.shape, right.shape)
        left = left.broadcast_to(shape)
    return Operands(
        left,
        right,
        None if baseline is None else _baseline(baseline, left),
        None if mask is None else _spread(_mask(mask), shape, "mask"),
        None if bounds is None else _spread(_bounds(bounds), shape, "bounds"),
    )


def _side(value: Any) -> Operand:
    return value._to_operand(to_operand) if issubclass(type(value), Quantized) else to_operand(value)


def _promoted(side: Operand, other: Operand) -> Operand:
    """As in numpy and PyTorch, bools are numbers beside numbers, and real ones are complex beside complex ones."""
    if side.scaling:
        return side
    if side.dtype == "bool" and other.dtype != "bool":
        side = side._replace(values=side.values.astype(np.uint8), dtype="u8")
    if other.dtype[0] != "c" or side.dtype[0] == "c":
        return side
    if side.is_exotic and side.dtype != "bf16":
        return side

    def as_complex(values: Any) -> Any:
        if side.dtype == "bf16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        elif side.dtype in ("i64", "u64") and ((values > 2**53) | (values < -(2**53))).any():
            raise ValueError("integers beyond 2**53 cannot be compared with complex values")
        return values.astype(np.result_type(values.dtype, np.complex64))

    if isinstance(side.values, Remote):
        values = side.values.map(as_complex)
        promoted = Operand(values, f"c{8 * values.dtype.itemsize}")
    else:
        promoted = to_operand(as_complex(side.values))
    return promoted._replace(default_of=side.dtype, has_type=side.has_type)


def _baseline(value: Any, expected: Operand) -> Operand:
    baseline = _promoted(_side(value).unmasked("baseline"), expected)
    if baseline.shape != expected.shape:
        raise ValueError(f"baseline has the shape {baseline.shape}, and the arrays {expected.shape}")
    return baseline


def _mask(value: Any) -> Operand:
    mask = to_operand(value).unmasked("mask")
    if mask.dtype != "bool":
        raise TypeError(f"mask must hold bools, not {mask.dtype}")
    return mask


def _bounds(value: Any) -> Operand:
    bounds = to_operand(value).unmasked("bounds")
    if bounds.dtype[0] not in "fiu" or bounds.is_exotic or bounds.scaling:
        raise TypeError(f"bounds must be float16, float32, float64 or integers, not {bounds.dtype}")
    return bounds if bounds.dtype in ("f32", "f64") else Operand(bounds.values.astype(np.float64), "f64")


def _spread(operand: Operand, shape: tuple[int, ...], what: str) -> Operand:
    """Axes are not added, since a mask of rows would then fit the columns of a square array too."""
    own = operand.shape
    if own and not broadcasts(own, shape):
        raise ValueError(f"{what} has the shape {own}, and needs {shape}, or 1 for an axis along which it repeats")
    return operand.broadcast_to(shape)


def require_axis(shape: tuple[int, ...], options: dict[str, Any]) -> None:
    if options.get("max_kl") is not None and len(shape) > MOST_AXES:
        raise ValueError(f"max_kl needs at most {MOST_AXES} axes")
    if (axis := options.get("each_slice")) is not None:
        if len(shape) > MOST_AXES:
            raise ValueError(f"each_slice={axis} needs at most {MOST_AXES} axes")
        if not -len(shape) <= axis < len(shape):
            raise ValueError(f"there is no axis {axis} in the shape {shape}; give each_slice one of its axes")


def join_histograms(parts: list[Histogram]) -> Histogram:
    buckets = Counter[range]()
    for counts, _ in parts:
        buckets.update(counts)
    return dict(buckets), sum(non_finite for _, non_finite in parts)


class InMemory:
    """The calls on pairs that are all here. `Chunked` has the same for Dask arrays, and `Pieces` for a device's."""

    def __init__(self, pairs: Operands, options: dict[str, Any]) -> None:
        rules = Rules(options)
        self.shape = pairs.shape
        self.is_flattened = len(self.shape) > MOST_AXES
        require_axis(self.shape, options)
        selected, self._hidden = select(pairs.mask and pairs.mask.values, pairs.expected.values, pairs.actual.values)
        self.objections = Objections(
            pairs.narrower_types(rules),
            0 if self._hidden is None else int.from_bytes(self._hidden.data).bit_count(),
        )
        pairs = pairs._replace(mask=None)
        if self.is_flattened and not any(operand.scaling for operand in pairs.operands()):
            pairs = pairs.map(Operand.unpacked).map(lambda operand: operand._replace(values=np.ravel(operand.values)))
        sides = [side for side in pairs[:3] if side is not None]
        mask_bits = None if selected is None else Operand(selected, "u8")
        self.job = Job(sides, mask_bits, pairs.bounds, rules, pairs.default_of())

    def passes(self) -> bool:
        return self.job.passes() and not self.objections.reasons()

    def verdict(self) -> Verdict:
        return self.job.verdict().with_objections(self.objections.reasons())

    def still_gives(self, verdict: Verdict) -> bool:
        return self.job.still_gives(verdict)

    def part_to_examine(self, verdict: Verdict) -> tuple["InMemory", tuple[int, ...]]:
        """With its origin."""
        return self, (0,) * len(self.shape)

    def failure_mask(self) -> NDArray[np.bool_]:
        count = math.prod(self.shape)
        bits = np.zeros((count + 7) // 8, np.uint8)
        self.job.write_failure_bits(bits)
        if self._hidden is not None:
            bits |= self._hidden
        return np.unpackbits(bits, count=count, bitorder="little").view(np.bool_).reshape(self.shape)

    def step_distances(self) -> NDArray[np.uint64]:
        steps = np.zeros(math.prod(self.shape), np.uint64)
        self.job.write_step_distances(steps)
        return steps.reshape(self.shape)

    def histogram(self) -> Histogram:
        buckets, non_finite = self.job.histogram()
        return {range(least, greatest + 1): count for least, greatest, count in buckets}, non_finite
