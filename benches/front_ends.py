#!/usr/bin/env python3
"""Times the command and the Python package beside their peers, and rewrites their tables in the manual.

It needs the package, PyTorch, ml_dtypes, safetensors and GNU time installed, and 7 GiB in the temporary folder.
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

import calls as accelerator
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
    actual[9000:9016, 500:564] = 0
    np.save(folder / "tile.npy", actual)
    small = {f"layers.{layer}": dice.standard_normal((8, 16), dtype=np.float32) for layer in range(10_000)}
    save_file(small, folder / "small.safetensors")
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
    # Each has its title, its arguments, its exit status, and its target in multiples of `cat`.
    cases = [
        ("two .npy files of 1 GiB that pass", "e.npy a.npy", 0, 2.5),
        ("one tile fails, and is diagnosed", "e.npy tile.npy", 1, None),
        ("with a gate for each column", "e.npy a.npy --max-rel-l2 1e-3 --each-slice 1", 0, None),
        ("with the tightest bound", "e.npy a.npy --tightest abs", 0, None),
        ("the same under a budget", "e.npy a.npy --tightest abs --outlier-fraction 1e-3 --outlier-abs 1", 0, None),
        ("one in Fortran order", "e.npy fortran.npy", 0, 2.5),
        ("one deflated", "e.npy a.npz", 0, None),
        ("10,000 tensors of 128 values, as safetensors", "small.safetensors small.safetensors", 0, None),
    ]
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_dumps(folder)
        for title, arguments, status, most_cats in cases:
            words = arguments.split()
            cat = ["cat", *words[:2]]
            rounds = [(run(cat, folder, 0)[0], *run([program, *words], folder, status)) for _ in range(ROUNDS)]
            reads, times, sizes = zip(*rounds, strict=True)
            seconds, cats, size = min(times), min(times) / min(reads), max(sizes)
            ratio = "" if "small" in arguments else against(cats, f"{cats:.1f}", most=most_cats)
            rows.append([title, f"{seconds:.2f}", ratio, f"{size:.0f}"])
    return table(["Inputs", "Seconds", "× `cat` of both", "MiB"], rows)


def fastest(works: list[Callable[[], object]], number: int, rounds: int = 3 * ROUNDS) -> list[float]:
    times = [[timeit.timeit(work, number=number) / number for work in works] for _ in range(rounds)]
    return [min(of_work) for of_work in zip(*times, strict=True)]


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


def python_row(count: int, least_torch: float | None, least_numpy: float | None) -> list[str]:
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
        f"{extra:.2f}",
    ]


def python() -> str:
    peers = [f"numpy {np.__version__} ÷ ours", f"torch {torch.__version__.partition('+')[0]} ÷ ours"]
    rows = [python_row(8, None, None), python_row(1 << 15, None, None), python_row(1 << 24, 20, 5)]
    return table(["f32 pairs", "µs on arrays", "µs on tensors", *peers, "Extra MiB"], rows)


def calls() -> str:
    def cells(call: accelerator.Call, figures: tuple[float, float]) -> list[str]:
        return [against(it, f"{it:.1f}", most=most) for it, most in zip(figures, call.limits, strict=True)]

    rows = [[call.title, *cells(call, figures)] for call, figures in accelerator.rows([])]
    return table(["× read time", "The verdict", "The report with its norms"], rows)


def headline_row(call: accelerator.Call) -> list[str]:
    actual, expected = call.actual, call.expected
    bound = {"rtol": call.options.get("rtol", 1.3e-6), "atol": call.options.get("atol", 1e-5)}
    most = call.options.get("max_rel_l2")
    wide = torch.from_numpy(expected)
    own = torch.from_numpy(actual.astype(np.float32)).to(getattr(torch, actual.dtype.name))

    def by_numpy() -> None:
        widened = actual.astype(np.float32, copy=False)
        assert np.allclose(widened, expected, **bound)
        assert most is None or np.linalg.norm(widened - expected) <= most * np.linalg.norm(expected)

    def by_torch() -> None:
        torch.testing.assert_close(own, wide, check_dtype=False, **bound)
        assert most is None or torch.dist(own.float(), wide) <= most * wide.norm()

    memory = np.ones((actual.nbytes + expected.nbytes) // 8, np.uint64)
    works = [memory.max, lambda: ulpcmp.assert_close(actual, expected, threads=1, **call.options), by_numpy, by_torch]
    return [call.title, *(f"{seconds * 1e3:.1f}" for seconds in fastest(works, 1, ROUNDS))]


def headline() -> str:
    torch.set_num_threads(1)
    titles = ("f32", "bf16", "bf16, with a gate on the L2 error")
    rows = [headline_row(call) for call in accelerator.calls() if call.title in titles]
    return table(["Milliseconds", "Only reading", "ulpcmp", "numpy", "PyTorch"], rows)


def main() -> None:
    for part in (calls, python, command, headline):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            page = ROOT / ("README.md" if part is headline else "docs/performance.md")
            before, start, rest = page.read_text(encoding="utf-8").partition(f"<!-- {part.__name__} -->\n")
            figures = part()
            page.write_text(before + start + figures + rest[rest.index("<!-- end -->") :], encoding="utf-8")
            print(figures)


if __name__ == "__main__":
    main()
