"""Wrong data fails without any option, and its correct twin passes."""

import pickle

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pytest
import torch
from ulpcmp import Accumulator, Quantized, all_close, assert_close, compare, tightest

VALUES = np.array([1, 2, 4, 1])


def accumulated(actual, expected, mask=None, bounds=None, baseline=None, **options):
    """The first half goes through a pickle and a merge."""
    first, total = Accumulator(**options), Accumulator(**options)
    beside = {"mask": mask, "bounds": bounds, "baseline": baseline}
    for part, half in [(first, slice(2)), (total, slice(2, None))]:
        part.update(actual[half], expected[half], **{k: v[half] for k, v in beside.items() if v is not None})
    total.merge(pickle.loads(pickle.dumps(first)))
    return total.result()


def assert_verdict(actual, expected, cause=None, **options):
    """Every way to compare passes or, given a cause, fails with it."""
    chunked = da.from_array(actual, 3, asarray=False)
    with dask.config.set(scheduler="sync"):
        results = [compare(side, expected, **options) for side in (actual, chunked)]
        assert all_close(actual, expected, **options) == all_close(chunked, expected, **options) == (not cause)
        for result in [*results, accumulated(actual, expected, **options)]:
            assert (result.passed, result.to_dict()["status"]) == (not cause, "failed" if cause else "passed")
            if cause:
                assert cause in str(result) and cause in result.to_dict()["reason"]
                assert "PASSED" not in str(result) + repr(result)
    assert compare({"a": actual}, {"a": expected}, **options).passed == (not cause)


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("float32", "float64"),
        ("float16", "float32"),
        (ml_dtypes.bfloat16, "float16"),
        (ml_dtypes.float8_e4m3fn, "float16"),
        (ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn),
        ("complex64", "complex128"),
        ("complex64", "float64"),
        ("float16", "complex64"),
        (ml_dtypes.bfloat16, "int32"),
    ],
)
def test_a_narrower_float_array_fails_unless_it_is_allowed(narrow, wide):
    actual, expected = VALUES.astype(narrow), VALUES.astype(wide)
    assert_verdict(actual, expected, "check_dtype=False")
    assert_verdict(expected, actual)
    for options in [{"check_dtype": False}, {"tolerance": "abs=0"}, {"rtol": 0, "atol": 0}]:
        assert_verdict(actual, expected, **options)
    assert tightest(actual, expected, "abs") == "abs=0.0"


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_what_allows_a_narrower_array_and_what_does_not():
    actual, expected = np.float16(VALUES), np.float32(VALUES)
    assert_verdict(actual, expected, bounds=np.zeros(4))
    assert_verdict(actual, expected, baseline=expected + 1, max_l2_ratio=1)
    for options in [{"check_dtype": True}, {"equal_nan": True}, {"max_rel_l2": 1}, {"rtol": None, "atol": None}]:
        assert_verdict(actual, expected, "narrower", **options)
    x = torch.linspace(1, 2, 64)
    with pytest.raises(AssertionError, match=r"^FAILED  the actual array is of bf16.* the expected f32"):
        assert_close((x * 1.01).bfloat16(), x)
    assert not all_close((x * 1.1).bfloat16(), x, check_dtype=False)
    assert not all_close(x.to(torch.complex32), x.to(torch.complex64))
    assert compare(actual, expected).norms["rel_l2"] == 0


def test_numbers_lists_and_codes_are_not_narrower_or_wider():
    halves = np.ones(2, np.float16)
    for expected in (1, 1.0, 1 + 0j, [1.0, 1.0], (1, 1), np.int8([1, 1])):
        assert_close(halves, expected)
    assert not all_close(halves, np.float64(1))
    codes = Quantized(np.ones(2, ml_dtypes.float8_e4m3fn), 1.0)
    assert_close(codes, np.ones(2))
    assert_close(np.float32(halves), codes)
    assert not all_close(halves, codes)


