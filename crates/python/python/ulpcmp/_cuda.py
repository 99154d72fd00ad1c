"""Arrays on an NVIDIA GPU, compared where they are."""

import ctypes
import math
import os
import warnings
from functools import cache
from typing import Any, NamedTuple

from ._arrays import is_tensor
from ._native import Gpu, Rules, Verdict
from ._objections import Objections
from ._operand import Operand
from ._pairs import Operands
from ._pieces import Pieces
from ._remote import Remote

_DLPACK_CUDA = 2
# As DLPack and the driver both name it.
_DEFAULT_STREAM = 1
_DRIVER: str | None = None

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Place(NamedTuple):
    address: int
    strides: list[int]
    owner: object
    """It keeps the memory in place."""


def in_place(pairs: Operands, options: dict[str, Any]) -> "InPlace | None":
    """If the kernels are on, and may take these arrays."""
    if os.environ.get("ULPCMP_CUDA") != "1" or pairs.mask or pairs.bounds:
        return None
    ordinal, *others = {_ordinal(side) for side in pairs if side is not None}
    gpu = None if others or ordinal is None else _gpu(ordinal)
    return gpu and InPlace(pairs, options, gpu)


@cache
def _gpu(ordinal: int) -> Gpu | None:
    try:
        return Gpu(ordinal, _DRIVER)
    except RuntimeError as error:
        warnings.warn(f"ulpcmp takes the arrays of GPU {ordinal} to the host, since: {error}", RuntimeWarning, 1)
        return None


def _ordinal(side: Operand) -> int | None:
    """Of the NVIDIA GPU whose memory has these very values."""
    array = side.values.source if isinstance(side.values, Remote) else None
    if array is None or side.scaling or not Gpu.takes(side.dtype):
        return None
    if is_tensor(array):
        from ._torch import cuda_ordinal

        return cuda_ordinal(array)
    if hasattr(array, "addressable_shards") and [device.platform for device in array.devices()] != ["gpu"]:
        return None
    kind, ordinal = array.__dlpack_device__()
    return ordinal if kind == _DLPACK_CUDA else None


def _stream(arrays: list[Any]) -> int:
    """PyTorch's current one. Other frameworks are told of it, and have it wait for their own."""
    for tensor in filter(is_tensor, arrays):
        from ._torch import cuda_stream

        return cuda_stream(tensor) or _DEFAULT_STREAM
    return _DEFAULT_STREAM


def _place(array: Any, stream: int) -> _Place:
    if is_tensor(array):
        from ._torch import address_and_strides

        return _Place(*address_and_strides(array), array)
    capsule = array.__dlpack__(stream=stream)
    own = _DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))
    strides = own.strides[: own.ndim] if own.strides else [math.prod(array.shape[at + 1 :]) for at in range(own.ndim)]
    return _Place(own.data + own.byte_offset, strides, capsule)


class InPlace(Pieces):
    """What the GPU cannot judge goes in pieces, and so does all that is worked out later."""

    def __init__(self, pairs: Operands, options: dict[str, Any], gpu: Gpu) -> None:
        super().__init__(pairs, options)
        self._gpu = gpu
        self._rules = Rules(options)
        self._reasons = Objections(pairs.narrower_types(self._rules)).reasons()

    def _ask(self, method: Any) -> Any:
        sides = [side for side in self._pairs if side is not None]
        stream = _stream([side.values.source for side in sides])
        places = [_place(side.values.source, stream) for side in sides]
        tensors = [(place.address, side.dtype, place.strides) for side, place in zip(sides, places, strict=True)]
        return method((self._rules, self._pairs.default_of(), self.shape, tensors, stream))

    def passes(self) -> bool:
        passes = self._ask(self._gpu.passes)
        return super().passes() if passes is None else passes and not self._reasons

    def _compare(self) -> Verdict:
        verdict = self._ask(self._gpu.verdict)
        return super()._compare() if verdict is None else verdict.with_objections(self._reasons)
