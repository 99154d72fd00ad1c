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
OPERATIONS = {"abs_rel": "all_close", "report": "report", "norms": "norms"}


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
    limit: float | None
    base: str


class Run:
    """The fastest time of each input and contender, in the benchmarks' order, and the targets judged so far."""

    def __init__(self) -> None:
        if not CONDITIONS.exists():
            raise SystemExit("there is no finished run to publish")
        self.conditions = json.loads(CONDITIONS.read_text())
        self.results: dict[tuple[str, str], Result] = {}
        for line in RESULTS.read_text(encoding="utf-8").splitlines():
            section, name, pairs, contender, nanoseconds, limit, base = line.split("\t")
            new = Result(section, int(pairs), float(nanoseconds), float(limit) if limit else None, base)
            kept = self.results.setdefault((name, contender), new)
            kept.nanoseconds = min(kept.nanoseconds, new.nanoseconds)
        self.backends = [backend for backend in BACKENDS if ("f32", f"abs_rel {backend}") in self.results]
        self.best = self.backends[0]
        self.met: dict[str, bool] = {}

    def inputs(self, *sections: str) -> list[str]:
        return list(dict.fromkeys(name for (name, _), result in self.results.items() if result.section in sections))

    def contenders(self, name: str) -> list[str]:
        return [contender for other, contender in self.results if other == name]

    def works(self, names: list[str]) -> list[str]:
        """What the detected back end does on any of these inputs."""
        found = (contender.rpartition(" ") for name in names for contender in self.contenders(name))
        works = dict.fromkeys(work for work, _, backend in found if backend == self.best)
        return sorted(works, key=lambda work: work not in ["all_close", "abs_rel", "ulps", "ulp_error"])

    def each(self, name: str, contender: str) -> float:
        """Nanoseconds for each pair."""
        result = self.results[name, contender]
        return result.nanoseconds / result.pairs

    def ratio(self, name: str, contender: str, base: str = "read") -> float:
        return self.each(name, contender) / self.each(name, base)

    def lead(self, rule: str) -> float:
        """How many times as fast as the fastest crate `all_close` is."""
        return min(self.ratio("f32", f"{rule} {crate}", f"{rule} {self.best}") for crate in CRATES)

    def judge(self, target: str, value: float, limit: float, *, at_least: bool = False) -> str:
        """A figure beside its limit."""
        met = self.met[target] = value >= limit if at_least else value <= limit
        text = f"{figure(value)} ({'≥' if at_least else '≤'} {limit:g})"
        return text if met else f"**{text} missed**"

    def cell(self, name: str, work: str, backend: str) -> str:
        """A multiple of the read time. Limits bind only the detected back end."""
        result = self.results.get((name, f"{work} {backend}"))
        if result is None:
            return ""
        ratio = self.ratio(name, f"{work} {backend}")
        if result.limit is None or backend != self.best:
            return figure(ratio)
        return self.judge(f"{name}: `{work}`", ratio, result.limit)


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(*rows: list[str]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def by_read_time(run: Run, section: str) -> str:
    """Each work on each input of a section, with a column for each vector back end."""
    names, backends = run.inputs(section), run.backends[:-1] or run.backends
    columns = [(work, backend) for backend in backends for work in run.works(names)]
    head = ["× read time", *(f"`{work}`, {BACKENDS[backend]}" for work, backend in columns)]
    return table(head, *([name, *(run.cell(name, *column) for column in columns)] for name in names))


def caveat(run: Run) -> str:
    return "**Provisional:** other programs ran during the benchmarks.\n\n" if run.conditions["was_busy"] else ""


def machine(run: Run) -> str:
    text = "Measured on {cpu} with {cores} cores, by Rust {rust} for the default target CPU. Rounds: {rounds}."
    return f"{caveat(run)}{text.format(**run.conditions)}\nThe detected back end is {BACKENDS[run.best]}.\n"


def formats(run: Run) -> str:
    names = run.inputs("formats")
    works = run.works(names)
    rows = [[name, figure(run.each(name, "read")), *(run.cell(name, w, run.best) for w in works)] for name in names]
    return table(["× read time", "read, ns for each pair", *(f"`{work}`" for work in works)], *rows)


def halves(run: Run) -> str:
    def cell(name: str, rule: str) -> str:
        ratio = run.each(name, f"{rule} {run.best}") / run.each("f32", f"{rule} {run.best}")
        return run.judge(f"{name}: `{rule}` against the f32 time", ratio, 1.5)

    names = [name for name in run.inputs("formats") if name.endswith("f16")]
    rows = [[name, cell(name, "abs_rel"), cell(name, "ulps")] for name in names]
    return table(["× the f32 time", "`abs_rel`", "`ulps`"], *rows)


def peers(run: Run) -> str:
    works = ["abs_rel", "ulps", "report", "norms"]
    labels = {backend: f"ulpcmp, {BACKENDS.get(backend, backend)}" for backend in [*run.backends, "reference"]}
    labels |= {loop: f"{loop} loop" for loop in ["branch-free", "plain"]} | {crate: f"`{crate}`" for crate in CRATES}
    rows = [["ns for each pair", *(f"`{work}`" for work in works)]]
    for who, label in labels.items():
        keys = [("f32", f"{work} {who}") for work in works]
        rows.append([label, *(figure(run.each(*key)) if key in run.results else "" for key in keys)])
    leads = [run.judge(f"f32: `{rule}` against the crates", run.lead(rule), 12, at_least=True) for rule in works[:2]]
    return table(*rows, ["the fastest crate ÷ ulpcmp", *leads, "", ""])


def layouts(run: Run) -> str:
    return by_read_time(run, "layouts")


def cliffs(run: Run) -> str:
    return by_read_time(run, "cliffs")


def hard_data(run: Run) -> str:
    return by_read_time(run, "hard_data")


def compound(run: Run) -> str:
    return by_read_time(run, "compound")


def gates(run: Run) -> str:
    return by_read_time(run, "gates")


def diagnosis(run: Run) -> str:
    def cell(name: str) -> str:
        result = run.results[name, "diagnose"]
        return run.judge(f"{name}: `diagnose`", run.each(name, "diagnose") * result.pairs / 1e6, 2000)

    return table(["Finding, and f32 pairs", "`diagnose`, ms"], *([name, cell(name)] for name in run.inputs("diagnosis")))


def c_calls(run: Run) -> str:
    rows: dict[str, list[str]] = {}
    for call, pairs, ratio in run.conditions["c_calls"]:
        rows.setdefault(call, [call]).append(run.judge(f"{call} on {pairs} pairs", float(ratio), 1.05))
    lengths = dict.fromkeys(f"{int(pairs):,} pairs" for _, pairs, _ in run.conditions["c_calls"])
    return table(["× the time in Rust", *lengths], *rows.values())


def lengths(run: Run) -> str:
    rows = [["Pairs", "`all_close`, ns", "÷ plain loop", "portable ÷ plain loop"]]
    rows[0] += [f"all cores ÷ one: `{operation}`" for operation in OPERATIONS.values()]
    for name in run.inputs("sizes"):
        result = run.results[name, "abs_rel ulpcmp"]
        row, limit = [f"{result.pairs:,}", figure(result.nanoseconds)], 1 if result.pairs >= 64 else 3
        for who in ["ulpcmp", "portable"]:
            ratio = run.ratio(name, f"abs_rel {who}", "abs_rel plain")
            row.append(run.judge(f"{name}: {who} against the plain loop", ratio, limit))
        for work, operation in OPERATIONS.items():
            ratio = run.ratio(name, f"{work} all-cores", f"{work} one-thread")
            row.append(run.judge(f"{name}: `{operation}` on all cores against one", ratio, 1.1))
        rows.append(row)
    return table(*rows)


def largest(run: Run) -> str:
    name = run.inputs("sizes")[-1]

    def on_all_cores(work: str) -> str:
        ratio = run.ratio(name, f"{work} all-cores", "read all-cores")
        return run.judge(f"{name}: `{work}` on all cores", ratio, run.results[name, f"{work} {run.best}"].limit)

    return table(
        [f"× read time, {run.results[name, 'read'].pairs:,} pairs", *(f"`{op}`" for op in OPERATIONS.values())],
        *([BACKENDS[backend], *(run.cell(name, work, backend) for work in OPERATIONS)] for backend in run.backends),
        ["all cores, against the read time on as many", *map(on_all_cores, OPERATIONS)],
    )


def presets(run: Run) -> str:
    rows = [["Preset", "Data", "× read time", "× usual"]]
    for name in run.inputs("presets"):
        for data in run.contenders(name):
            result = run.results[name, data]
            if result.limit is not None:
                text = run.judge(f"{name}: {data}", run.ratio(name, data, result.base), result.limit)
                rows.append([name, data, *(text if result.base == base else "" for base in ["read", "usual"])])
            elif data.endswith("(scalar)"):
                rows.append([name, data, "", figure(run.ratio(name, data, "usual"))])
    return table(*rows)


def slowest_inputs(run: Run) -> list[tuple[float, str, str]]:
    """For each operation, its greatest multiple of the read time, with the work and the input; slowest first."""
    names = run.inputs("layouts", "compound", "cliffs", "hard_data")
    slowest = []
    for work in run.works(names):
        contender = f"{work} {run.best}"
        slowest.append(max((run.ratio(n, contender), work, n) for n in names if (n, contender) in run.results))
    return sorted(slowest, reverse=True)


def slowest(run: Run) -> str:
    rows = [[f"`{work}`", name, figure(run.each(name, f"{work} {run.best}"))] for _, work, name in slowest_inputs(run)]
    return table(["Work", "Its slowest input", "ns for each pair"], *rows)


def targets(run: Run) -> str:
    return f"{sum(run.met.values())} of the {len(run.met)} targets in its tables are met.\n"


def headline(run: Run) -> str:
    def ours(name: str, work: str) -> float:
        return run.ratio(name, f"{work} {run.best}")

    # The lesser of the two, since the crates' times vary widely with the rule and the CPU.
    lead = f"at least {min(run.lead('abs_rel'), run.lead('ulps')):.0f} times as fast as the fastest of `approx`, `float-cmp` and `float_eq`"
    rows = [["Work", "× the time to read", "For comparison"], ["`all_close`", f"{ours('f32', 'abs_rel'):.1f}", lead]]
    for work in ["report", "norms"]:
        gain = run.ratio("f32", f"{work} plain", f"{work} {run.best}")
        rows.append([f"`{work}`", f"{ours('f32', work):.1f}", f"{gain:.0f} times as fast as a plain loop"])
    beyond = max(ours(run.inputs("sizes")[-1], work) for work in OPERATIONS)
    worst, work, name = slowest_inputs(run)[0]
    return (
        f"{caveat(run)}On {run.results['f32', 'read'].pairs:,} f32 pairs and one core of {run.conditions['cpu']},\n"
        f"against a loop that only reads both arrays:\n\n{table(*rows)}\n"
        f"On arrays beyond the caches, all three take at most {beyond:.1f} times as long as reading them.\n"
        f'The [slowest input](docs/performance.md#slowest-inputs) measured, "{name}",\n'
        f"costs `{work}` {worst:,.0f} times the time to read as many f32 pairs.\n"
    )


def chart(run: Run, path: Path) -> None:
    curves = {"read": "reading alone", "abs_rel ulpcmp": "ulpcmp", "abs_rel branch-free": "branch-free loop"}
    curves |= {"abs_rel plain": "plain loop"} | {f"abs_rel {crate}": crate for crate in CRATES}
    names = run.inputs("sizes")
    sizes = [run.results[name, "read"].pairs for name in names]
    plt.rcParams.update({"svg.hashsalt": "ulpcmp", "svg.fonttype": "none"})
    canvas, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    for contender, label in curves.items():
        speeds = [8 / run.each(name, contender) for name in names]
        style = {"read": "k--", "abs_rel ulpcmp": "o-"}.get(contender, ".-")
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
    parser.add_argument("--seconds", type=float, default=480, help="the time for measuring")
    parser.add_argument("--reuse", action="store_true", help="publish the last run again, without measuring")
    arguments = parser.parse_args()
    if not arguments.reuse:
        measure(arguments.seconds)
    run = Run()
    tables = [formats, halves, peers, layouts, cliffs, hard_data, lengths, largest, presets, compound, diagnosis, gates]
    # The count comes last, since the tables judge the targets.
    fill(ROOT / "docs/performance.md", run, [machine, slowest, *tables, c_calls, targets])
    fill(ROOT / "README.md", run, [headline])
    chart(run, ROOT / "docs/throughput.svg")
    print(caveat(run), slowest(run), "\n", targets(run), sep="", end="")


if __name__ == "__main__":
    main()
