#!/usr/bin/env python3
"""Turns the results of `cargo bench --features std` into the tables and the chart of docs/performance.md.

Needs matplotlib. Each table replaces the text between its pair of markers in the page.
"""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
LEN, LARGEST = 32_768, 1 << 26
LARGE = f"{LARGEST} pairs"
CRATES = ["approx", "float-cmp", "float_eq"]
NAMES = {"avx512": "AVX-512", "avx2": "AVX2", "neon": "NEON", "portable": "portable"}
CLIFFS = [
    "1 in 100 fails", "all fail", "rising error", "half zeros", "half zeros under rel",
    "half infinities", "half NaNs", "on an abs bound", "half masked by bits",
    "half masked by bools", "padded rows of 256", "on a rel bound", "all subnormal",
]  # fmt: skip
FORMATS = ["f64", "f64 and f32", "f16", "bf16", "f32 and f16", "f32 and bf16", "e4m3", "e5m2"]

Times = dict[tuple[str, str], float]
Rows = list[list[str]]


def load() -> Times:
    """Nanoseconds by input and contender. Noise only ever adds time, so the fastest sample counts."""
    times: Times = {}
    for path in ROOT.glob("target/criterion/**/new/benchmark.json"):
        benchmark = json.loads(path.read_text())
        sample = json.loads(path.with_name("sample.json").read_text())
        each = [time / repeats for time, repeats in zip(sample["times"], sample["iters"])]
        name = benchmark["group_id"], benchmark["function_id"]
        times[name] = min(*each, times.get(name, each[0]))
    if not times:
        raise SystemExit("no results in target/criterion: run `cargo bench --features std` first")
    return times


def backends(times: Times) -> list[str]:
    """Those that were measured, widest first."""
    return [name for name in NAMES if ("f32", f"abs_rel {name}") in times]


def sizes(times: Times) -> list[int]:
    return sorted({int(group.split()[0]) for group, _ in times if group.endswith(" pairs")})


def floors(times: Times, group: str, contender: str) -> str:
    time = times.get((group, contender))
    return "" if time is None else f"{time / times[group, 'floor']:.2f}"


def targets(times: Times) -> Rows:
    each = backends(times)
    rows = [["Work", "Target", *(NAMES[name] for name in each)]]

    def by_floor(label: str, group: str, work: str, target: float) -> None:
        rows.append([label, f"≤ {target} × floor", *(floors(times, group, f"{work} {b}") for b in each)])

    for group in ["f32", "f64"]:
        for rule in ["abs_rel", "ulps"]:
            by_floor(f"`all_close`, {group}, `{rule}`", group, rule, 1.3)
    for rule in ["abs_rel", "ulps"]:
        fastest = min(times["f32", f"{rule} {crate}"] for crate in CRATES)
        speeds = [f"{fastest / times['f32', f'{rule} {b}']:.1f}" for b in each]
        rows.append([f"`all_close`, f32, `{rule}`", "≥ 12 × as fast as the fastest crate", *speeds])
    for group in ["f16", "bf16", "f32 and f16", "f32 and bf16"]:
        for rule in ["abs_rel", "ulps"]:
            ratios = [f"{times[group, f'{rule} {b}'] / times['f32', f'{rule} {b}']:.2f}" for b in each]
            rows.append([f"`all_close`, {group}, `{rule}`", "≤ 1.5 × the f32 time", *ratios])
    for group in ["f16", "bf16", "e4m3", "e5m2", "i8", "i16"]:
        by_floor(f"`all_close`, {group}, `ulps`", group, "ulps", 2)
    by_floor("`all_close`, f64 and f32, `ulp_error`", "f64 and f32", "ulp_error", 2.5)
    for work, target in [("report", 3.5), ("norms", 6), ("gate", 2.5)]:
        by_floor(f"`{work}`, f32", "f32", work, target)
    for name, work, target in [("all_close", "abs_rel", 1.25), ("report", "report", 1.25), ("norms", "norms", 1.6)]:
        by_floor(f"`{name}`, 2²⁶ f32 pairs", LARGE, work, target)
    return rows


