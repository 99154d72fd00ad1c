#!/usr/bin/env python3
"""Times the command and the Python package beside their peers, and rewrites their tables in docs/performance.md.

It needs the package, PyTorch, safetensors and GNU time installed, and 7 GiB in the temporary folder.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import ulpcmp
from safetensors.numpy import save_file

ROOT = Path(__file__).parents[1]
ROUNDS = 7


def against(figure: float, text: str, *, most: float | None = None, least: float | None = None) -> str:
    if most is None and least is None:
        return text
    is_met = figure <= most if most is not None else figure >= (least or 0)
    target = f"{text} (≤ {most})" if most is not None else f"{text} (≥ {least})"
    return target if is_met else f"**{target} missed**"


def table(titles: list[str], rows: list[list[str]]) -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    lines = [f"| {' | '.join(row)} |" for row in [titles, ["---"] * len(titles), *rows]]
    return "\n".join(
        [f"Measured on {cpu[1] if cpu else 'an unknown CPU'} with {os.cpu_count()} cores.", "", *lines, ""]
    )


def write_dumps(folder: Path) -> None:
    dice = np.random.default_rng(0)
    expected = dice.standard_normal((1 << 14, 1 << 14), dtype=np.float32)
    actual = np.nextafter(expected, np.float32(9))
    np.save(folder / "e.npy", expected)
    np.save(folder / "a.npy", actual)
    np.save(folder / "fortran.npy", np.asfortranarray(actual))
    np.savez_compressed(folder / "a.npz", actual)
    np.save(folder / "scaled.npy", actual * 2)
    actual[9000:9016, 500:564] = 0
    np.save(folder / "tile.npy", actual)
    small = {f"layers.{layer}": dice.standard_normal((8, 16), dtype=np.float32) for layer in range(10_000)}
    save_file(small, folder / "small.safetensors")
    np.savez_compressed(folder / "small.npz", **small)
    (folder / "small").mkdir()
    for name, values in small.items():
        np.save(folder / f"small/{name}.npy", values)
    os.sync()


def run(command: list[str], folder: Path, status: int) -> tuple[float, float]:
    """The seconds, and the most resident MiB."""
    start = time.perf_counter()
    measured = ["time", "-qf%M", *command]
    ended = subprocess.run(measured, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    assert ended.returncode == status, ended
    return seconds, int(ended.stderr) / 1024


def command() -> str:
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "ulpcmp-cli"], cwd=ROOT, check=True)
    program = str(ROOT / "target/release/ulpcmp")
    # Each has its title, its files, its exit status, and its targets in seconds and in multiples of `cat`.
    cases = [
        ("two .npy files of 1 GiB that pass", "e.npy a.npy", 0, None, 2.5),
        ("one tile fails, and is diagnosed", "e.npy tile.npy", 1, None, 2.5),
        ("every pair fails", "e.npy scaled.npy", 1, None, 2.5),
        ("both in Fortran order", "fortran.npy fortran.npy", 0, None, 2.5),
        ("one in Fortran order", "e.npy fortran.npy", 0, None, 2.5),
        ("one deflated", "e.npy a.npz", 0, None, None),
        ("10,000 tensors of 128 values, as safetensors", "small.safetensors small.safetensors", 0, 1, None),
        ("the same with `--json`", "small.safetensors small.safetensors --json", 0, 1, None),
        ("the same as a folder of .npy files", "small small", 0, 1, None),
        ("the same as a deflated .npz", "small.npz small.npz", 0, 1, None),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_dumps(folder)
        for title, arguments, status, most_seconds, most_cats in cases:
            words = arguments.split()
            cat = ["cat", *(words if most_seconds is None else [os.devnull])]
            rounds = [(run(cat, folder, 0)[0], *run([program, *words], folder, status)) for _ in range(ROUNDS)]
            reads, times, sizes = zip(*rounds, strict=True)
            seconds, cats, size = min(times), min(times) / min(reads), max(sizes)
            ratio = against(cats, f"{cats:.1f}", most=most_cats) if most_seconds is None else ""
            timing = against(seconds, f"{seconds:.2f}", most=most_seconds)
            rows.append([title, timing, ratio, against(size, f"{size:.0f}", most=128)])
    return table(["Inputs", "Seconds", "× `cat` of both", "MiB"], rows)


def fastest(works: list[Callable[[], object]], number: int) -> list[float]:
    rounds = [[timeit.timeit(work, number=number) / number for work in works] for _ in range(3 * ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def extra_mebibytes(work: Callable[[], object]) -> float:
    """How far the resident memory rises. That counts the native module's too, which tracemalloc cannot see."""

    def kibibytes(name: str) -> int:
        found = re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())
        assert found
        return int(found[1])

    Path("/proc/self/clear_refs").write_text("5")
    before = kibibytes("VmRSS")
    work()
    return max(kibibytes("VmHWM") - before, 0) / 1024


def python_row(count: int, least_torch: float | None, least_numpy: float | None, most_mib: float | None) -> list[str]:
    expected = np.random.default_rng(0).standard_normal(count, dtype=np.float32)
    actual = np.nextafter(expected, np.float32(9))
    tensors = torch.from_numpy(actual), torch.from_numpy(expected)

    def by_numpy() -> None:
        assert np.allclose(actual, expected, rtol=1.3e-6, atol=1e-5)

    works: list[Callable[[], object]] = [
        lambda: ulpcmp.assert_close(actual, expected, rtol=1.3e-6, atol=1e-5),
        lambda: ulpcmp.assert_close(*tensors),
        lambda: torch.testing.assert_close(*tensors),
        by_numpy,
    ]
    works[0]()
    extra = extra_mebibytes(works[0])
    on_arrays, on_tensors, by_torch, numpy_time = fastest(works, max(1, min(1000, (1 << 20) // count)))
    return [
        f"{count:,}",
        f"{on_arrays * 1e6:,.1f}",
        f"{on_tensors * 1e6:,.1f}",
        against(numpy_time / on_arrays, f"{numpy_time / on_arrays:.1f}", least=least_numpy),
        against(by_torch / on_tensors, f"{by_torch / on_tensors:.1f}", least=least_torch),
        against(extra, f"{extra:.2f}", most=most_mib),
    ]


def python() -> str:
    peers = [f"numpy {np.__version__} ÷ ours", f"torch {torch.__version__.partition('+')[0]} ÷ ours"]
    rows = [python_row(8, None, 1, None), python_row(1 << 15, None, None, None), python_row(1 << 24, 20, 5, 1)]
    return table(["f32 pairs", "µs on arrays", "µs on tensors", *peers, "Extra MiB"], rows)


def main() -> None:
    page = ROOT / "docs/performance.md"
    for part in (python, command):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            before, start, rest = page.read_text(encoding="utf-8").partition(f"<!-- {part.__name__} -->\n")
            figures = part()
            page.write_text(before + start + figures + rest[rest.index("<!-- end -->") :], encoding="utf-8")
            print(figures)


if __name__ == "__main__":
    main()
