"""A baseline alone, the gate on logits, and the margin."""

import math
import pickle

import dask.array as da
import numpy as np
import pytest
import torch
from devices import CupyArray, install_cupy
from ulpcmp import Accumulator, _pieces, all_close, compare

RANDOM = np.random.default_rng(0)
EXPECTED = RANDOM.standard_normal((6, 10, 70), np.float32)
NOISE = RANDOM.standard_normal(EXPECTED.shape, np.float32)


def accumulated(actual, expected, baseline=None, **options):
    total = Accumulator(**options)
    for rows in (slice(2), slice(2, None)):
        part = Accumulator(**options)
        part.update(actual[rows], expected[rows], baseline=None if baseline is None else baseline[rows])
        total.merge(pickle.loads(pickle.dumps(part)))
    return pickle.loads(pickle.dumps(total)).result()


@pytest.fixture(params=["memory", "dask", "device", "accumulator"])
def each_way(request, monkeypatch):
    install_cupy(monkeypatch)
    monkeypatch.setattr(_pieces, "_MOST_BYTES", 300)
    move = {"memory": np.asarray, "dask": lambda it: da.from_array(it, (4, 3, 25)), "device": CupyArray}.get(
        request.param
    )
    return (
        accumulated if move is None else lambda actual, expected, **options: compare(move(actual), expected, **options)
    )


def test_a_baseline_alone_allows_twice_its_error(each_way):
    baseline = EXPECTED + NOISE / 100
    assert each_way(EXPECTED - 1.9 * NOISE / 100, EXPECTED, baseline=baseline)
    assert not each_way(EXPECTED - 2.1 * NOISE / 100, EXPECTED, baseline=baseline)
    one_wild = EXPECTED.copy()
    one_wild[5, 0, 0] += 0.1
    assert not each_way(one_wild, EXPECTED, baseline=baseline)
    assert each_way(EXPECTED.astype(np.float16), EXPECTED, baseline=EXPECTED)
    assert not each_way((EXPECTED * 1.002).astype(np.float16), EXPECTED, baseline=EXPECTED)


def test_the_floor_of_a_baseline_passes_subnormals_and_no_zeros():
    tiny, small = EXPECTED * np.float32(1e-5), np.abs(EXPECTED) / 10
    assert all_close(tiny.astype(np.float16), tiny, baseline=tiny)
    assert not all_close(small.astype(np.int32), small, baseline=small)


def test_a_baseline_alone_refuses_sides_that_are_swapped(each_way):
    baseline = EXPECTED.astype(np.float16)
    for kernel in [baseline * np.float16(1.01), 0 * EXPECTED, -EXPECTED]:
        assert not each_way(kernel, EXPECTED, baseline=baseline)
        with pytest.raises(ValueError, match="swapped"):
            each_way(EXPECTED, kernel, baseline=baseline)
    assert each_way(baseline, EXPECTED, baseline=0 * baseline)


def test_a_baseline_is_alone_only_without_any_bound():
    for options in [{"tolerance": "abs=1"}, {"bounds": 1.0}, {"outliers": 1, "outlier_limit": "abs=1"}]:
        with pytest.raises(ValueError, match="baseline"):
            compare(EXPECTED, EXPECTED, baseline=EXPECTED, **options)
    right, wrong = ({"x": EXPECTED, "ids": np.array([1, last])} for last in (2, 3))
    assert all_close(right, right, baseline=wrong)
    assert not all_close(wrong, right, baseline=wrong)


def test_the_gate_on_logits_has_the_worst_rows_divergence(each_way):
    expected = np.where(np.arange(70) % 7 == 0, -np.inf, 3 * EXPECTED - 100)
    actual = (expected + NOISE).astype(np.float16)
    p, q = (torch.tensor(side[..., np.arange(70) % 7 != 0]).double().log_softmax(-1) for side in (expected, actual))
    rows = (p.exp() * (p - q)).sum(-1)
    assert each_way(actual, expected, max_kl=rows.max().item() * 1.001)
    (gate,) = each_way(actual, expected, max_kl=0.1).to_dict()["gates"]
    assert gate["figure"] == pytest.approx(rows.max().item(), 1e-11)
    assert [gate["passed"], gate["worst_row"]] == [False, rows.argmax()]
    assert gate["moved_rows"] == (actual.argmax(-1) != expected.argmax(-1)).sum()


def test_a_bound_applies_beside_the_gate_on_logits():
    assert all_close(EXPECTED + 1, EXPECTED, max_kl=1e-9)
    for options in [{"tolerance": "abs=0.5"}, {"bounds": 0.5}, {"outliers": 1, "outlier_limit": "abs=2"}]:
        assert not all_close(EXPECTED + 1, EXPECTED, max_kl=1e-9, **options)


@pytest.mark.parametrize(
    ("actual", "options", "margin"),
    [
        ([1.0, 100.0], {}, 0),
        ([1.25, 101.0], {"rtol": 0.01, "atol": 1}, 0.5),
        ([1.25, 101.0], {"tolerance": "abs=1,rel=0.1"}, 0.25),
        ([4.0, 100.0], {"tolerance": "abs=1"}, 3),
        ([1 + 3 * 2.0**-52, 100.0], {"tolerance": "ulps=10"}, 0.3),
        ([1 + 1e-7, 100.0], {}, 0.5),
        ([1.5, 900.0], {"bounds": [2.0, math.inf]}, 0.25),
        ([1.5, 900.0], {"tolerance": "abs=1", "mask": [True, False]}, 0.5),
        ([1.5, 900.0], {"tolerance": "abs=1", "outliers": 1, "outlier_limit": "abs=1e3"}, 0.5),
        ([1.0, 101.0], {"baseline": [1.0, 102.0]}, 0.25),
        ([1.0, 101.0], {"tolerance": "abs=2", "max_rel_linf": 0.005}, 2),
        ([1.0, 100.0], {"min_compared": 3}, math.inf),
        ([1.0, math.nan], {"tolerance": "abs=1"}, math.inf),
        ([1.0], {}, math.inf),
    ],
)
def test_the_margin_is_the_share_of_the_allowance(actual, options, margin):
    for move in (np.asarray, da.from_array):
        result = compare(move(np.array(actual)), [1.0, 100.0], **options)
        assert result.margin == pytest.approx(margin, 1e-3, 0)
        assert result.passed == (result.margin <= 1)


def test_a_failure_by_a_hair_has_a_margin_above_one():
    assert compare([2.0], [1.0], tolerance="abs=1").margin == 1
    assert 1 < compare([math.nextafter(2, 3)], [1.0], tolerance="abs=1").margin < 1.001