def peers(times: Times) -> Rows:
    works = ["abs_rel", "ulps", "report", "norms"]
    rows = [["ns for each pair", "`abs_rel`", "`ulps`", "report", "norms"]]
    rows.append(["read floor", *[f"{times['f32', 'floor'] / LEN:.3f}"] * len(works)])
    for name in [*backends(times), "reference", "branch-free", "plain", *CRATES]:
        found = [times.get(("f32", f"{work} {name}")) for work in works]
        is_ours = name in NAMES or name == "reference"
        label = f"ulpcmp, {NAMES.get(name, name)}" if is_ours else f"`{name}`" if name in CRATES else f"{name} loop"
        rows.append([label, *("" if time is None else f"{time / LEN:.3f}" for time in found)])
    return rows


def formats(times: Times) -> Rows:
    works, best = ["abs_rel", "ulps", "ulp_error", "report", "norms"], backends(times)[0]
    rows = [[f"ns for each pair, {NAMES[best]}", "floor", *(f"`{work}`" for work in works)]]
    for group in FORMATS:
        found = [times[group, "floor"], *(times[group, f"{work} {best}"] for work in works)]
        rows.append([group, *(f"{time / LEN:.3f}" for time in found)])
    return rows


def cliffs(times: Times) -> Rows:
    columns = [(work, name) for work in ["all_close", "report", "norms"] for name in backends(times)[:-1]]
    rows = [["× floor", *(f"`{work}`, {NAMES[name]}" for work, name in columns)]]
    return rows + [[group, *(floors(times, group, f"{work} {name}") for work, name in columns)] for group in CLIFFS]


def lengths(times: Times) -> Rows:
    rows = [["Pairs", "`all_close`, ns", "÷ plain loop", "portable ÷ plain loop"]]
    rows[0] += [f"`.threads(0)` ÷ one thread: `{work}`" for work in ["all_close", "report", "norms"]]
    for size in sizes(times):
        of = {contender: time for (group, contender), time in times.items() if group == f"{size} pairs"}
        ratios = [of[f"abs_rel {name}"] / of["abs_rel plain"] for name in ["ulpcmp", "portable"]]
        ratios += [of[f"{work} all-cores"] / of[f"{work} one-thread"] for work in ["abs_rel", "report", "norms"]]
        rows.append([f"{size:,}", f"{of['abs_rel ulpcmp']:,.0f}", *(f"{ratio:.2f}" for ratio in ratios)])
    return rows


def cores(times: Times) -> Rows:
    floor = times[LARGE, "floor all-cores"]
    ratios = [f"{times[LARGE, f'{work} all-cores'] / floor:.2f}" for work in ["abs_rel", "report", "norms"]]
    return [["2²⁶ pairs", "`all_close`", "`report`", "`norms`"], ["× the floor on as many threads", *ratios]]


def presets(times: Times) -> Rows:
    names = sorted(name for group, name in times if group == "presets" and name != "floor")
    return [["Preset", "× floor"], *([f"`{name}`", floors(times, "presets", name)] for name in names)]


def markdown(rows: Rows) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def chart(times: Times, path: Path) -> None:
    curves = {"floor": "read floor", "abs_rel ulpcmp": "ulpcmp", "abs_rel branch-free": "branch-free loop"}
    curves |= {"abs_rel plain": "plain loop"} | {f"abs_rel {crate}": crate for crate in CRATES}
    plt.rcParams.update({"svg.hashsalt": "ulpcmp", "svg.fonttype": "none"})
    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    for contender, label in curves.items():
        speeds = [8 * size / times[f"{size} pairs", contender] for size in sizes(times)]
        style = {"floor": "k--", "abs_rel ulpcmp": "o-"}.get(contender, ".-")
        axes.plot(sizes(times), speeds, style, label=label, linewidth=2.5 if label == "ulpcmp" else 1)
    axes.set_xscale("log", base=2)
    axes.set(yscale="log", xlabel="f32 pairs", ylabel="GB/s read", title="all_close under abs_rel, one thread")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    times, page = load(), ROOT / "docs/performance.md"
    text = page.read_text(encoding="utf-8")
    for table in [targets, peers, formats, cliffs, lengths, cores, presets]:
        markers = rf"(<!-- {table.__name__} -->\n).*?(<!-- end -->)"
        text, count = re.subn(markers, rf"\1{markdown(table(times))}\2", text, flags=re.DOTALL)
        if count != 1:
            raise SystemExit(f"{page} has {count} places for the table '{table.__name__}'")
    page.write_text(text, encoding="utf-8")
    chart(times, page.with_name("throughput.svg"))


if __name__ == "__main__":
    main()
