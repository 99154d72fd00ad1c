#!/usr/bin/env python3
"""Measures following runs of real models: the errors of clean ports, and whether a planted bug is traced to its layer.

It prints the table of docs/models.md, and fails if a clean run does or a bug is missed. `.ci/run models` runs it.
"""

import copy
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import transformers
import ulpcmp
from matplotlib import cbook, image

MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilgpt2",
    "microsoft/resnet-50",
    "facebook/dinov2-small",
    "openai/whisper-tiny",
]
TEXT = "Floating-point addition is not associative, so two correct kernels rarely give the same bits."
# The port's type, the reference's, one rounding, and the relative size of a small bug.
PORTS = [
    (torch.float32, torch.float64, 1e-6, 0.003),
    (torch.bfloat16, torch.float32, 2**-8, 0.03),
    (torch.float16, torch.float32, 2**-11, 0.005),
]
LAYERS_FOR_EACH_BUG = 2


def load(name: str) -> tuple[Any, torch.Tensor]:
    kind = transformers.AutoModelForCausalLM if "gpt2" in name else transformers.AutoModel
    model = kind.from_pretrained(name).eval()
    if "whisper" in name:
        time = np.arange(80_000) / 16_000
        sweep = 0.3 * np.sin(2 * np.pi * (200 + 300 * time) * time) + np.random.default_rng(0).normal(
            0, 0.02, time.size
        )
        extract = transformers.AutoFeatureExtractor.from_pretrained(name)
        return model.encoder, extract(sweep, sampling_rate=16_000, return_tensors="pt").input_features
    if model.main_input_name == "pixel_values":
        photo = torch.tensor(image.imread(cbook.get_sample_data("grace_hopper.jpg"))[:448:2, :448:2])
        return model, (photo.permute(2, 0, 1)[None] / 255 - 0.45) / 0.225
    return model, transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids


def bugs(size: float) -> list[Callable[[torch.Tensor], object]]:
    """Noise, a factor, a dropped tail, a dropped token, one wild value and one NaN. Each changes an output in place."""
    return [
        lambda it: it.add_(size * it.float().square().mean().sqrt() * torch.randn(it.shape)),
        lambda it: it.mul_(1 + size),
        lambda it: it.view(-1)[-it.numel() // 16 :].zero_(),
        lambda it: it[..., it.shape[-2] // 2, :].zero_(),
        lambda it: it.view(-1)[7].add_(0.2 * it.abs().max()),
        lambda it: it.view(-1)[7].fill_(torch.nan),
    ]


def run(model: Any, x: torch.Tensor, follow: Any = None) -> Any:
    with ulpcmp.capture(model, follow=follow) as outputs:
        model(x.to(model.dtype) if x.is_floating_point() else x)
    return outputs


def is_traced(port: Any, x: torch.Tensor, expected: Any, layer: str, bug: Callable[[torch.Tensor], object]) -> bool:
    def break_output(_: object, __: object, output: torch.Tensor) -> torch.Tensor:
        broken = output.contiguous().clone()
        bug(broken)
        return broken

    with port.get_submodule(layer).register_forward_hook(break_output):
        result = ulpcmp.compare(run(port, x, expected), expected, check_dtype=False)
    # A module that runs twice has the bug both times.
    return not result.passed and str(result.to_dict()["origin"]).split("#")[0] == layer


def main() -> None:
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    choose, is_all_well = random.Random(0), True
    print("| Model | Layers | Clean L2 error | Clean largest error | Bugs traced |\n|---|--:|--:|--:|--:|")
    for name in MODELS:
        (model, x), traced = load(name), []
        worst: dict[str, list[str]] = {"rel_l2": [], "rel_linf": []}
        for dtype, reference, rounding, size in PORTS:
            expected, port = run(copy.deepcopy(model).to(reference), x), copy.deepcopy(model).to(dtype)
            clean = ulpcmp.compare(run(port, x, expected), expected, check_dtype=False).to_dict()
            for norm, figures in worst.items():
                figures.append(f"{max(tensor['norms'][norm] for tensor in clean['tensors']) / rounding:.1f}")
            layers = [layer for layer, _ in port.named_modules() if layer in expected]
            planted = [(layer, bug) for bug in bugs(size) for layer in choose.sample(layers, LAYERS_FOR_EACH_BUG)]
            traced += [is_traced(port, x, expected, *it) for it in planted]
            is_all_well &= clean["passed"] and clean["origin"] is None and all(traced)
        errors = " | ".join(", ".join(figures) for figures in worst.values())
        print(f"| {name.split('/')[1]} | {len(expected)} | {errors} | {sum(traced)} of {len(traced)} |", flush=True)
    sys.exit(0 if is_all_well else 1)


if __name__ == "__main__":
    main()
