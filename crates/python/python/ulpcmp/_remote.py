"""Arrays in a device's memory, of which only the parts that are asked for come to the host."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Box = tuple[slice, ...]

_DLPACK_HOST = 1


@dataclass(frozen=True)
class Remote:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fetch: Callable[[Box], Any]
    """Gives a numpy array. Each slice has a start and a stop."""
    source: Any = None
    """The framework's own array, if nothing has been made of its values."""

    def __getitem__(self, box: Box) -> Any:
        return self.fetch(box)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def map(self, change: Callable[[Any], Any]) -> "Remote":
        """`change` works element by element."""
        return Remote(self.shape, change(np.empty(0, self.dtype)).dtype, lambda box: change(self[box]))

    def astype(self, dtype: Any) -> "Remote":
        return self.map(lambda values: values.astype(dtype))

    def broadcast_to(self, shape: tuple[int, ...]) -> "Remote":
        def fetch(box: Box) -> Any:
            own = tuple(slice(0, 1) if extent == 1 else cut for cut, extent in zip(box, self.shape, strict=True))
            return np.broadcast_to(self[own], [cut.stop - cut.start for cut in box])

        return Remote(shape, self.dtype, fetch)


def whole(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, extent) for extent in shape)


def is_cupy(value: object) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("cupy"), "ndarray", ()))


def is_remote(value: Any) -> bool:
    """Whether this is an array on a device that is worth cutting. `_torch.py` answers for tensors."""
    can_be_cut = all(hasattr(value, name) for name in ("__dlpack_device__", "__getitem__", "shape", "dtype"))
    if not can_be_cut or issubclass(type(value), np.ndarray):
        return False
    # DLPack has no name for a TPU, or for several devices.
    if hasattr(value, "addressable_shards"):
        return math.prod(value.shape) > 1 and any(device.platform != "cpu" for device in value.devices())
    return math.prod(value.shape) > 1 and value.__dlpack_device__()[0] != _DLPACK_HOST


def from_cupy(array: Any) -> Any:
    import cupyx  # type: ignore[import-not-found]

    with array.device:
        return array.get(out=cupyx.empty_pinned(array.shape, array.dtype))


def from_dlpack(array: Any) -> Any:
    return np.from_dlpack(array if array.__dlpack_device__()[0] == _DLPACK_HOST else _HostCopy(array))


@dataclass
class _HostCopy:
    """Asks for what `np.from_dlpack(device="cpu")` does, which numpy lacks before 2.1."""

    array: Any

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options | {"dl_device": (_DLPACK_HOST, 0)})

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_HOST, 0
