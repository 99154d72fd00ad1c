"""Each kind of array is read as the values that it stands for."""

import array
import math
import tracemalloc

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch
from ulpcmp import Quantized, all_close, assert_close, compare

VALUES = np.array([[0.5, 1, 2], [4, 2, 0.5]])
SMALL_FLOATS = ["bfloat16", "float8_e5m2", "float8_e4m3fn", "float8_e5m2fnuz", "float8_e4m3fnuz", "float8_e8m0fnu"]


def assert_holds(value, values):
    """Each element is seen, at its own place, and on either side."""
    values = np.asarray(values)
    assert_close(value, values, tolerance="abs=0")
    assert_close(values, value, tolerance="abs=0")
    for place in np.ndindex(values.shape):
        changed = values + 0.0
        changed[place] += 1
        assert compare(value, changed, tolerance="abs=0").first_failure["coordinates"] == list(place)


class OnlyDlpack:
    def __dlpack__(self, **options):
        return VALUES.__dlpack__(**options)

    def __dlpack_device__(self):
        return VALUES.__dlpack_device__()


def in_a_record(dtype):
    records = np.zeros(VALUES.shape, [("tag", "u1"), ("value", dtype)])
    records["value"] = VALUES
    return records["value"]


@pytest.mark.parametrize(
    "value",
    [
        VALUES.tolist(),
        np.asfortranarray(VALUES),
        VALUES[::-1, ::-1].copy()[::-1, ::-1],
        VALUES.repeat(2, 1)[:, ::2],
        VALUES.astype(">f2"),
        VALUES.astype(">c8"),
        np.frombuffer(b"." + VALUES.tobytes(), offset=1).reshape(2, 3),
        in_a_record("f4"),
        in_a_record(">f8"),
        np.asmatrix(VALUES),
        OnlyDlpack(),
        jnp.asarray(VALUES, "float32").T.T,
        torch.tensor(VALUES, requires_grad=True) * 1,
        torch.tensor(VALUES.T.copy()).T,
        torch.tensor(VALUES).to_sparse(),
        torch.tensor(-1j * VALUES).conj().imag,
        torch.tensor(VALUES).to(torch.complex32),
        *(VALUES.T.astype(getattr(ml_dtypes, name), order="C").T for name in [*SMALL_FLOATS, "float4_e2m1fn"]),
        *(jnp.asarray(VALUES, name) for name in [*SMALL_FLOATS, "float4_e2m1fn"]),
        *(torch.tensor(VALUES.T.copy()).to(getattr(torch, name)).T for name in SMALL_FLOATS),
        torch.quantize_per_tensor(torch.tensor(VALUES).float(), 0.25, 100, torch.quint8),
        torch.quantize_per_tensor(torch.tensor(VALUES).float(), 0.5, 2, torch.quint4x2),
        torch.quantize_per_channel(
            torch.tensor(VALUES).float(), torch.tensor([0.5, 0.25]), torch.tensor([-3, 7]), 0, torch.qint8
        ),
    ],
    ids=lambda value: f"{type(value).__name__}-{getattr(value, 'dtype', '')}",
)
def test_every_kind_of_array(value):
    assert_holds(value, VALUES)


def test_integers_bools_and_complex_values():
    assert_holds(np.array([-8, 7], ml_dtypes.int4), [-8, 7])
    assert_holds(jnp.asarray([15, 0], "uint4"), [15, 0])
    assert_holds(array.array("h", [-3, 4]), [-3, 4])
    assert_holds(torch.tensor([True, False]), [1, 0])
    assert_holds(torch.tensor([1 + 2j, 3j]).conj(), [1 - 2j, -3j])
    assert_holds(np.broadcast_to(np.float32(2), (2, 2)), [[2, 2], [2, 2]])
    assert not all_close(2**63 + 1, 2**63)
    assert not all_close(np.int8([2]), [2.4])
    assert not all_close([1 + 1j], [1])


