#!/usr/bin/env python3
"""Estimates the NEON inner loops with llvm-mca, and counts their calls, spills and per-lane moves.

usage: neon_estimates.py [CPU...]

Needs llvm-mca and llvm-cxxfilt of a recent LLVM, and the standard library for aarch64-unknown-linux-gnu.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TARGET = "aarch64-unknown-linux-gnu"
ROOT = Path(__file__).resolve().parent.parent
ASSEMBLY = ROOT / "target/neon/ulpcmp.s"
LOADED_BYTES = {"q": 16, "d": 8}


def run(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def loops(assembly: str) -> Iterator[tuple[str, list[str]]]:
    """Each innermost loop, with the name of its function."""
    function, labels = "", dict[str, int]()
    body: list[str] = []
    for line in assembly.splitlines():
        if line.startswith(".LBB"):
            labels[line.rstrip(":")] = len(body)
        elif line.endswith(":") and not line.startswith((".", "\t")):
            function, labels, body = line.rstrip(":"), {}, []
        elif re.match(r"\t[a-z]", line):
            body.append(line.strip())
            if line.split()[-1] in labels and re.match(r"\t(b|cb|tb)", line):
                yield function, body[labels[line.split()[-1]] :]
                labels = {}


def loaded_bytes(loop: list[str]) -> int:
    loads = (re.match(r"ld(u?r|p)\t([qd])\d+,.*\[x(?!29)", line) for line in loop)
    return sum(LOADED_BYTES[load[2]] * (2 if load[1] == "p" else 1) for load in loads if load)


def cycles(loop: list[str], cpu: str) -> float:
    text = re.sub(r"\.LBB\w+", "0", "\n".join(loop))
    summary = run("llvm-mca", f"-mtriple={TARGET}", f"-mcpu={cpu}", "-iterations=100", text=text)
    return int(re.findall(r"Total Cycles:\s+(\d+)", summary)[0]) / 100


def main() -> None:
    cpus = sys.argv[1:] or ["neoverse-n1", "neoverse-v2"]
    ASSEMBLY.parent.mkdir(parents=True, exist_ok=True)
    build = ["cargo", "rustc", "-q", "--release", "--lib", "--target", TARGET, "--target-dir", str(ASSEMBLY.parent)]
    run(*build, "--", f"--emit=asm={ASSEMBLY}", "-Ccodegen-units=1", "-Csymbol-mangling-version=v0")
    print("instructions calls spills lane-moves, cycles for 32 bytes loaded on", *cpus)
    for function, loop in loops(ASSEMBLY.read_text()):
        size = loaded_bytes(loop)
        is_vector_loop = size >= 16 and any(re.search(r"\.(16b|8h|4s|2d)", line) for line in loop)
        if not is_vector_loop or "Portable" in function:
            continue
        patterns = [r"^blr?\t", r"\t.*[qd]\d+, \[(sp|x29)", r"^[su]?mov\t.*\[\d+\]"]
        counts = [sum(bool(re.search(pattern, line)) for line in loop) for pattern in patterns]
        estimates = [f"{cycles(loop, cpu) * 32 / size:5.1f}" for cpu in cpus]
        name = re.sub(r"\b[a-z_]+::(?=\w)", "", run("llvm-cxxfilt", function).strip())
        print(f"{len(loop):4}", *(f"{count:3}" for count in counts), *estimates, name)


if __name__ == "__main__":
    main()
