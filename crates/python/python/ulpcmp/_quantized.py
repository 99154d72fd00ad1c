"""Codes with scales."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ._native import unswizzle
from ._operand import Operand, Scaling, broadcasts


@dataclass(frozen=True, eq=False)
class Quantized:
    """Stands for the array (codes - zero_point) * scale * tensor_scale, exactly, on either side.

    The codes are integers of up to 32 bits, or 8- or 4-bit floats. Scales of float64 are rounded to float32.

    Without `block`, the scale and the zero point broadcast against the codes as in numpy. With it, they have an
    entry for each block: `block=32` is runs along the last axis, and `block=(128, 128)` has an extent for each axis.
    `swizzled=True` says that those scales lie in tiles of 128×4, as cuBLAS and torchao keep them for MX and NVFP4.

        Quantized(weights, scales[:, None])    # a scale for each row
    """

    codes: Any
    scale: Any
    zero_point: Any = None
    block: int | Sequence[int] | None = None
    _: KW_ONLY
    tensor_scale: float | None = None
    swizzled: bool = False

    def _to_operand(self, read: Callable[[Any], Operand]) -> Operand:
        codes, scales = read(self.codes), _scales(read(self.scale).on_host())
        has_zero_point = not (self.zero_point is None or (type(self.zero_point) is int and self.zero_point == 0))
        zero_points = _zero_points(read(self.zero_point).on_host(), codes) if has_zero_point else 0
        shapes = [factors.shape for factors in (scales, zero_points) if isinstance(factors, Operand)]
        if codes.scaling is not None:
            raise TypeError("the codes have scales of their own: give the tensor itself, or its int_repr()")
        if self.swizzled and self.block is None:
            raise ValueError("swizzled scales need their block: 32 for MX, and 16 for NVFP4")
        block = self._block(codes.shape, np.broadcast_shapes(*shapes) if self.block is None else ())
        counts = tuple(-(-extent // size) for extent, size in zip(codes.shape, block, strict=True))
        if self.swizzled:
            tiles = np.asarray(scales.values)
            rows = np.frombuffer(unswizzle(tiles.tobytes(), tiles.size, counts), tiles.dtype)
            scales = scales._replace(values=rows.reshape(counts))

        def one_each(factors: Operand, what: str) -> Operand:
            is_list = self.block is not None and factors.shape == (math.prod(counts),)
            if is_list:
                factors = factors.unpacked()
                return factors._replace(values=factors.values.reshape(counts))
            if self.block is not None and factors.shape not in ((), counts):
                raise ValueError(f"{what} has the shape {factors.shape}, but one for each block makes {counts}")
            return factors.broadcast_to(counts)

        is_single = math.prod(counts) == 1 and scales.dtype == "f32" and scales.values.size == 1
        scaling = Scaling(
            scales.values.item() if is_single else one_each(scales, "scale"),
            block,
            one_each(zero_points, "zero_point") if isinstance(zero_points, Operand) else zero_points,
            None if self.tensor_scale is None else float(_narrowed(np.float64(float(self.tensor_scale)))),
        )
        # As for the quantised tensors of PyTorch.
        return codes._replace(scaling=scaling, default_of="f32", has_type=True)

    def _block(self, codes: tuple[int, ...], factors: tuple[int, ...]) -> tuple[int, ...]:
        if self.block is None:
            padded = (1,) * (len(codes) - len(factors)) + factors
            if not broadcasts(padded, codes):
                raise ValueError(
                    f"scales of shape {factors} do not broadcast to codes of shape {codes}: "
                    "put them on the axis of their channels, or give a block"
                )
            return tuple(max(full, 1) if own == 1 else 1 for own, full in zip(padded, codes, strict=True))
        sizes: Any = self.block if np.iterable(self.block) else [1] * (len(codes) - 1) + [self.block]
        block = tuple(map(operator.index, sizes))
        if len(block) != len(codes) or any(size < 1 for size in block):
            raise ValueError(f"block={self.block} must have a positive extent for each axis of the shape {codes}")
        return block


def _scales(given: Operand) -> Operand:
    scales = given.unmasked("scale")
    # Bytes are more likely to be the bits of e8m0 than to be factors.
    if scales.dtype in ("f64", "i64", "i32") and scales.scaling is None:
        return Operand(_narrowed(scales.values), "f32")
    return scales


def _narrowed(scales: Any) -> Any:
    """A scale that became zero or infinite would make all its codes alike."""
    limits, sizes = np.finfo(np.float32), abs(scales.astype(np.float64))
    with np.errstate(over="ignore", under="ignore"):
        near = scales.astype(np.float32)
    if (((sizes < limits.smallest_normal) | (sizes > limits.max)) & (near != scales)).any():
        raise ValueError("a scale is beyond the normal range of float32")
    return near


def _zero_points(given: Operand, codes: Operand) -> int | Operand:
    given = given.unmasked("zero_point")
    if given.dtype == codes.dtype:
        return given
    if given.dtype[0] not in "iu" or given.is_exotic or codes.dtype[0] not in "iu":
        raise TypeError(f"zero points of {given.dtype} do not suit codes of {codes.dtype}: both must be integers")
    bits, is_signed = int(codes.dtype[1:]), codes.dtype[0] == "i"
    least = -(1 << bits - 1) if is_signed else 0
    if given.values.size and not least <= int(given.values.min()) <= int(given.values.max()) < least + (1 << bits):
        raise ValueError(f"a zero point is not a value of {codes.dtype}")
    if given.shape == () and bits <= 32:
        return int(given.values)
    return Operand(given.values.astype(codes.values.dtype), codes.dtype)
