"""Measures ulpcmp on a Cortex-M4, and fails on a missed limit. Run it as `.ci/run footprint`.

`.ci/run footprint_page` also writes the figures into the tables of `docs/footprint.md`.
After a miss it lists the likely causes: large symbols, large stack frames, or callers of a panic.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

KIB = 1024
FLASH_LIMITS = {
    "all_close": ("`all_close` on f32", 8 * KIB),
    "verdict_stream": ("`VerdictAccumulator` on f32", 10 * KIB),
    "report": ("`report` on f32, without `Display`", 40 * KIB),
}
# What an image in C may take beyond the same in Rust. These only keep the miss of C_TARGET from growing.
C_LIMITS = {
    "check": ("`check` on f32", 5 * KIB),
    "report_verdict": ("`report` on f32, and its verdict", 4 * KIB),
    "q15_stream": ("A Q15 stream, sent as a line", 7 * KIB),
}
C_TARGET = 2 * KIB
# A run from C: the macros of record.c, and the limits on flash, stack and the instructions for each pair.
RECORD_LIMITS = {
    "i16": ("EXPECTED=int16_t ACTUAL=int16_t STEP=1 ACTUAL_STEP=1", 48 * KIB, 5 * KIB, 200),
    "f32": ("EXPECTED=float ACTUAL=float STEP=0x1p-15f ACTUAL_STEP=STEP", 48 * KIB, 5 * KIB, 2700),
    "f32_q15": ("EXPECTED=float ACTUAL=int16_t STEP=0x1p-15f ACTUAL_STEP=1", 80 * KIB, 6 * KIB, 5400),
}
MEMORY_LIMITS = {
    "stack": 5 * KIB,
    "stack with scales or complex values": 6 * KIB,
    "stack of the diagnosis": 40 * KIB,
    "state": KIB,
}
# So that a new compiler does not break a promise unnoticed, CI fails while this share of a limit is still free.
HEADROOM = 0.1
# Its size is that of its fields, whatever the compiler, and fewer sums would change the norms.
WITHOUT_HEADROOM = {("state", "`NormAccumulator`")}

INSTRUCTION_LIMITS = {
    "all_close, f32": 30,
    "all_close, f32, needing both ulps and abs": 72,
    "all_close, f32 against i16": 48,
    "all_close, f32 against i16, saturating": 72,
    "all_close, f32 against i32": 300,
    "VerdictAccumulator, f32, in chunks of 64": 42,
    "report, f32": 72,
    "report, f32 against i16": 120,
    "report, f32 against i32": 600,
    "report, f32, every pair failing": 240,
    "report, f32 against i16, every pair failing": 240,
    "report, f32, every pair NaN": 420,
    "report, f32 against i32, every pair failing": 7200,
    "Accumulator, f32, in chunks of 64": 108,
    "all_close, Q15 with its scale": 39,
    "report, Q15 with its scale": 145,
    "report, Q15 with its scale, every pair failing": 660,
    "gate, Q15 with its scale": 1260,
    "all_close, complex f32, for each part": 36,
    "report, complex f32, for each part": 1560,
    "gate, f32": 960,
    "gate, f32 against i32": 960,
    "norms, f32": 2520,
}
WORST_LIMITS = {"all_close": 7800, "report": 12000, "report with a budget": 19200, "norms or gate": 10800}

PAGE = Path(__file__).resolve().parents[1] / "docs/footprint.md"
TABLES = {
    "footprint": ["| Bytes of | For | Measured | Limit |", "|---|---|--:|--:|"],
    "c_flash": ["| Bytes of flash | In Rust | More in C | Target | Limit |", "|---|--:|--:|--:|--:|"],
    "record": ["| Types | Flash | Stack | Failing | Instructions | Streamed | Limits |", "|---|" + "--:|" * 5 + "---|"],
    "instructions": ["| Work | Instructions | Limit |", "|---|--:|--:|"],
    "worst": [f"| Types | {' | '.join(WORST_LIMITS)} |", "|---|" + "--:|" * len(WORST_LIMITS)],
}

TARGET = "thumbv7em-none-eabihf"
PACKAGE = Path(__file__).resolve().parent / "images"
IMAGES = Path(os.environ["CARGO_TARGET_DIR"]) / TARGET / "release"
C_FOLDER = IMAGES.parents[1] / "c-hard"
PANIC_SYMBOL = "a_panic_path_was_linked"
SOFT_F64 = re.compile(r"__aeabi_(c?d\w+|\w+2d)|__\w+df(\d|[sdt]i|sf2)?\b|compiler_builtins.*float")


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=PACKAGE, check=True, stdout=subprocess.PIPE, text=True, timeout=1200).stdout


def link(image: str, *rustc_flags: str) -> bool:
    """Whether the image links. Any error but the forbidden panic handler's ends the script."""
    command = ["cargo", "rustc", "-q", "--locked", "--release", "--bin", image, "--", *rustc_flags]
    result = subprocess.run(command, cwd=PACKAGE, check=False, stderr=subprocess.PIPE, text=True)
    if result.returncode != 0 and f"undefined symbol: {PANIC_SYMBOL}" not in result.stderr:
        sys.exit(result.stderr)
    return result.returncode == 0


