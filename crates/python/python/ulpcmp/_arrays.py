"""From anything that holds numbers to a numpy array and the name of its type."""

import sys
from typing import Any, NamedTuple

import numpy as np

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
    zero_points: "int | Operand | None"
    tensor_scale: float | None


class Operand(NamedTuple):
    """The native module reads these fields by their order."""

    values: Any
    """A numpy or Dask array, which may be masked. It has the bits of an exotic type as unsigned integers."""
    dtype: str
    is_packed: bool = False
    """Each byte along the last axis has two elements."""
    scaling: Scaling | None = None
    default_of: str | None = None
    """The type whose default tolerance suits the values, if that is not `dtype`."""

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self.values.shape
        return (*shape[:-1], 2 * shape[-1]) if self.is_packed else shape

    @property
    def is_exotic(self) -> bool:
        return self.dtype in EXOTIC_TYPES.values()

    def unpacked(self) -> "Operand":
        if not self.is_packed:
            return self
        nibbles = np.stack([self.values & 15, self.values >> 4], axis=-1)
        return self._replace(values=nibbles.reshape(self.shape), is_packed=False)

    def broadcast_to(self, shape: tuple[int, ...]) -> "Operand":
        if self.shape == shape:
            return self
        operand = self.unpacked()
        values = np.broadcast_to(operand.values, shape)
        if isinstance(operand.values, np.ma.MaskedArray):
            values = np.ma.MaskedArray(values, np.broadcast_to(np.ma.getmaskarray(operand.values), shape))
        return operand._replace(values=values)

    def unmasked(self, what: str) -> "Operand":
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
    return isinstance(value, getattr(sys.modules.get("dask.array"), "Array", ()))


def to_operand(value: Any) -> Operand:
    """Copies only what is on a device, or has strides that are no multiple of its items."""
    if not isinstance(value, np.ndarray):
        if isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):
            from ._torch import from_torch

            return from_torch(value)
        if is_dask(value):
            return _from_dask(value)
        value = _to_numpy(value)
    if not value.flags.c_contiguous and any(stride % value.itemsize for stride in value.strides):
        value = value.copy()
    if (dtype := _PLAIN_TYPES.get(value.dtype)) is not None:
        return Operand(value, dtype)
    if value.dtype.name not in EXOTIC_TYPES:
        advice = "; if it holds bfloat16 or the like, view it as that of ml_dtypes" if value.dtype.kind == "V" else ""
        raise TypeError(f"an array of {value.dtype} cannot be compared{advice}")
    bits = np.dtype(f"u{value.itemsize}").newbyteorder("=" if value.dtype.isnative else "S")
    return Operand(value.view(bits), EXOTIC_TYPES[value.dtype.name])


def _from_dask(array: Any) -> Operand:
    if np.isnan(array.shape).any():
        raise ValueError("a Dask array has chunks of unknown size: call compute_chunk_sizes() first")
    if array.size <= 1:
        return to_operand(array.compute())
    if any(0 in sizes for sizes in array.chunks):
        array = array.rechunk([tuple(filter(None, sizes)) for sizes in array.chunks], method="tasks")
    # Each chunk becomes integers at once, since distributed cannot send e5m2 from one worker to another.
    like = to_operand(np.empty((0,) * array.ndim, array.dtype))
    return like._replace(values=array.map_blocks(_from_chunk, like.dtype, meta=like.values))


def _from_chunk(chunk: Any, dtype: str) -> Any:
    operand = to_operand(chunk)
    if operand.dtype != dtype or operand.is_packed or operand.scaling:
        raise TypeError(f"a Dask array of {dtype} has a chunk of {operand.dtype}")
    return operand.values


def _to_numpy(value: Any) -> Any:
    # CuPy's arrays refuse `asarray`.
    if hasattr(value, "__dlpack__") and (not hasattr(value, "__array__") or type(value).__module__ == "cupy"):
        return np.from_dlpack(value) if value.__dlpack_device__()[0] == 1 else np.from_dlpack(value, device="cpu")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise ValueError("an integer of over 64 bits cannot be compared")
    array = np.asanyarray(value)
    if array.dtype == object and array.ndim == 0:
        raise TypeError(f"a {type(value).__name__} cannot be compared: give an array, a number or a list")
    if isinstance(value, list | tuple) and array.dtype.kind in "fc" and (np.abs(array) >= 2.0**53).any():
        numbers = np.array(value, dtype=object).flat
        if any(isinstance(number, int | np.integer) and float(number) != int(number) for number in numbers):
            raise ValueError("numpy would round an integer of this list to a float: give an array of one type")
    return array