@pytest.mark.parametrize("dtype", [float, int])
def test_an_entry_that_only_the_actual_array_masks_fails(dtype):
    expected = VALUES.astype(dtype)
    actual = np.ma.array(expected, mask=[0, 1, 0, 1])
    for options in [{}, {"tolerance": "any_finite,nan_equal"}, {"outliers": 4, "outlier_limit": "abs=9"}]:
        assert_verdict(actual, expected, "only the actual array masks 2 of", **options)
    assert_verdict(actual, np.ma.array(expected, mask=[1, 1, 0, 0]), "only the actual array masks 1 of")
    assert compare(actual, expected).failure_mask().tolist() == [False, True, False, True]
    assert tightest(actual, expected, "abs") is None
    assert_verdict(actual, actual)
    assert_verdict(expected, actual)
    assert_verdict(actual, expected, mask=~actual.mask)
    assert not all_close(list(actual), expected)


def test_integers_beside_floats_must_be_equal_under_any_finite():
    ids = np.arange(1000, 1100)
    wrong = np.where(ids == 1050, 7, ids)
    gate = {"tolerance": "nan_equal,any_finite", "max_rel_l2": 0.2}
    expected = {"logits": np.ones(100), "more": [ids, ids > 1040, 0 * ids]}
    right = expected | {"logits": np.full(100, 1.01)}
    for more in [{}, {"outliers": 9, "outlier_limit": "any_finite"}, {"bounds": 1e9}]:
        assert_close(right, expected, **gate, **more)
        for entries in ([wrong, ids > 1040, 0 * ids], [ids, wrong > 1040, 0 * ids]):
            assert not all_close(right | {"more": entries}, expected, **gate, **more)
            with pytest.raises(AssertionError, match=r"must be equal.*compare it alone"):
                assert_close(right | {"more": entries}, expected, **gate, **more)
    assert_close(right, expected, **gate, baseline=right, max_l2_ratio=1)
    assert_close(wrong, ids, **gate)
    assert_close({"ids": wrong}, {"ids": ids}, **gate)
    assert_close([ids + 1, 0.5], [ids, 0.5], tolerance="abs=1")
    assert_close([Quantized(np.int32(wrong), 1.0), wrong], [Quantized(np.int32(ids), 1.0), ids + 0.0], **gate)


def test_an_accumulator_that_got_nothing_passes_only_if_that_is_allowed():
    for total in (Accumulator(), Accumulator(min_compared=1), Accumulator((0,))):
        with pytest.raises(ValueError, match="min_compared=0"):
            total.result()
    total = Accumulator(min_compared=0, max_rel_l2=0.1)
    assert (total.result().passed, total.result().compared) == (True, 0)
    total.update([1], [2])
    assert not total.result()
    with pytest.raises(ValueError, match="declared to have 4"):
        Accumulator((2, 2), min_compared=0).result()


@pytest.mark.parametrize("dtype", ["float64", "float32", ml_dtypes.bfloat16, "complex64"])
def test_zeros_fail_against_small_values(dtype):
    expected = (VALUES * 1e-8).astype(dtype)
    assert_verdict(np.zeros_like(expected), expected, "give a tolerance")
    assert_verdict(np.zeros_like(expected), expected, "give a tolerance", equal_nan=True)
    assert_verdict((expected * 1.01).astype(dtype), expected)
    assert_verdict(np.zeros_like(expected), expected, rtol=0, atol=1e-5)
    assert_verdict(expected, np.zeros_like(expected))


def test_a_gate_holds_for_the_scores_beside_a_mask():
    expected = np.float32([1, -3e4, 2, -3e4, -1, -3e4])
    options = {"tolerance": "any_finite", "max_rel_l2": 0.05}
    assert_verdict(np.where(expected < -9, expected, -expected), expected, "huge", **options)
    assert_verdict(expected * np.float32(1.01), expected, **options)


def test_a_mask_that_leaves_nothing_fails():
    values = VALUES * -9.0
    for options in [{"mask": np.zeros(4, bool)}, {"ignore_below": -1}]:
        assert_verdict(values, values, "min_compared", **options)
        assert_verdict(values, values, min_compared=0, **options)
    assert all_close([], [])
    with pytest.raises(ValueError, match="both_below"):
        all_close([-5.0, 1.0], [-300.0, 1.0], ignore_below=1e-6)
