"""Stand-ins for arrays on a device, over the host's memory."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np


class CupyArray:
    """As CuPy's, it refuses numpy, and its memory is on a CUDA device."""

    device = nullcontext()
    __cuda_array_interface__ = None

    def __init__(self, values, fetched=None):
        self.values, self.shape, self.dtype, self.ndim = values, values.shape, values.dtype, values.ndim
        self.fetched = [] if fetched is None else fetched
        self.streams = []

    def __getitem__(self, box):
        return CupyArray(np.asarray(self.values[box]), self.fetched)

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        self.streams.append(stream)
        return self.values.view(f"u{self.dtype.itemsize}").__dlpack__()

    def get(self, out):
        self.fetched.append(out.nbytes)
        out[...] = self.values
        return out


def install_cupy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=CupyArray))
    monkeypatch.setitem(sys.modules, "cupyx", SimpleNamespace(empty_pinned=np.empty))


def assert_same(found, wanted):
    """But for the diagnosis, which sees only a part, and the last bits of sums."""
    found, wanted = ({**result.to_dict(), "findings": None, "diagnosed_part": None} for result in (found, wanted))
    assert _rounded(found) == _rounded(wanted)


def _rounded(value, is_sum=False):
    if isinstance(value, dict):
        return {key: _rounded(each, is_sum or key in ("norms", "gates", "reason")) for key, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each, is_sum) for each in value]
    return f"{value:.9g}" if is_sum and isinstance(value, float) else value
