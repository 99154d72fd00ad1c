#!/usr/bin/env python3
"""Times the calls that accelerator tests make, from Python on one thread, against the time to read as many bytes.

Arguments choose the rows whose titles contain one of them. `benches/front_ends.py` publishes the whole table.
"""

import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
import ulpcmp
from numpy.typing import NDArray

SHAPE = (8192, 4096)
ROUNDS = 15


class Call(NamedTuple):
    title: str
    actual: Any
    expected: NDArray[Any]
    options: dict[str, Any]
    # For the verdict, and for the report with its norms.
    limits: tuple[float, float]


def calls() -> Iterator[Call]:
    dice = np.random.default_rng(0)
    sizes = np.exp(dice.uniform(-2, 2, SHAPE[1])).astype(np.float32)
    expected = dice.standard_normal(SHAPE, dtype=np.float32) * sizes
    noise = dice.uniform(-1, 1, SHAPE).astype(np.float32)

    def off_by(share: float, dtype: Any) -> NDArray[Any]:
        return (expected * (1 + np.float32(share) * noise)).astype(dtype)

    bf16, e4m3 = off_by(2**-9, ml_dtypes.bfloat16), ml_dtypes.float8_e4m3fn
    loose: dict[str, Any] = {"rtol": 1.6e-2, "atol": 1e-5}
    gated = loose | {"max_rel_l2": 1e-2}
    yield Call("f32", off_by(2**-22, np.float32), expected, {}, (1.5, 2.5))
    yield Call("both bf16", bf16, expected.astype(bf16.dtype), {}, (1.5, 5))
    yield Call("bf16", bf16, expected, loose, (1.5, 3.5))
    yield Call("f16", off_by(2**-12, np.float16), expected, {"rtol": 1e-3, "atol": 1e-5}, (1.5, 3.5))
    one_step = {"rtol": 0.13, "atol": 4e-3}
    yield Call("both e4m3, by `abs_rel`", off_by(2**-6, e4m3), expected.astype(e4m3), one_step, (3, 12))
    yield Call("bf16, with a gate on the L2 error", bf16, expected, gated, (2, 3.5))
    yield Call("the same, both transposed", bf16.T, expected.T, gated, (2.5, 4))
    yield Call("the same, for each row", bf16, expected, gated | {"each_slice": 0}, (3, 4.5))
    yield Call("the same, for each column", bf16, expected, gated | {"each_slice": 1}, (5, 6))
    is_seen = np.tile(np.tri(SHAPE[1], dtype=bool), (2, 1))
    scores = (np.where(is_seen, side, side.dtype.type(-1e4)) for side in (bf16, expected))
    yield Call("the same, with `ignore_below`", *scores, gated | {"ignore_below": -1e3}, (3, 5))
    yield Call("bf16, with a gate on the correlation", bf16, expected, loose | {"min_pearson": 0.999}, (5, 6))
    outliers = np.where(noise > 0.998, off_by(0.03, bf16.dtype), bf16)
    budget = loose | {"outlier_fraction": 1e-2, "outlier_limit": "abs_rel=1e-5:0.05"}
    yield Call("bf16, with a budget", outliers, expected, budget, (3, 6))

    rounded = {"tolerance": "ulp_error=0.501,saturating"}
    scales = np.abs(expected).max(0) / 127
    codes = np.rint(expected / scales).astype(np.int8)
    yield Call("i8, with a scale for each column", ulpcmp.Quantized(codes, scales), expected, rounded, (2.5, 8))
    groups = expected.reshape(SHAPE[0], -1, 32)
    scales = np.exp2(np.floor(np.log2(np.abs(groups).max(2))) - 2)
    codes = (groups / scales[..., None]).clip(-6, 6).astype(ml_dtypes.float4_e2m1fn).reshape(SHAPE)
    mxfp4 = ulpcmp.Quantized(codes, scales.astype(ml_dtypes.float8_e8m0fnu), block=32)
    yield Call("MXFP4", mxfp4, expected, rounded, (3, 8))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    assert work()
    return time.perf_counter() - start


def multiples(call: Call, memory: NDArray[np.uint64]) -> tuple[float, float]:
    actual, expected, options = call.actual, call.expected, call.options | {"threads": 1}
    parts = [actual.codes, actual.scale] if isinstance(actual, ulpcmp.Quantized) else [actual]
    as_many = memory[: sum(part.nbytes for part in [*parts, expected]) // memory.itemsize]

    def report() -> object:
        result = ulpcmp.compare(actual, expected, **options)
        return result.passed and result.norms

    works = [as_many.max, lambda: ulpcmp.all_close(actual, expected, **options), report]
    read, *ours = map(min, zip(*([seconds(work) for work in works] for _ in range(ROUNDS)), strict=True))
    return ours[0] / read, ours[1] / read


def rows(words: list[str]) -> Iterator[tuple[Call, tuple[float, float]]]:
    memory = np.ones(SHAPE, np.uint64).ravel()
    for call in calls():
        if not words or any(word in call.title for word in words):
            yield call, multiples(call, memory)


if __name__ == "__main__":
    for call, figures in rows(sys.argv[1:]):
        cells = (f"{figure:6.2f} of {limit:<4}" for figure, limit in zip(figures, call.limits, strict=True))
        print(f"{call.title:40}", *cells, flush=True)
