"""Our verdicts against PyTorch's and numpy's. docs/migrating.md lists each kind of difference by its name here."""

import cmath
import itertools
import math
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch
from ulpcmp import all_close, compare

FLOATS = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
TYPES = [*FLOATS, torch.complex64, torch.complex128, torch.int8, torch.uint8, torch.int32, torch.int64, torch.bool]
SPECIAL = [0.0, -0.0, math.nan, math.inf, -math.inf, 5e-324, 1e-45, 6e-8, 65504, 7e4, 3e38, -3e38, 1e300, 2.0**60]
TORCH_DEFAULTS = {8: (1e-7, 1e-7), 4: (1.3e-6, 1e-5), torch.float16: (1e-3, 1e-5), torch.bfloat16: (1.6e-2, 1e-5)}
LAYOUTS = [lambda x: x, lambda x: x.T.contiguous().T, lambda x: x.repeat_interleave(2, 1)[:, ::2]]
SHAPE = (4, 6)


def default_of(*dtypes):
    inexact = [dtype.to_real() for dtype in dtypes if dtype.is_floating_point or dtype.is_complex]
    return max((TORCH_DEFAULTS.get(dtype) or TORCH_DEFAULTS[dtype.itemsize] for dtype in inexact), default=(0, 0))


def cast(values, dtype):
    if dtype.is_floating_point or dtype.is_complex:
        return torch.tensor(values if dtype.is_complex else values.real).to(dtype)
    least, most = (0, 1) if dtype == torch.bool else (torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return torch.tensor(np.nan_to_num(values.real).round().clip(max(least, -(2**52)), min(most, 2**52))).to(dtype)


def cases():
    """Pairs that are equal, at their bound, beyond it or special, for any two types."""
    dice = np.random.default_rng(20)
    for (actual_type, expected_type), bounds in itertools.product(
        itertools.product(TYPES, TYPES), [None, (0, 0), (1e-3, 1e-5), (0.1, 0.5), (2, 0)]
    ):
        rtol, atol = bounds or default_of(actual_type, expected_type)
        values = dice.standard_normal(SHAPE) * 10.0 ** dice.integers(-3, 9, SHAPE) + 0j
        values += 1j * dice.standard_normal(SHAPE) * (actual_type.is_complex and expected_type.is_complex)
        step = dice.choice([0, 0.5, -1, 1, 1 - 1e-7, 1 + 1e-7, 1 + 1e-3, 3], SHAPE) * (atol + rtol * abs(values))
        sides = [values + step, values]
        is_special = dice.random(SHAPE) < 0.3
        for side in sides:
            side[is_special] = dice.choice(SPECIAL, is_special.sum())
        sides[0][0] = sides[1][0]
        actual, expected = (
            LAYOUTS[dice.integers(3)](cast(side, dtype))
            for side, dtype in zip(sides, (actual_type, expected_type), strict=True)
        )
        options = {"equal_nan": bool(dice.integers(2))} | ({"rtol": rtol, "atol": atol} if bounds else {})
        yield actual, expected, options, (rtol, atol)


def exactly_close(actual, expected, rtol, atol):
    """|a - e| <= atol + rtol |e|, for finite values. The root is right to 1,000 bits beyond any f64."""
    (a, b), (c, d) = ([Fraction(part) for part in (value.real, value.imag)] for value in (actual, expected))
    size = abs(c) if d == 0 else Fraction(math.isqrt(int((c * c + d * d) * 4**2100)), 2**2100)
    return (a - c) ** 2 + (b - d) ** 2 <= (Fraction(atol) + Fraction(rtol) * size) ** 2


def kind_of_difference(actual, expected, ours, bounds):
    """Why our verdict on two tensors of one value is right, where the peer's is the other."""
    a, e = actual.item(), expected.item()
    if cmath.isfinite(a) and cmath.isfinite(e):
        assert ours == exactly_close(a, e, *bounds), (actual, expected, bounds)
        return "Rounding"
    # Only equal infinities, and NaNs under equal_nan, may pass.
    assert not ours, (actual, expected, bounds)
    assert a != e, (actual, expected, bounds)
    assert not (cmath.isnan(a) and cmath.isnan(e)), (actual, expected, bounds)
    return "Overflow in the peer"


def torch_passes(actual, expected, options, _):
    try:
        torch.testing.assert_close(actual, expected, check_dtype=False, **options)
    except AssertionError:
        return False
    return True


def numpy_passes(actual, expected, options, bounds):
    arrays = [(side.float() if side.dtype == torch.bfloat16 else side).numpy() for side in (actual, expected)]
    return bool(np.isclose(*arrays, *bounds, equal_nan=options["equal_nan"]).all())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("peer_passes", [torch_passes, numpy_passes])
def test_each_difference_is_one_that_the_manual_lists(peer_passes):
    kinds = Counter()
    for actual, expected, options, bounds in cases():
        failed = compare(actual, expected, check_dtype=False, **options).failure_mask()
        assert all_close(actual, expected, check_dtype=False, **options) == (not failed.any())
        for place in np.ndindex(SHAPE):
            pair, ours = (actual[place][None], expected[place][None]), not failed[place]
            agrees = peer_passes(*pair, options, bounds) == ours
            kinds[ours if agrees else kind_of_difference(*pair, ours, bounds)] += 1
    print(kinds)
    assert min(kinds.pop(True), kinds.pop(False)) > 5 * kinds.total()
    manual = (Path(__file__).parents[3] / "docs/migrating.md").read_text()
    assert all(f"| {kind} |" in manual for kind in kinds)
