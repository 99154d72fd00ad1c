"""Arrays on a device go to the host in pieces, and get the results of the same arrays in memory."""

import tracemalloc
from types import SimpleNamespace

import dask.array as da
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch
from devices import CupyArray, assert_same, install_cupy
from ulpcmp import Accumulator, Quantized, _pieces, _torch, all_close, assert_close, compare

RANDOM = np.random.default_rng(0)
EXPECTED = RANDOM.standard_normal((6, 10, 70), np.float32)
RIGHT = EXPECTED * np.float32(1 + 1e-6)
WRONG = RIGHT.copy()
WRONG[4, 2:5, 30:40] = 0


@pytest.fixture(autouse=True)
def cupy(monkeypatch):
    install_cupy(monkeypatch)
    monkeypatch.delenv("ULPCMP_CUDA", raising=False)


@pytest.fixture(params=[300, 2000, 20_000])
def most_bytes(request, monkeypatch):
    monkeypatch.setattr(_pieces, "_MOST_BYTES", request.param)
    return request.param


def moved(options):
    return {name: CupyArray(value) if isinstance(value, np.ndarray) else value for name, value in options.items()}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tolerance": "ulps=20", "outliers": 5, "outlier_limit": "abs=1"},
        {"tolerance": "any_finite", "min_pearson": 0.9999, "max_rel_l2": 0.01, "each_slice": 1},
        {"tolerance": "any_finite", "max_l2_ratio": 2, "baseline": RIGHT},
        {"mask": RANDOM.random((6, 1, 70)) < 0.7},
        {"bounds": np.full((1, 10, 70), 0.01, np.float16)},
    ],
)
def test_pieces_give_the_result_of_the_whole(most_bytes, options):
    for values in (RIGHT, WRONG):
        actual = CupyArray(values)
        found, wanted = compare(actual, CupyArray(EXPECTED), **moved(options)), compare(values, EXPECTED, **options)
        assert found.passed == all_close(actual, EXPECTED, **options) == (values is RIGHT)
        assert_same(found, wanted)
        assert 0 < max(actual.fetched) <= most_bytes / 2
    assert (found.failure_mask() == wanted.failure_mask()).all()
    assert (found.step_distances() == wanted.step_distances()).all()
    assert found.histogram() == wanted.histogram()


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (WRONG.reshape(2, 3, 2, 5, 2, 5, 7, 1, 1), EXPECTED.reshape(2, 3, 2, 5, 2, 5, 7, 1, 1)),
        (WRONG.T, EXPECTED.T),
        (WRONG.astype(ml_dtypes.bfloat16), EXPECTED),
        (WRONG.astype(ml_dtypes.bfloat16), EXPECTED.astype(np.complex64)),
        (WRONG > 0, (EXPECTED > 0).astype(np.int32)),
        (WRONG, np.ma.masked_less(EXPECTED, 0)),
        (WRONG, 0.0),
        (np.array(1.0), 2.0),
    ],
)
def test_shapes_and_types(most_bytes, actual, expected):
    found = compare(CupyArray(actual), expected)
    assert not found.passed
    assert_same(found, compare(actual, expected))
    assert all_close(CupyArray(actual), actual)


def test_no_block_is_cut(most_bytes):
    codes, scales = RANDOM.integers(-9, 9, (6, 10, 70), np.int8), RANDOM.random((2, 4, 3), np.float32)
    there, here = (Quantized(move(codes), move(scales), block=(4, 3, 32)) for move in (CupyArray, np.asarray))
    assert_same(compare(there, EXPECTED), compare(here, EXPECTED))
    assert all_close(there, here)
    streams = Accumulator(), Accumulator()
    for stream, actual in zip(streams, (there, here), strict=True):
        stream.update(actual, EXPECTED)
    assert_same(*(stream.result() for stream in streams))


@pytest.mark.parametrize("shape", [None, (12, 10, 70)])
@pytest.mark.parametrize("options", [{}, {"max_rel_l2": 0.01, "each_slice": 2}])
def test_accumulators(most_bytes, shape, options):
    def result(move):
        stream = Accumulator(shape, **options)
        for start, values in ((0, RIGHT), (6, WRONG)):
            stream.update(move(values), EXPECTED, origin=shape and (start, 0, 0))
        return stream.result()

    assert_same(result(CupyArray), result(np.asarray))


def test_tensors(most_bytes, monkeypatch):
    wrong, expected = torch.from_numpy(WRONG), torch.from_numpy(EXPECTED)
    packed = torch.from_numpy(RANDOM.integers(0, 256, (6, 10, 35), np.uint8)).view(torch.float4_e2m1fn_x2)
    negated = torch.complex(wrong, -wrong).conj().imag
    tensors = [wrong.bfloat16(), wrong.to(torch.float8_e4m3fn), wrong.to_sparse(), packed, negated]
    wanted = [compare(tensor, expected) for tensor in tensors]
    monkeypatch.setattr(_torch, "_is_on_device", lambda _: True)
    for tensor, result in zip(tensors, wanted, strict=True):
        assert_same(compare(tensor, expected), result)
        assert all_close(tensor, tensor)


def test_jax_arrays(most_bytes, monkeypatch):
    actual, wanted = jnp.asarray(WRONG), compare(WRONG, EXPECTED)
    monkeypatch.setattr(type(actual), "devices", lambda _: [SimpleNamespace(platform="tpu")])
    found = compare(actual, EXPECTED)
    assert_same(found, wanted)
    assert "only the part" in str(found)


def test_a_device_that_has_only_dlpack():
    class OnlyDlpack:
        def __dlpack__(self, dl_device, **_):
            assert dl_device == (1, 0)
            return WRONG.__dlpack__()

        def __dlpack_device__(self):
            return 10, 0

    assert_same(compare(OnlyDlpack(), EXPECTED), compare(WRONG, EXPECTED))


def test_beside_dask_and_sequences(most_bytes):
    for expected in (da.from_array(EXPECTED, 5), list(EXPECTED)):
        assert all_close(CupyArray(RIGHT), expected)
        assert not all_close(CupyArray(WRONG), expected)


def test_an_error_of_the_device_is_raised(most_bytes, monkeypatch):
    def get(self, out):
        self.fetched.append(out)
        if len(self.fetched) > 1:
            raise MemoryError("an illegal memory access")
        out[...] = self.values
        return out

    monkeypatch.setattr(CupyArray, "get", get)
    with pytest.raises(MemoryError, match="illegal"):
        assert_close(CupyArray(RIGHT), EXPECTED)


def test_a_change_on_the_device_is_noticed(most_bytes):
    actual = CupyArray(WRONG.copy())
    result = compare(actual, EXPECTED)
    actual.values[...] = RIGHT
    with pytest.raises(RuntimeError, match="have changed"):
        result.failure_mask()


def test_the_memory_of_the_host_is_bounded():
    ones = CupyArray(np.broadcast_to(np.float64(1), (1, 20 << 20)))
    tracemalloc.start()
    assert all_close(ones, ones)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 80 << 20