def build(image: str) -> Path:
    output("cargo", "build", "-q", "--locked", "--release", "--bin", image)
    return IMAGES / image


def run(image: Path, *qemu_flags: str) -> list[tuple[str, int]]:
    """Boots an image that prints `name: number` lines."""
    config = tomllib.loads((PACKAGE / ".cargo/config.toml").read_text())
    lines = output(*config["target"][TARGET]["runner"].split(), image, *qemu_flags).splitlines()
    assert lines, f"{image.name} printed nothing"
    return [(name, int(number)) for name, number in (line.split(": ") for line in lines)]


def verdict(name: str, figure: str, holds: bool) -> bool:
    print(f"{'ok  ' if holds else 'MISS'}  {name:<44} {figure}", flush=True)
    return holds


def within(kind: str, name: str, size: int, limit: int) -> bool:
    TABLES["footprint"].append(f"| {kind} | {name} | {size:,} | {limit:,} |")
    most = limit if (kind, name) in WITHOUT_HEADROOM else int(limit * (1 - HEADROOM))
    return verdict(f"{kind}, {name}", f"{size:6} bytes, at most {most} of {limit}", 0 < size <= most)


def list_largest(title: str, sizes: list[tuple[int, str]]) -> None:
    print(f"      {title}:")
    for size, name in sorted(sizes, reverse=True)[:30]:
        print(f"      {size:6}  {name[:150]}")


def flash_size(image: Path) -> int:
    text, data, *_ = output("arm-none-eabi-size", image).splitlines()[1].split()
    return int(text) + int(data)


def symbols(image: Path) -> list[tuple[int, str]]:
    lines = output("arm-none-eabi-nm", "--demangle", "--size-sort", image).splitlines()
    return [(int(size, 16), name) for size, _, name in (line.split(maxsplit=2) for line in lines)]


def functions(image: Path) -> Iterator[tuple[str, str]]:
    """The name and the disassembly of each function."""
    parts = re.split(r"^\w+ <(.*)>:$", output("arm-none-eabi-objdump", "-dC", image), flags=re.MULTILINE)
    return zip(parts[1::2], parts[2::2], strict=True)


def unused_parts(image: Path) -> list[str]:
    """What an image links that `all_close` on f32 has no use for."""
    with tempfile.NamedTemporaryFile() as constants:
        output("arm-none-eabi-objcopy", "-Obinary", "-j.rodata", image, constants.name)
        names = re.findall(rb"b?f16|e\dm\d|[iu](?:8|16|32|64)", Path(constants.name).read_bytes())
    formatting = ["core::fmt" for _, name in symbols(image) if "core::fmt" in name]
    return sorted({*map(bytes.decode, names), *formatting})


def check_flash() -> Iterator[bool]:
    baseline = flash_size(build("flash_empty"))
    for call, (name, limit) in FLASH_LIMITS.items():
        image = build(f"flash_{call}")
        yield (holds := within("flash", name, flash_size(image) - baseline, limit))
        if not holds:
            list_largest("largest symbols", symbols(image))
        unused = unused_parts(image)
        yield verdict(f"other formats or formatting in {call}", ", ".join(unused) or "none", not unused)
    for call, limit in [("encode", 2 * KIB), ("diagnose", 100 * KIB)]:
        added = flash_size(build(f"flash_{call}")) - flash_size(build("flash_report"))
        yield within("flash", f"`{call}`, on top of `report`", added, limit)
    found = unused_parts(build("memory"))
    yield verdict("control: an image that uses them", ", ".join(found), {"bf16", "core::fmt"} <= set(found))


