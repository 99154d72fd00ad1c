"""The verdicts of exact arithmetic, through Python."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from ulpcmp import Quantized, all_close, compare

TYPES = {
    "bf16": ml_dtypes.bfloat16,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "e2m1": ml_dtypes.float4_e2m1fn,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "i4": ml_dtypes.int4,
    "u4": ml_dtypes.uint4,
}


def values(name, *bits):
    dtype = np.dtype(TYPES.get(name) or f"{name[0]}{int(name[1:]) // 8}")
    return np.array([int(word, 16) for word in bits], f"u{dtype.itemsize}").view(dtype)


def rule(expected_type, actual_type, tolerance, expected, actual):
    return values(actual_type, actual), values(expected_type, expected), tolerance


def scaled(expected_type, code_type, scale_type, tolerance, expected, code, scale, zero_point):
    actual = Quantized(values(code_type, code), values(scale_type, scale), int(zero_point) or None)
    return actual, values(expected_type, expected), tolerance


def complex_(expected_type, actual_type, tolerance, *parts):
    actual, expected = values(actual_type, *parts[2:]), values(expected_type, *parts[:2])
    return actual.view(f"c{actual.nbytes}"), expected.view(f"c{expected.nbytes}"), tolerance


@pytest.mark.parametrize(
    ("name", "read", "least"), [("rule", rule, 5000), ("scaled", scaled, 1000), ("complex", complex_, 1000)]
)
def test_every_line(name, read, least):
    text = (Path(__file__).parents[3] / f"tests/vectors/{name}.tsv").read_text()
    lines = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    assert len(lines) >= least
    for *columns, verdict in lines:
        actual, expected, tolerance = read(*columns)
        verdicts = (
            all_close(actual, expected, tolerance=tolerance),
            compare(actual, expected, tolerance=tolerance).passed,
        )
        assert verdicts == (verdict == "pass",) * 2, columns
