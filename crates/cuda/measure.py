"""usage: measure.py [DEVICE]. Times the installed package on passing bf16 tensors, and holds it to its targets."""

import statistics
import sys
import time

import torch
import ulpcmp

DEVICE = sys.argv[1] if len(sys.argv) > 1 else "cuda"
LARGE = 1 << 28 if DEVICE == "cuda" else 1 << 20


def milliseconds(work):
    times = []
    for _ in range(15):
        torch.get_device_module(DEVICE).synchronize()
        start = time.perf_counter()
        work()
        torch.get_device_module(DEVICE).synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def measure(pairs):
    expected = torch.randn(pairs // 256, 256, device=DEVICE).bfloat16()
    actual = (expected.float() * 1.003).bfloat16()
    calls = {
        "read": lambda: [side.view(torch.int64).max() for side in (actual, expected)],
        "verdict": lambda: ulpcmp.assert_close(actual, expected),
        "gate": lambda: ulpcmp.assert_close(actual, expected, max_rel_l2=0.01),
        "report": lambda: ulpcmp.compare(actual, expected),
        "torch": lambda: torch.testing.assert_close(actual, expected),
    }
    times = {name: milliseconds(call) for name, call in calls.items()}
    print(f"{pairs} pairs, in ms:", ", ".join(f"{name} {each:.3f}" for name, each in times.items()))
    return times


print(torch.cuda.get_device_name() if DEVICE == "cuda" else DEVICE)
small, large = measure(1024), measure(LARGE)
targets = [
    ("the verdict over a read", large["verdict"] / large["read"], 1.3),
    ("the verdict over PyTorch's", large["verdict"] / large["torch"], 0.2),
    ("a gate over a read", large["gate"] / large["read"], 2.5),
    ("the report over a read", large["report"] / large["read"], 2.5),
    ("the verdict over PyTorch's on 1,024 pairs", small["verdict"] / small["torch"], 1),
]
for name, ratio, most in targets:
    print(f"{name}: {ratio:.2f}, at most {most}")
sys.exit(any(ratio > most for _, ratio, most in targets))
