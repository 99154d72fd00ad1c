#!/usr/bin/env python3
"""Runs the benchmarks, and writes their figures into docs/performance.md, its chart and the README.

Needs matplotlib. Each part replaces the text between its pair of markers in a page.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "target/benchmarks.tsv"
CONDITIONS = ROOT / "target/benchmarks.json"
CRATES = ["approx", "float-cmp", "float_eq"]
BACKENDS = {"avx512": "AVX-512", "avx2": "AVX2", "neon": "NEON", "portable": "portable"}
OPERATIONS = ["all_close", "report", "norms"]

# The most that some work may take on an input, as a multiple of the read time.
LIMITS = {
    ("f32", "all_close"): 1.3,
    ("f32", "report"): 2.5,
    ("f32", "norms"): 6,
    ("both column-major", "all_close"): 1.5,
    ("one side column-major", "all_close"): 4,
    ("one side channels-last", "all_close"): 4,
    ("padded rows of 256", "all_close"): 2.5,
    ("rows of 3 with a pitch of 4", "all_close"): 8,
    ("every other element", "all_close"): 8,
    ("all fail", "report"): 8,
    ("half NaNs", "all_close"): 2.5,
    ("half masked", "all_close"): 2.5,
    ("on a bound for each element", "all_close"): 16,
    ("on an abs bound", "all_close"): 2.5,
    ("ties on a rate that is no f32", "report"): 100,
    ("differences beyond f32", "report"): 100,
    ("ReLU under `ulp_error` or `abs`", "report"): 16,
    ("complex f32", "all_close"): 4,
}
LEAST_LEAD = 12
MOST_DIAGNOSIS_MS = 2000


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    fields = dict(re.findall(r"^(\w[\w ]*?)\s*: (.+)$", info.read_text() if info.exists() else "", re.MULTILINE))
    name = fields.get("model name") or platform.processor() or platform.machine()
    # Under a hypervisor, the name alone may not tell the generation.
    codes = [f"{key} {fields[key]}" for key in ["cpu family", "model", "CPU part"] if key in fields]
    return f"{name} ({', '.join(codes).replace('cpu ', '')})" if codes else name


def cpu_seconds_of_others() -> float:
    """The CPU time of all other programs so far, or 0 where the system does not tell."""
    stat = Path("/proc/stat")
    if not stat.exists():
        return 0
    user, nice, system = map(int, stat.read_text().split()[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def measure(seconds: float) -> None:
    """A shared machine is slow for seconds at a time, so this runs as many rounds as fit, and at least one."""
    bench = ["cargo", "bench", "--quiet", "--manifest-path", "benches/Cargo.toml"]
    subprocess.run([*bench, "--no-run"], cwd=ROOT, check=True)
    c_calls = subprocess.check_output(["cargo", "bench", "--quiet", "-p", "ulpcmp-capi"], cwd=ROOT, text=True)
    deadline = time.monotonic() + seconds
    RESULTS.parent.mkdir(exist_ok=True)
    for stale in [RESULTS, CONDITIONS]:
        stale.unlink(missing_ok=True)
    environment = os.environ | {"RUST_ULPCMP_RESULTS": str(RESULTS)}
    others, rounds = cpu_seconds_of_others(), list[float]()
    while not rounds or time.monotonic() + max(rounds) < deadline:
        start = time.monotonic()
        command = [*bench, "--", "--discard-baseline"]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit("\n".join(done.stderr.splitlines()[-12:]))
        rounds.append(time.monotonic() - start)
        print(f"round {len(rounds)} took {rounds[-1]:.0f} s", flush=True)
    conditions = {
        "cpu": cpu_name(),
        "cores": os.cpu_count(),
        "rust": subprocess.check_output(["rustc", "--version"], cwd=ROOT, text=True).split()[1],
        "rounds": len(rounds),
        "c_calls": [line.split("\t") for line in c_calls.splitlines()],
        "was_busy": cpu_seconds_of_others() - others > 0.1 * sum(rounds),
    }
    CONDITIONS.write_text(json.dumps(conditions))


@dataclass
class Result:
    """A line of benches/common/stopwatch.rs."""

    section: str
    pairs: int
    nanoseconds: float


class Run:
    """The fastest time of each input and contender, in the benchmarks' order."""

    def __init__(self) -> None:
        if not CONDITIONS.exists():
            raise SystemExit("there is no finished run to publish")
        self.conditions = json.loads(CONDITIONS.read_text())
        self.results: dict[tuple[str, str], Result] = {}
        for line in RESULTS.read_text(encoding="utf-8").splitlines():
            section, name, pairs, contender, nanoseconds = line.split("\t")
            kept = self.results.setdefault((name, contender), Result(section, int(pairs), float(nanoseconds)))
            kept.nanoseconds = min(kept.nanoseconds, float(nanoseconds))
        self.backends = [backend for backend in BACKENDS if ("f32", f"all_close {backend}") in self.results]
        self.best = self.backends[0]
        if lost := {name for name, _ in LIMITS} - {name for name, _ in self.results}:
            raise SystemExit(f"no input has the names {lost}, which have targets")

    def inputs(self, section: str) -> list[str]:
        return list(dict.fromkeys(name for (name, _), result in self.results.items() if result.section == section))

    def each(self, name: str, contender: str) -> float:
        """Nanoseconds for each pair."""
        result = self.results[name, contender]
        return result.nanoseconds / result.pairs

    def ratio(self, name: str, contender: str, base: str = "read") -> float:
        return self.each(name, contender) / self.each(name, base)

    def lead(self, work: str) -> float:
        """How many times as fast as the fastest crate a verdict is."""
        return min(self.ratio("f32", f"{work} {crate}", f"{work} {self.best}") for crate in CRATES)

    def cell(self, name: str, work: str, who: str = "ulpcmp") -> str:
        """A multiple of the read time. Limits bind only the detected back end."""
        if (name, f"{work} {who}") not in self.results:
            return ""
        limit = LIMITS.get((name, work)) if who in ("ulpcmp", self.best) else None
        return judged(self.ratio(name, f"{work} {who}"), limit)