def test_packed_fp4_has_two_values_in_a_byte():
    packed = torch.tensor([[0x21, 0x74], [0x0A, 0x35]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    values = np.array([[0.5, 1, 2, 6], [-1, 0, 3, 1.5]])
    assert_holds(packed, values)
    assert_holds(packed[:, 1:], values[:, 2:])
    assert_holds(packed.T, [[0.5, 1, -1, 0], [2, 6, 3, 1.5]])
    scales = torch.tensor([[2.0], [0.25]]).to(torch.float8_e8m0fnu)
    assert_holds(Quantized(packed, scales, block=32), values * [[2], [0.25]])


@pytest.mark.parametrize(("rows", "columns"), [(128, 8), (130, 3)])
@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e8m0fnu, ml_dtypes.float8_e4m3fn, np.float32])
def test_swizzled_scales(rows, columns, dtype):
    scales = 2.0 ** np.random.default_rng(0).integers(-3, 4, (rows, columns))
    padded = np.pad(scales, [(0, -rows % 128), (0, -columns % 4)], constant_values=1)
    tiles = padded.reshape(-1, 4, 32, padded.shape[1] // 4, 4).transpose(0, 3, 2, 1, 4).astype(dtype).reshape(-1, 16)
    codes, values = np.ones((rows, 32 * columns), np.int8), scales.repeat(32, 1)
    assert_close(Quantized(codes, tiles, block=32, swizzled=True), values, tolerance="abs=0")
    assert not all_close(Quantized(codes, tiles[::-1], block=32, swizzled=True), values)
    with pytest.raises(ValueError, match="one for each block"):
        all_close(Quantized(codes, tiles, block=32), values)


def test_masked_entries_are_left_out_and_no_others():
    masked = np.ma.array([1, math.nan, 3], mask=[0, 1, 0])
    for value in (masked, masked.astype(ml_dtypes.bfloat16), masked.astype(complex), masked[::-1].copy()[::-1]):
        assert compare(value, [1, 2, 3]).compared == compare([1, 2, 3], value).compared == 2
        assert_close([1, 2, 3], value)
        assert not all_close([1, 2, 4], value)
    assert compare(masked, masked[::-1], mask=[False, True, True]).compared == 1
    assert not all_close([np.array([1, 2, 4])], [masked])
    assert compare([1, 2], np.ma.masked).compared == 0
    codes = Quantized(np.ma.array(np.int8([2, 9]), mask=[0, 1]), 0.5)
    assert (all_close([1, 1], codes), all_close(codes, [1, 4.5])) == (True, False)


def test_more_than_eight_axes_are_flattened():
    expected = np.arange(2.0**9).reshape((2,) * 9)
    actual = np.asfortranarray(expected)
    actual[(0,) * 8 + (1,)] = 9
    result = compare(actual, expected)
    assert (result.first_failure["index"], result.failures) == (1, 1)
    assert np.array_equal(result.failure_mask(), actual != expected)
    assert result.to_dict()["findings"]


@pytest.mark.parametrize(
    "value",
    [
        "1",
        None,
        {1},
        [2**64],
        [2**53 + 1, 0.5],
        np.array(["1"]),
        np.zeros(1, np.longdouble),
        np.zeros(1, "M8[s]"),
        np.zeros(1, "V2"),
        np.zeros(1, ml_dtypes.float8_e4m3),
        torch.zeros(1, device="meta"),
        torch.empty(1, dtype=torch.uint4),
        torch.nested.nested_tensor([torch.zeros(1), torch.zeros(2)]),
    ],
    ids=lambda value: f"{type(value).__name__}-{getattr(value, 'dtype', '')}",
)
def test_the_rest_is_refused(value):
    with pytest.raises((TypeError, ValueError)):
        all_close(value, value)


def test_no_layout_is_copied():
    square = np.ones((1024, 1024), np.float32)
    views = [square.T, square[::-1], square.astype(">f4"), square.astype(ml_dtypes.bfloat16).T, 1.0]
    views += [torch.ones(1024, 1024, dtype=torch.bfloat16, requires_grad=True).T, jnp.ones((1024, 1024))]
    for view in views:
        assert_close(square, view)
        tracemalloc.start()
        assert_close(square, view)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < square.size // 8


@pytest.mark.parametrize("scale", [1e-60, -1e-42, 1e60])
def test_a_scale_that_float32_cannot_hold_is_refused(scale):
    for options in [{"scale": scale}, {"scale": [1, scale]}, {"scale": 1.0, "tensor_scale": scale}]:
        with pytest.raises(ValueError, match="normal range"):
            all_close(Quantized(np.int8([1, 2]), **options), Quantized(np.int8([9, 8]), **options), equal_nan=True)
