"""numpy's `assert_allclose` and PyTorch's `assert_close`, with exact verdicts and a diagnosis of each failure.

They have the originals' signatures, defaults and checks. `pytest --ulpcmp` puts them in the originals' places.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from . import _swap
from ._api import all_close, compare
from ._native import Job, Rules
from ._operand import can_be_read, from_numpy
from ._pairs import MOST_AXES

__all__ = ["assert_allclose", "assert_close"]

# Where the originals are defined, since their public names may stand for ours.
_NUMPYS, _PYTORCHS = "numpy.testing._private.utils", "torch.testing._comparison"


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float = 1e-7,
    atol: float = 0,
    equal_nan: bool = True,
    err_msg: object = "",
    verbose: bool = True,
    *,
    strict: bool = False,
) -> None:
    """As `numpy.testing.assert_allclose`."""
    __tracebackhide__ = True
    actual, desired = np.asanyarray(actual), np.asanyarray(desired)
    # numpy 1 has no `strict`.
    keywords = {"strict": True} if strict else {}
    original = partial(
        import_module(_NUMPYS).assert_allclose, actual, desired, rtol, atol, equal_nan, err_msg, verbose, **keywords
    )
    if strict:
        are_alike = (actual.shape, actual.dtype) == (desired.shape, desired.dtype)
    else:
        are_alike = actual.shape == desired.shape or () in (actual.shape, desired.shape)
    if not (are_alike and _is_plain(actual) and _is_plain(desired) and _are_bounds(rtol, atol)):
        original()
        return
    if actual.shape != desired.shape:
        actual, desired = np.broadcast_arrays(actual, desired)
    if report := _failure(actual, desired, rtol, atol, equal_nan, original):
        raise AssertionError(f"{_message_of(original, str(err_msg))}\n\n{report}")


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """As `torch.testing.assert_close`."""
    __tracebackhide__ = True
    torch = import_module("torch")
    checks = {"check_device": check_device, "check_dtype": check_dtype, "check_layout": check_layout}
    checks |= {"check_stride": check_stride, "allow_subclasses": allow_subclasses, "equal_nan": equal_nan}
    original = partial(import_module(_PYTORCHS).assert_close, rtol=rtol, atol=atol, **checks)

    def can_be_judged(ours: Any, theirs: Any) -> bool:
        """Whether both are dense tensors, whose values are all that the original would look at."""
        for tensor in (ours, theirs):
            if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.layout is not torch.strided:
                return False
            # The original takes no tolerance for 8-bit floats.
            if tensor.is_quantized or tensor.is_nested or (tensor.is_floating_point() and tensor.element_size() == 1):
                return False
        return bool(
            ours.shape == theirs.shape
            and (allow_subclasses or type(ours) is type(theirs))
            and (not check_device or ours.device == theirs.device)
            and (not check_dtype or ours.dtype == theirs.dtype)
            and (not check_stride or ours.stride() == theirs.stride())
            and ((rtol is None and atol is None) or _are_bounds(rtol, atol))
        )

    def with_item(item: str, text: str) -> str:
        return f"{text}\n\nThe failure occurred for item {item}" if item else text

    def hold(ours: Any, theirs: Any, item: str) -> None:
        __tracebackhide__ = True
        if (keys := _common_keys(ours, theirs)) is not None:
            for key in keys:
                hold(ours[key], theirs[key], f"{item}[{key!r}]")
            return
        message = msg if isinstance(msg, str) else lambda text: (msg or str)(with_item(item, text))
        tensors = [ours, theirs]
        if type(ours) is type(theirs) and type(ours) in (np.ndarray, float):
            with suppress(TypeError, ValueError):
                tensors = [torch.as_tensor(np.asarray(side)) for side in tensors]
        if not can_be_judged(*tensors):
            original(ours, theirs, msg=message)
            return
        # A tensor that we have read can no longer be resized.
        left, right = (tensor.detach().clone() if tensor.is_cpu else tensor for tensor in tensors)
        if report := _failure(left, right, rtol, atol, equal_nan, partial(original, ours, theirs, msg=message)):
            lead = message if isinstance(message, str) else _message_of(partial(original, ours, theirs), "")
            text = f"{lead}\n\n{report}"
            raise AssertionError(text if isinstance(message, str) else message(text))

    hold(actual, expected, "")


def _is_plain(array: Any) -> bool:
    """A subclass may have a mask, a unit or arithmetic of its own."""
    return type(array) is np.ndarray and can_be_read(array.dtype)


def _are_bounds(*bounds: object) -> bool:
    return all(
        isinstance(bound, int | float | np.floating | np.integer) and 0 <= float(bound) < math.inf for bound in bounds
    )


def _common_keys(actual: Any, expected: Any) -> list[Any] | None:
    """Those of two containers that the original would take entry by entry."""
    if isinstance(actual, list | tuple) and isinstance(expected, list | tuple) and len(actual) == len(expected):
        return list(range(len(actual)))
    are_alike = isinstance(actual, Mapping) and isinstance(expected, Mapping) and set(actual) == set(expected)
    return list(actual) if are_alike else None


def _failure(
    actual: Any,
    expected: Any,
    rtol: float | None,
    atol: float | None,
    equal_nan: object,
    original: Callable[[], object],
) -> str | None:
    """The report, unless the arrays pass. What we refuse is left to the `original`, which raises."""
    __tracebackhide__ = True
    # A share of the tolerance has no default check beside it, and the originals have none.
    options: dict[str, Any] = {
        "rtol": rtol,
        "atol": atol,
        "equal_nan": bool(equal_nan),
        "check_dtype": False,
        "_share": 1,
    }
    try:
        passes = partial(_swap.audit.passes, _passes) if _swap.audit else _passes
        return None if passes(actual, expected, options) else str(compare(actual, expected, **options))
    except (TypeError, ValueError):
        pass
    original()
    return None


def _passes(actual: Any, expected: Any, options: dict[str, Any]) -> bool:
    """As `all_close`. Suites mostly compare small arrays of floats, and preparing those takes most of its time."""
    are_numpys = type(actual) is type(expected) is np.ndarray and actual.ndim <= MOST_AXES
    if are_numpys and actual.dtype.kind + expected.dtype.kind in ("ff", "cc"):
        return Job([from_numpy(expected), from_numpy(actual)], None, None, Rules(options), []).passes()
    return all_close(actual, expected, **options)


def _message_of(original: Callable[[], object], prefix: str) -> str:
    """Tests match the original's words, so those lead."""
    try:
        original()
    except AssertionError as error:
        return str(error)
    return f"{prefix}\nThe original passes these values, since it rounds. In exact arithmetic they fail."
