"""Arrays on an NVIDIA GPU, in place: on the stand-in for its driver or, with ULPCMP_CUDA=1, on a real one."""

import ctypes
import functools
import os
import warnings
from pathlib import Path
from types import SimpleNamespace

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch
from devices import CupyArray, assert_same, install_cupy
from ulpcmp import _cuda, _pieces, _torch, all_close, assert_close, compare, tightest

IS_REAL = os.environ.get("ULPCMP_CUDA") == "1"
STAND_IN = str(Path(__file__).parents[3] / "target/debug/examples/libstand_in.so")

EXPECTED = np.random.default_rng(0).standard_normal((40, 70), np.float32)
RIGHT = EXPECTED * np.float32(1 + 1e-6)
WRONG = RIGHT.copy()
WRONG[8:16, 32:48] = 0

on_stand_in = pytest.mark.skipif(IS_REAL, reason="only the stand-in can be made to do this")


@pytest.fixture(autouse=True)
def driver(monkeypatch):
    """With the stand-in, the host's tensors count as those of GPU 0."""
    if not IS_REAL:
        install_cupy(monkeypatch)
        monkeypatch.setenv("ULPCMP_CUDA", "1")
        monkeypatch.setattr(_cuda, "_DRIVER", STAND_IN)
        monkeypatch.setattr(_torch, "_is_on_device", lambda _: True)
        monkeypatch.setattr(_torch, "cuda_ordinal", lambda _: 0)
        monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(cuda_stream=55))


@pytest.fixture
def copies(monkeypatch):
    """The pieces that have gone to the host."""
    origins, piece = [], _pieces.Pieces.piece
    monkeypatch.setattr(_pieces.Pieces, "piece", lambda self, origin: origins.append(origin) or piece(self, origin))
    return origins


def to_torch(values):
    bits = torch.from_numpy(values.view(f"i{values.itemsize}"))
    return bits.view(getattr(torch, values.dtype.name)).to("cuda" if IS_REAL else "cpu")


def to_cupy(values):
    return pytest.importorskip("cupy").asarray(values, order="K") if IS_REAL else CupyArray(values)


@pytest.fixture(params=["torch", "cupy", "jax"])
def move(request, monkeypatch):
    if request.param != "jax":
        return to_torch if request.param == "torch" else to_cupy
    kind = type(jnp.zeros(1))
    if not IS_REAL:
        export = kind.__dlpack__
        monkeypatch.setattr(kind, "__dlpack__", lambda self, stream: export(self))
        monkeypatch.setattr(kind, "__dlpack_device__", lambda _: (2, 0))
        monkeypatch.setattr(kind, "devices", lambda _: [SimpleNamespace(platform="gpu")])
    elif jnp.zeros(1).device.platform != "gpu":
        pytest.skip("this JAX has no CUDA")
    return jnp.asarray


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tolerance": "ulps=20", "outliers": 5, "outlier_limit": "abs=1", "max_zero_fraction": 0.01},
        {"tolerance": "any_finite", "max_rel_l2": 0.01, "min_cosine": 0.999},
        {"tolerance": "any_finite", "max_l2_ratio": 2, "baseline": RIGHT},
    ],
)
@pytest.mark.parametrize("view", [np.asarray, np.transpose])
def test_in_place_gives_the_result_of_the_host(move, copies, options, view):
    here = {name: view(value) if name == "baseline" else value for name, value in options.items()}
    there = {name: move(value) if name == "baseline" else value for name, value in here.items()}
    for values in (RIGHT, WRONG):
        sides, wanted = (move(view(values)), move(view(EXPECTED))), compare(view(values), view(EXPECTED), **here)
        copies.clear()
        found = compare(*sides, **there)
        assert found.passed == all_close(*sides, **there) == (values is RIGHT)
        assert not copies
        assert_same(found, wanted)
        assert found.findings == wanted.findings
    assert (found.failure_mask() == wanted.failure_mask()).all()


@pytest.mark.parametrize(
    "dtype", [np.float64, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, np.int16]
)
def test_types_against_a_float32_reference(copies, dtype):
    expected = EXPECTED * 30
    actual = expected.astype(dtype)
    sides = to_torch(actual), to_torch(expected)
    results = [(compare(*sides, **it), all_close(*sides, **it), it) for it in ({}, {"tolerance": "ulps=1"})]
    assert tightest(*sides, "ulps") == tightest(actual, expected, "ulps")
    assert not copies
    for found, passes, options in results:
        assert passes == found.passed
        assert_same(found, compare(actual, expected, **options))