def judged(value: float, limit: float | None, *, at_least: bool = False) -> str:
    """A figure beside any limit."""
    if limit is None:
        return figure(value)
    text = f"{figure(value)} ({'≥' if at_least else '≤'} {limit:g})"
    return text if (value >= limit if at_least else value <= limit) else f"**{text} missed**"


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(*rows: list[str]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def by_read_time(run: Run, section: str) -> str:
    rows = ([name, *(run.cell(name, work) for work in OPERATIONS)] for name in run.inputs(section))
    return table(["× read time", *(f"`{work}`" for work in OPERATIONS)], *rows)


def caveat(run: Run) -> str:
    return "**Provisional:** other programs ran during the benchmarks.\n\n" if run.conditions["was_busy"] else ""


def machine(run: Run) -> str:
    text = "Measured on {cpu} with {cores} cores, by Rust {rust} for the default target CPU. Rounds: {rounds}."
    return f"{caveat(run)}{text.format(**run.conditions)}\nThe detected back end is {BACKENDS[run.best]}.\n"


def peers(run: Run) -> str:
    works = ["all_close", "ulps", "report", "norms"]
    labels = {backend: f"ulpcmp, {BACKENDS[backend]}" for backend in run.backends}
    labels |= {loop: f"{loop} loop" for loop in ["branch-free", "plain"]} | {crate: f"`{crate}`" for crate in CRATES}
    leads = [judged(run.lead(work), LEAST_LEAD, at_least=True) for work in works[:2]]
    return table(
        ["× read time", "`all_close` by `abs_rel`", "`all_close` by `ulps`", "`report`", "`norms`"],
        *([label, *(run.cell("f32", work, who) for work in works)] for who, label in labels.items()),
        ["the fastest crate ÷ ulpcmp", *leads, "", ""],
    )


def lengths(run: Run) -> str:
    def row(name: str) -> list[str]:
        result = run.results[name, "all_close ulpcmp"]
        others = (run.ratio(name, f"all_close {who}", "all_close ulpcmp") for who in ["plain", "all-cores"])
        return [f"{result.pairs:,}", *map(figure, [result.nanoseconds, *others])]

    return table(["Pairs", "ns", "A plain loop ÷ that", "All cores ÷ that"], *map(row, run.inputs("lengths")[::3]))


def layouts(run: Run) -> str:
    return by_read_time(run, "layouts")


def awkward(run: Run) -> str:
    return by_read_time(run, "awkward")


def diagnosis(run: Run) -> str:
    """The slowest finding for each size."""
    results = {name: run.results[name, "diagnose"] for name in run.inputs("diagnosis")}
    slowest = {results[name].pairs: name for name in sorted(results, key=lambda name: results[name].nanoseconds)}
    limits = {max(slowest): MOST_DIAGNOSIS_MS}
    rows = ([name, judged(results[name].nanoseconds / 1e6, limits.get(pairs))] for pairs, name in slowest.items())
    return table(["The slowest finding, and its f32 pairs", "ms"], *rows)


def presets(run: Run) -> str:
    names = [who for name, who in run.results if name == "presets" and who != "read"]
    return table(["", *names], ["× read time", *(figure(run.ratio("presets", who)) for who in names)])


def c_calls(run: Run) -> str:
    rows: dict[str, list[str]] = {}
    for call, _, ratio in run.conditions["c_calls"]:
        rows.setdefault(call, [call]).append(figure(float(ratio)))
    lengths = dict.fromkeys(f"{int(pairs):,} pairs" for _, pairs, _ in run.conditions["c_calls"])
    return table(["× the time in Rust", *lengths], *rows.values())


def crates(run: Run) -> str:
    # The lesser of the two, since the crates' times vary widely with the rule and the CPU.
    lead = int(min(run.lead("all_close"), run.lead("ulps")))
    return (
        f"{caveat(run)}In Rust, on f32 pairs in the cache, a verdict is at least {lead} times as fast as the fastest of\n"
        "`approx`, `float-cmp` and `float_eq`.\n"
    )


def chart(run: Run, path: Path) -> None:
    curves = {"read": "reading alone", "all_close ulpcmp": "ulpcmp", "all_close branch-free": "branch-free loop"}
    curves |= {"all_close plain": "plain loop"} | {f"all_close {crate}": crate for crate in CRATES}
    names = run.inputs("lengths")
    sizes = [run.results[name, "read"].pairs for name in names]
    plt.rcParams.update({"svg.hashsalt": "ulpcmp", "svg.fonttype": "none"})
    canvas, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    for contender, label in curves.items():
        speeds = [8 / run.each(name, contender) for name in names]
        style = {"read": "k--", "all_close ulpcmp": "o-"}.get(contender, ".-")
        axes.plot(sizes, speeds, style, label=label, linewidth=2.5 if label == "ulpcmp" else 1)
    axes.set_xscale("log", base=2)
    title = f"all_close under abs_rel, one thread\n{run.conditions['cpu']}"
    axes.set(yscale="log", xlabel="f32 pairs", ylabel="GB/s read", title=title)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    canvas.legend(loc="outside right center")
    canvas.savefig(path, metadata={"Date": None, "Creator": None})


def fill(page: Path, run: Run, parts: list[Callable[[Run], str]]) -> None:
    text = page.read_text(encoding="utf-8")
    for part in parts:
        before, start, rest = text.partition(f"<!-- {part.__name__} -->\n")
        _, end, after = rest.partition("<!-- end -->")
        if not end:
            raise SystemExit(f"{page} has no place for '{part.__name__}'")
        text = before + start + part(run) + end + after
    page.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120, help="the time for measuring")
    parser.add_argument("--reuse", action="store_true", help="publish the last run again, without measuring")
    arguments = parser.parse_args()
    if not arguments.reuse:
        measure(arguments.seconds)
    run = Run()
    fill(ROOT / "docs/performance.md", run, [machine, peers, lengths, layouts, awkward, diagnosis, presets, c_calls])
    fill(ROOT / "README.md", run, [crates])
    chart(run, ROOT / "docs/throughput.svg")
    print(caveat(run), peers(run), layouts(run), awkward(run), sep="\n")


if __name__ == "__main__":
    main()
