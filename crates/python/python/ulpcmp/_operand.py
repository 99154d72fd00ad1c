"""An array with the name of its type, as the native module takes it."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._remote import Box, Remote, whole

# The types that ml_dtypes and torch both name so. ml_dtypes' `float8_e4m3` is another format.
EXOTIC_TYPES = {
    "bfloat16": "bf16",
    "float8_e5m2": "e5m2",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2fnuz": "e5m2fnuz",
    "float8_e4m3fnuz": "e4m3fnuz",
    "float8_e8m0fnu": "e8m0",
    "float4_e2m1fn": "e2m1",
    "int4": "i4",
    "uint4": "u4",
}

_PLAIN_CODES = ["f8", "f4", "f2", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "c8", "c16"]
_PLAIN_TYPES = {np.dtype(order + code): f"{code[0]}{8 * int(code[1:])}" for code in _PLAIN_CODES for order in "<>"}
_PLAIN_TYPES[np.dtype(bool)] = "bool"


class Scaling(NamedTuple):
    scales: "float | Operand"
    block: tuple[int, ...]
    zero_points: "int | Operand"
    tensor_scale: float | None


class Operand(NamedTuple):
    """The native module reads the first four fields by their order."""

    values: Any
    """A `Remote`, or a numpy or Dask array that may be masked. An exotic type has its bits as unsigned integers."""
    dtype: str
    is_packed: bool = False
    """Each byte along the last axis has two elements."""
    scaling: Scaling | None = None
    default_of: str | None = None
    """The type whose default tolerance suits the values, if that is not `dtype`."""
    has_type: bool = True
    """Python's own numbers and lists have none: numpy chose `dtype` for them."""

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self.values.shape
        return (*shape[:-1], 2 * shape[-1]) if self.is_packed else shape

    @property
    def nominal_type(self) -> str:
        return self.default_of or self.dtype

    @property
    def is_exotic(self) -> bool:
        return self.dtype in EXOTIC_TYPES.values()

    @property
    def is_integer(self) -> bool:
        """Plain integers or bools, without scales."""
        return self.scaling is None and (self.dtype == "bool" or self.dtype[0] in "iu")

    def on_host(self) -> "Operand":
        is_remote = isinstance(self.values, Remote)
        return self._replace(values=self.values[whole(self.values.shape)]) if is_remote else self

    def part(self, box: Box, block: Sequence[int]) -> "Operand":
        """The entries for a box of pairs, on the host. Each entry covers a `block` of pairs."""
        sizes = (*block[:-1], 2) if self.is_packed else block
        own = tuple(slice(cut.start // size, -(-cut.stop // size)) for cut, size in zip(box, sizes, strict=True))
        part = self._replace(values=self.values[own]).unpacked()
        if not self.is_packed:
            return part
        first = 2 * own[-1].start
        return part._replace(values=part.values[..., box[-1].start - first : box[-1].stop - first])

    def unpacked(self) -> "Operand":
        if not self.is_packed:
            return self
        nibbles = np.stack([self.values & 15, self.values >> 4], axis=-1)
        return self._replace(values=nibbles.reshape(self.shape), is_packed=False)

    def broadcast_to(self, shape: tuple[int, ...]) -> "Operand":
        if self.shape == shape:
            return self
        if isinstance(self.values, Remote):
            return self._replace(values=self.values.broadcast_to(shape))
        operand = self.unpacked()
        values = np.broadcast_to(operand.values, shape)
        if isinstance(operand.values, np.ma.MaskedArray):
            values = np.ma.MaskedArray(values, np.broadcast_to(np.ma.getmaskarray(operand.values), shape))
        return operand._replace(values=values)

    def unmasked(self, what: str) -> "Operand":
        if isinstance(self.values, Remote):
            return self
        if is_dask(self.values):
            return self._replace(values=self.values.map_blocks(_unmasked, what, meta=self.values._meta))
        return self._replace(values=_unmasked(self.values, what))


def _unmasked(values: Any, what: str) -> Any:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise ValueError(f"{what} must not have masked entries")
    return np.asarray(values)


def broadcasts(own: tuple[int, ...], full: tuple[int, ...]) -> bool:
    """Whether a shape becomes another by repeating along its axes of length 1."""
    return len(own) == len(full) and all(size in (1, extent) for size, extent in zip(own, full, strict=True))


def is_dask(value: object) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("dask.array"), "Array", ()))


def can_be_read(dtype: np.dtype[Any]) -> bool:
    return dtype in _PLAIN_TYPES or dtype.name in EXOTIC_TYPES


def from_numpy(array: Any) -> Operand:
    """Copies only what has strides that are no multiple of its items."""
    if not array.flags.c_contiguous and any(stride % array.itemsize for stride in array.strides):
        array = array.copy()
    if (dtype := _PLAIN_TYPES.get(array.dtype)) is not None:
        return Operand(array, dtype)
    if array.dtype.name not in EXOTIC_TYPES:
        advice = "; if it holds bfloat16 or the like, view it as that of ml_dtypes" if array.dtype.kind == "V" else ""
        raise TypeError(f"an array of {array.dtype} cannot be compared{advice}")
    bits = np.dtype(f"u{array.itemsize}").newbyteorder("=" if array.dtype.isnative else "S")
    return Operand(array.view(bits), EXOTIC_TYPES[array.dtype.name])