def test_the_rest_goes_in_pieces():
    many = np.ones((2, 1 << 16), np.float32)
    calls = [
        (lambda values: (to_torch(values), to_torch(EXPECTED)), {"mask": EXPECTED != 0}),
        (lambda values: (to_torch(values), to_torch(EXPECTED)), {"tolerance": "ulp_error=20"}),
        (lambda values: (to_torch(values), to_torch(EXPECTED)), {"min_pearson": 0.99}),
        (lambda values: (to_torch(values)[:, ::2], to_torch(EXPECTED)[:, ::2]), {}),
        (lambda values: (to_torch(values), to_torch(np.asfortranarray(EXPECTED))), {}),
        (lambda values: (to_torch(values), EXPECTED), {}),
        # Every pair is a tie that passes, and the list overflows before the last one.
        (
            lambda values: (to_torch(np.append(many * 1.5, many[0, :1] * (1 if values is RIGHT else 9))), ones),
            {"tolerance": "rel=0.5"},
        ),
    ]
    ones = to_torch(np.ones(many.size + 1, np.float32))
    for sides, options in calls:
        assert_close(*sides(RIGHT), **options)
        with pytest.raises(AssertionError, match="FAILED"):
            assert_close(*sides(WRONG), **options)


def test_a_storage_that_has_shrunk_is_not_read():
    actual = to_torch(WRONG).clone()
    result = compare(actual, to_torch(EXPECTED))
    actual.untyped_storage().resize_(0)
    with pytest.raises(RuntimeError, match="out of bounds"):
        result.failure_mask()


def test_a_refusal_is_that_of_the_host():
    for side in (RIGHT, to_torch(RIGHT)):
        with pytest.raises(ValueError, match="baseline"):
            all_close(side, side, max_l2_ratio=2)


@pytest.mark.skipif(not IS_REAL, reason="it needs real streams")
def test_work_goes_behind_a_busy_stream():
    with torch.cuda.stream(torch.cuda.Stream()):
        actual, expected = to_torch(RIGHT), to_torch(EXPECTED)
        assert all_close(actual, expected)
        torch.cuda._sleep(10**9)
        assert not all_close(actual.zero_(), expected)


@on_stand_in
def test_work_goes_behind_the_stream_of_torch():
    actual, expected, nan = RIGHT.copy(), CupyArray(EXPECTED), np.array([np.nan], np.float32)
    ctypes.CDLL(STAND_IN).produce(*map(ctypes.c_size_t, (actual.ctypes.data, nan.ctypes.data, 4, 55)))
    assert all_close(CupyArray(actual), expected)
    assert not all_close(to_torch(actual), expected)
    assert expected.streams == [1, 55]


@on_stand_in
def test_a_cuda_error_is_raised():
    sides = CupyArray(RIGHT), CupyArray(EXPECTED)
    assert_close(*sides)
    ctypes.CDLL(STAND_IN).fail_call(5)
    with pytest.raises(RuntimeError, match="CUDA_ERROR_ILLEGAL_ADDRESS in cuStreamSynchronize"):
        assert_close(*sides)


@on_stand_in
@pytest.mark.parametrize("path", ["no-such-driver", STAND_IN])
def test_kernels_that_do_not_load_or_are_wrong_give_one_warning(monkeypatch, path):
    monkeypatch.setattr(_cuda, "_gpu", functools.cache(_cuda._gpu.__wrapped__))
    monkeypatch.setattr(_cuda, "_DRIVER", path)
    ctypes.CDLL(STAND_IN).lose_a_warp(True)
    with warnings.catch_warnings(record=True, action="always") as caught:
        verdicts = [all_close(CupyArray(values), CupyArray(EXPECTED)) for values in (RIGHT, WRONG)]
    ctypes.CDLL(STAND_IN).lose_a_warp(False)
    assert verdicts == [True, False]
    assert ["to the host" in str(warning.message) for warning in caught] == [True]


@on_stand_in
def test_it_is_off_by_default(monkeypatch):
    monkeypatch.delenv("ULPCMP_CUDA")
    actual = CupyArray(RIGHT)
    assert_close(actual, CupyArray(EXPECTED))
    assert actual.fetched and not actual.streams
