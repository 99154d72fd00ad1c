#!/usr/bin/env python3
"""Times numpy.allclose and torch.testing.assert_close, on one thread, on the data of the benchmarks."""

import timeit
from collections.abc import Callable

import numpy as np
import torch

ABS, REL = 1e-5, 1.3e-6


def noise(length: int, stream: int) -> np.ndarray:
    """As in common/mod.rs."""
    x = (np.arange(length, dtype=np.uint64) + np.uint64(1 + (stream << 40))) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def close_f32(length: int) -> tuple[np.ndarray, np.ndarray]:
    sums = noise(length, 0).view(np.uint16).reshape(-1, 4).sum(axis=1)
    expected = ((sums - 131_070.3) / 32_768.0).astype(np.float32)
    drift = (noise(length, 1) % np.uint64(3)).astype(np.uint32)
    return expected, (expected.view(np.uint32) + drift).view(np.float32)


def measure(length: int, repeats: int) -> None:
    expected, actual = close_f32(length)
    expected_tensor, actual_tensor = torch.from_numpy(expected), torch.from_numpy(actual)

    def by_numpy() -> None:
        assert np.allclose(actual, expected, rtol=REL, atol=ABS)

    def by_torch() -> None:
        torch.testing.assert_close(actual_tensor, expected_tensor, rtol=REL, atol=ABS)

    peers: dict[str, Callable[[], None]] = {f"numpy {np.__version__}": by_numpy, f"torch {torch.__version__}": by_torch}
    for name, work in peers.items():
        seconds = min(timeit.repeat(work, number=1, repeat=repeats))
        print(f"{length:>9} pairs  {name:<14} {seconds * 1e9 / length:.2f} ns for each pair")


if __name__ == "__main__":
    torch.set_num_threads(1)
    measure(32_768, 2000)
    measure(1 << 26, 5)
