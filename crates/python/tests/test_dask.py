"""Dask arrays give the result of one pass, also on a cluster that loses a worker."""

import os
import time

import dask
import dask.array as da
import ml_dtypes
import numpy as np
import pytest
import torch
import zarr
from distributed import Client, LocalCluster
from ulpcmp import Quantized, all_close, assert_close, compare, tightest

EXPECTED = np.random.default_rng(2).standard_normal((6, 50, 70), dtype=np.float32)
ACTUAL = np.nextafter(EXPECTED, np.float32(9))
ACTUAL[4, 22:30, 41:49] = 0


@pytest.fixture
def here():
    with dask.config.set(scheduler="sync"):
        yield


def assert_same(chunked, whole):
    found, wanted = chunked.to_dict(), whole.to_dict()
    assert found.pop("norms") == pytest.approx(wanted.pop("norms"), rel=1e-12)
    assert found.pop("gates") == [gate | {"figure": pytest.approx(gate["figure"])} for gate in wanted.pop("gates")]
    for key in ("findings", "diagnosed_part"):
        del found[key], wanted[key]
    assert found == wanted


@pytest.mark.parametrize("seed", range(6))
def test_any_two_chunkings(here, seed):
    dice = np.random.default_rng(seed)

    def chunked(array):
        return da.from_array(array, tuple(int(dice.integers(extent // 4, extent) + 1) for extent in array.shape))

    beside = {"mask": dice.random((1, 50, 70)) < 0.9, "bounds": np.abs(EXPECTED) / 2, "baseline": EXPECTED * 1.5}
    options = {"max_l2_ratio": 1, "outliers": 70, "outlier_limit": "abs=1"}
    result = compare(
        chunked(ACTUAL),
        chunked(EXPECTED) if seed else EXPECTED,
        **options,
        **beside | {"mask": chunked(beside["mask"])},
    )
    whole = compare(ACTUAL, EXPECTED, **options, **beside)
    assert_same(result, whole)
    assert np.array_equal(result.failure_mask().compute(), whole.failure_mask())
    assert np.array_equal(result.step_distances().compute(), whole.step_distances())
    assert result.histogram() == whole.histogram()


def test_the_worst_chunk_is_diagnosed_in_the_coordinates_of_the_whole(here):
    actual = da.from_array(ACTUAL, (3, 20, 35))
    with pytest.raises(AssertionError, match=r"(?s)box \[4..5, 22..30, 41..49\].*only the part \[3..6, 20..40, 35..70"):
        assert_close(actual, EXPECTED)
    assert tightest(actual[4], EXPECTED[4], "abs") == tightest(ACTUAL[4], EXPECTED[4], "abs")


def test_scales_masks_and_scalars(here):
    codes = (EXPECTED * 20).astype(np.int8)
    scales = np.random.default_rng(3).uniform(0.04, 0.06, (6, 1, 3)).astype(np.float32)
    for chunked_scales in (scales, da.from_array(scales, 2)):
        chunked = Quantized(da.from_array(codes, (4, 11, 20)), chunked_scales, 1, block=(1, 50, 32))
        assert_same(compare(chunked, EXPECTED), compare(Quantized(codes, scales, 1, block=(1, 50, 32)), EXPECTED))
    masked = np.ma.masked_equal(ACTUAL, 0).astype(ml_dtypes.bfloat16)
    assert_same(
        compare(da.from_array(masked, 17, asarray=False), da.from_array(EXPECTED, 30)), compare(masked, EXPECTED)
    )
    assert_same(compare(ACTUAL, da.from_array(masked, 17, asarray=False)), compare(ACTUAL, masked))
    packed = torch.full((4, 3), 0x22, dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    assert all_close(packed, da.ones((4, 6), chunks=3), check_dtype=False)
    assert all_close(da.zeros(10, chunks=((4, 0, 6),)), 0)
    assert not all_close(da.ones((4, 2)), 0, mask=da.ones((4, 1), dtype=bool, chunks=((4,), (0, 1))))
    assert not all_close(da.arange(10, chunks=3).sum(), 44)
    assert not all_close(da.zeros(4), da.zeros(5))
    with pytest.raises(ZeroDivisionError):
        all_close(da.zeros((2**23, 2**23), chunks=2**22).map_blocks(lambda _: 1 // 0, meta=np.empty((0, 0))), 0)


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_slices_the_correlation_and_a_baseline_under_a_mask_by_value(here, axis):
    dice = np.random.default_rng(0)
    expected = np.where(np.tri(70, 90, 29), dice.normal(3, 1, (70, 90)), -1e4)
    actual, baseline = (expected + dice.normal(0, 0.1, expected.shape) for _ in range(2))
    options = {"tolerance": "any_finite", "ignore_below": -1e3, "each_slice": axis, "baseline": baseline}
    options |= {"min_pearson": 0.999, "max_l2_ratio": 9}
    found = compare(da.from_array(actual, (8, 16)), expected, **options).to_dict()["gates"]
    wanted = compare(actual, expected, **options).to_dict()["gates"]
    assert [gate["passed"] for gate in found] == [False, True]
    assert [gate["figure"] for gate in found] == pytest.approx([gate["figure"] for gate in wanted], rel=1e-12)


def test_what_cannot_be_chunked_is_refused(here):
    ones = da.ones(8, chunks=4)
    with pytest.raises(ValueError, match="unknown size"):
        all_close(ones[ones > 0], ones)
    with pytest.raises(TypeError, match="has a chunk of i64"):
        all_close(ones.map_blocks(lambda chunk: chunk.view(np.int64), dtype=float), ones)
    with pytest.raises(TypeError, match="has a chunk of f16"):
        all_close(ones.astype(np.float16).map_blocks(np.copy, meta=np.empty(0, ml_dtypes.bfloat16)), ones)
    with pytest.raises(ValueError, match="masked entries"):
        all_close(da.ones((2, 2)), 9, bounds=da.from_array(np.ma.array([[9.0], [9.0]], mask=True), asarray=False))
    short = ones.map_blocks(lambda chunk: chunk[1:], dtype=float)
    with pytest.raises(ValueError, match="declared to have 8"):
        all_close(short, short)


def test_a_cluster_of_two_that_loses_a_worker(tmp_path):
    def stored(name, array, chunks):
        zarr.create_array(tmp_path / name, data=array, chunks=chunks, fill_value=np.nan)
        return da.from_zarr(tmp_path / name)

    def read_slowly(chunk, block_id=None):
        """The worker that first meets a late chunk dies, with the parts that it holds."""
        (tmp_path / f"worker-{os.getpid()}").touch()
        time.sleep(0.02)
        if block_id == (1, 2, 1) and not (tmp_path / "lost").exists():
            (tmp_path / "lost").touch()
            os._exit(1)
        return chunk

    actual, expected = stored("actual", ACTUAL, (2, 11, 30)), stored("expected", EXPECTED, (5, 20, 17))
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        assert_same(compare(actual, expected), compare(ACTUAL, EXPECTED))
        assert_same(compare(actual.map_blocks(read_slowly, meta=actual._meta), expected), compare(ACTUAL, EXPECTED))
        assert (tmp_path / "lost").exists()
        assert len(list(tmp_path.glob("worker-*"))) >= 2

        narrow = ACTUAL.astype(ml_dtypes.float8_e5m2)
        assert_same(compare(da.from_array(narrow, 13), expected), compare(narrow, EXPECTED))


@pytest.mark.parametrize(("shape", "chunks"), [((8,), (8,)), ((8,), (3,)), ((1,), (1,)), ((), ())])
def test_a_cluster_never_answers_from_an_earlier_reading(tmp_path, shape, chunks):
    store = zarr.create_array(tmp_path, shape=shape, chunks=chunks, dtype="f8", fill_value=np.nan)
    actual, expected = da.from_zarr(tmp_path), da.ones(shape, chunks=chunks)
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        # The client frees keys when it gets round to it. Here it never does.
        client._release_key = lambda key: None
        for value in (1, 2, 1):
            store[...] = value
            assert all_close(actual, expected) == (value == 1)
            assert compare(actual, expected).failure_mask().sum() == (value - 1) * actual.size
        assert all_close(actual.persist() + 1, expected * 2)