def c_image(source: str, *macros: str) -> Path:
    root, board = PACKAGE.parents[1], PACKAGE.parents[1] / "examples/firmware_c"
    cpu = ["-Os", "-mcpu=cortex-m4", "-mthumb", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-ffreestanding"]
    link = ["-nostdlib", f"-T{board}/link.ld", "-Wl,--gc-sections,-z,noexecstack", f"-o{C_FOLDER}/image"]
    flags = [f"-I{root}/crates/capi/include", f"-I{board}", *(f"-D{macro}" for macro in macros)]
    output("arm-none-eabi-gcc", *cpu, *link, *flags, source, board / "board.c", C_FOLDER / "libulpcmp.a")
    return C_FOLDER / "image"


def check_c_flash() -> Iterator[bool]:
    output(PACKAGE.parents[1] / "crates/capi/build-archive", C_FOLDER, "cortex-m4-hard")
    for call, (name, limit) in C_LIMITS.items():
        rust = flash_size(build(f"flash_{call}")) - flash_size(build("flash_empty"))
        added = flash_size(c_image("flash.c", call)) - flash_size(c_image("flash.c")) - rust
        target = f"{C_TARGET:,}{', **missed**' if added > C_TARGET else ''}"
        TABLES["c_flash"].append(f"| {name} | {rust:,} | {added:,} | {target} | {limit:,} |")
        yield verdict(f"flash in C, {name}", f"{added:6} bytes more, target {target}, limit {limit}", added <= limit)


def check_record() -> Iterator[bool]:
    """It takes the archive that `check_c_flash` has built."""
    for pair, (macros, flash_limit, stack_limit, most) in RECORD_LIMITS.items():
        baseline = flash_size(c_image("record.c", *macros.split()))
        image = c_image("record.c", f"PAIR={pair}", *macros.split())
        console = ["-chardev", "file,id=host,path=/dev/stdout", "-semihosting-config", "chardev=host"]
        figures = dict(run(image, "-icount", "shift=0", *console))
        row = [flash_size(image) - baseline, *(figures[name] for name in ["stack", "failing", "whole", "streamed"])]
        limits = f"{flash_limit // KIB} KiB, {stack_limit // KIB} KiB, {most:,}"
        TABLES["record"].append(f"| `{pair}` | {' | '.join(f'{figure:,}' for figure in row)} | {limits} |")
        allowed = [flash_limit * (1 - HEADROOM), stack_limit * (1 - HEADROOM), stack_limit, most, most]
        holds = all(0 < figure <= limit for figure, limit in zip(row, allowed, strict=True))
        yield verdict(f"a test's record from C, {pair}", f"{row}, limits {limits}", holds)


def check_memory() -> Iterator[bool]:
    image = build("memory")
    figures = [(*name.split(", ", 1), size) for name, size in run(image) + run(build("memory_diagnose"))]
    results = [within(kind, name, size, MEMORY_LIMITS[kind]) for kind, name, size in figures]
    yield from results
    if not all(results):
        reservation = re.compile(r"\bsub\S*\s+sp, (?:sp, )?#(\d+)")
        frames = {(sum(map(int, reservation.findall(code))), name) for name, code in functions(image)}
        list_largest("largest frames", [frame for frame in frames if not frame[1].startswith("memory::")])


def check_instructions() -> Iterator[bool]:
    counts = dict(run(build("instructions"), "-icount", "shift=0"))
    control = counts.pop("control, a loop of 100 instructions")
    yield verdict("control: a loop of 100 instructions", str(control), control == 100)
    for name, limit in INSTRUCTION_LIMITS.items():
        count = counts.pop(name)
        call, rest = name.split(", ", 1)
        TABLES["instructions"].append(f"| `{call}`, {rest} | {count:,} | {limit:,} |")
        yield verdict(name, f"{count:6} instructions, limit {limit}", 0 < count <= limit)
    for types in dict.fromkeys(name.split(", ")[1] for name in list(counts)):
        row = {call: counts.pop(f"worst, {types}, {call}") for call in WORST_LIMITS}
        TABLES["worst"].append(f"| {types} | {' | '.join(f'{count:,}' for count in row.values())} |")
        yield verdict(f"worst, {types}", str(row), all(0 < row[call] <= most for call, most in WORST_LIMITS.items()))
    TABLES["worst"].append(f"| Limit | {' | '.join(f'{most:,}' for most in WORST_LIMITS.values())} |")
    assert not counts, f"these have no limit: {counts}"


def write_tables() -> None:
    page = PAGE.read_text()
    for name, rows in TABLES.items():
        before, start, rest = page.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition("<!-- end -->")
        assert start and end, f"{PAGE.name} has no place for the table of {name}"
        page = before + start + "\n".join(rows) + "\n" + end + after
    PAGE.write_text(page)


def check_soft_float() -> Iterator[bool]:
    with tempfile.NamedTemporaryFile("r") as trace:
        runs = run(build("soft_float"), "-d", "exec,nochain", "-D", trace.name)
        # Each line is one executed block of code, and ends with the name of its function.
        stretches = re.split(r"(?:.* trace_marker\n)+", trace.read())[1::2]
    counts: dict[str, list[int]] = {}
    for (name, _), stretch in zip(runs, stretches, strict=True):
        counts.setdefault(name, []).append(len(SOFT_F64.findall(stretch)))
    for name, (short, long) in counts.items():
        is_control = name.startswith("f64")
        figure = f"{short} blocks run, {long} with {runs[1][1] - runs[0][1]} more pairs"
        yield verdict(f"{'control: ' * is_control}software f64, {name}", figure, (long > short) == is_control)


def check_no_panic() -> Iterator[bool]:
    yield (holds := verdict("no panic path", "the image must link", link("no_panic")))
    if not holds:
        link("no_panic", "-Clink-arg=--unresolved-symbols=ignore-all")
        for name, code in functions(IMAGES / "no_panic"):
            panics = set(re.findall(r"<(core::[^+>]*(?:panic|fail)[^+>]*)>", code))
            if panics and not re.search("panic(king|_)|fail(ed)?$", name.removeprefix("no_panic")):
                print(f"      {name} calls {', '.join(sorted(panics))}")
    yield verdict("control: a panic path", "the image must not link", not link("no_panic_control"))


def main() -> None:
    checks = [check_flash, check_c_flash, check_record, check_memory]
    checks += [check_instructions, check_soft_float, check_no_panic]
    results = [holds for check in checks for holds in check()]
    print(f"footprint: {results.count(True)} passed, {results.count(False)} failed")
    if sys.argv[1:] == ["--write"]:
        write_tables()
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
