"""From anything that holds numbers to an operand. What numpy would misread is refused."""

import ctypes
import sys
import uuid
from array import ArrayType
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._operand import Operand, from_numpy, is_dask
from ._remote import Box, Remote, from_cupy, from_dlpack, is_cupy, is_remote

_MOST_DEPTH = 64
_NUMBERS = (bool, int, float, complex)
_NOT_LISTS = (str, bytes, bytearray, memoryview, ArrayType, ctypes.Array, Mapping)
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__", "__dlpack__")
_LABELS = ("columns", "index", "coords", "unit", "units")
_AXIS_NAMES = ("dims", "names")


def to_operand(value: Any) -> Operand:
    """Copies only what has strides that are no multiple of its items. What is on a device stays there."""
    if type(value) is np.ndarray:
        return from_numpy(value)
    if is_dask(value):
        return _from_dask(value)
    if is_tensor(value):
        from ._torch import from_torch

        _require_bare(value)
        return from_torch(value)
    if is_remote(value):
        return _from_remote(value)
    operand = from_numpy(_to_numpy(value))
    is_pythons_own = _is_list(value) or (isinstance(value, _NUMBERS) and not isinstance(value, np.generic))
    return operand._replace(has_type=False) if is_pythons_own else operand


def plain(value: Any) -> Any:
    """The same array where it is, with methods that no subclass has changed."""
    if is_tensor(value):
        from ._torch import plain_tensor

        _require_bare(value)
        return plain_tensor(value)
    if is_remote(value):
        _require_bare(value)
        return value
    return value if is_dask(value) else _to_numpy(value)


def is_tensor(value: object) -> bool:
    # `isinstance` would believe a false `__class__`.
    return issubclass(type(value), getattr(sys.modules.get("torch"), "Tensor", ()))


def _require_bare(value: Any) -> None:
    """Refuses what is more than its numbers, since only they would be compared."""
    kind = type(value)
    marks = [name for name in _LABELS if (mark := getattr(value, name, None)) is not None and not callable(mark)]
    marks += [name for name in _AXIS_NAMES if isinstance(names := getattr(value, name, None), Sequence) and any(names)]
    # Arrays on a GPU redefine numpy's arithmetic only to run it there.
    arithmetic = None if hasattr(kind, "__cuda_array_interface__") else getattr(kind, "__array_ufunc__", None)
    if marks or arithmetic not in (None, np.ndarray.__array_ufunc__):
        what = f"has labels or a unit (.{marks[0]})" if marks else "has arithmetic of its own (__array_ufunc__)"
        raise TypeError(
            f"this {kind.__name__} {what}, which a comparison would ignore: bring both sides to one order and unit, "
            "and give the bare numbers, as from .to_numpy(), .magnitude or np.asarray(); give a table column by column"
        )


def _from_remote(array: Any) -> Operand:
    _require_bare(array)
    # Not every framework names its types as numpy does.
    is_named = isinstance(array.dtype, np.dtype)
    like = from_numpy(np.empty(0, array.dtype) if is_named else _to_numpy(array[(slice(0, 1),) * len(array.shape)]))

    def fetch(box: Box) -> Any:
        return from_numpy(_to_numpy(array[box])).values

    return like._replace(values=Remote(tuple(array.shape), like.values.dtype, fetch, array))


def _from_dask(array: Any) -> Operand:
    # A scheduler takes equal keys for equal values, though a file may have changed. So each call reads under new ones.
    from dask.delayed import delayed

    if np.isnan(array.shape).any():
        raise ValueError("a Dask array has chunks of unknown size: call compute_chunk_sizes() first")
    name = f"ulpcmp-read-{uuid.uuid4().hex}"
    if array.size <= 1:
        whole: Operand = delayed(to_operand)(array, dask_key_name=name).compute()
        return whole
    # Each chunk becomes integers at once, since distributed cannot send e5m2 from one worker to another.
    like = from_numpy(np.empty((0,) * array.ndim, array.dtype))
    if any(0 in sizes for sizes in array.chunks):
        array = array.rechunk([tuple(filter(None, sizes)) for sizes in array.chunks], method="tasks")
    return like._replace(values=array.map_blocks(_from_chunk, like.dtype, meta=like.values, name=name))


def _from_chunk(chunk: Any, dtype: str) -> Any:
    operand = to_operand(chunk).on_host()
    if operand.dtype != dtype or operand.is_packed or operand.scaling:
        raise TypeError(f"a Dask array of {dtype} has a chunk of {operand.dtype}")
    return operand.values


def _to_numpy(value: Any) -> Any:
    kind = type(value)
    if _is_list(value):
        return _from_list(value)
    if issubclass(kind, np.ndarray):
        return _own_memory(value)
    if value.__class__ is not kind:
        raise TypeError(f"a {kind.__name__} poses as a {value.__class__.__name__}: give the array itself")
    _require_bare(value)
    if is_cupy(value):
        return from_cupy(value)
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return from_dlpack(value)
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise ValueError("an integer of over 64 bits cannot be compared")
    array = np.asanyarray(value)
    if array.dtype == object and array.ndim == 0:
        raise TypeError(f"a {kind.__name__} cannot be compared: give an array, a number or a list")
    return _own_memory(array)


def _own_memory(array: Any) -> Any:
    """Sheds a subclass, whose methods could answer for other values. A mask stays."""
    if type(array) is np.ndarray:
        return array
    _require_bare(array)
    if not issubclass(type(array), np.ma.MaskedArray):
        return np.asarray(array)
    _require_bare(array.data)
    return np.ma.MaskedArray(np.asarray(array), np.ma.getmask(array))


def _is_list(value: Any) -> bool:
    """Whether numpy would go through its items, for want of a buffer or a protocol of arrays."""
    kind = type(value)
    if issubclass(kind, list | tuple):
        return True
    if issubclass(kind, _NOT_LISTS):
        return False
    has_items = hasattr(kind, "__len__") and hasattr(kind, "__getitem__")
    return has_items and not any(hasattr(value, name) for name in _ARRAY_PROTOCOLS)


def _from_list(value: Any) -> Any:
    rows = _plain_rows(value)
    array = np.asarray(rows)
    if array.dtype.kind in "fc" and (np.abs(array) >= 2.0**53).any():
        numbers = np.array(rows, dtype=object).flat
        if any(isinstance(number, int | np.integer) and float(number) != int(number) for number in numbers):
            raise ValueError("numpy would round an integer of this list to a float: give an array of one type")
    return array


def _plain_rows(value: Any, depth: int = 0) -> Any:
    """Only numbers and plain arrays, in lists that end. numpy would drop labels and masks, and follow a cycle."""
    if not _is_list(value):
        row = plain(value)
        row = row.cpu() if is_tensor(row) else _to_numpy(row) if is_remote(row) else row
        if np.ma.is_masked(row):
            raise ValueError("this list would lose its masked entries: give one masked array, as from np.ma.stack()")
        return row
    if depth == _MOST_DEPTH:
        raise ValueError(f"a list contains itself, or is nested more than {_MOST_DEPTH} deep")
    if type(value) not in (list, tuple):
        _require_bare(value)
    if all(kind in _NUMBERS or issubclass(kind, np.generic) for kind in set(map(type, value))):
        return value
    return [_plain_rows(row, depth + 1) for row in value]
