"""The same inputs give the same figures and findings in Rust, C, Python and the shell.

`.ci/run c python interfaces` runs this. ULPCMP_RUST_FIGURES and ULPCMP_C_FIGURES name the programs that were built
from the two files beside this one.
"""

import json
import os
import subprocess

import numpy as np
import pytest
import ulpcmp
from ml_dtypes import bfloat16


def make_arrays():
    real, imaginary = np.random.default_rng(0).standard_normal((2, 16, 64))
    reference = real.astype(np.float32)
    tile = reference.astype(bfloat16)
    tile[4:8, 16:32] = 0
    scales = np.abs(reference).max(axis=1, keepdims=True) / 100
    zero_points = np.arange(-8, 8, dtype=np.int8)[:, None]
    scores = real.copy()
    scores[:, 60:], scores[3, 3] = -1e4, np.nan
    outliers = scores.astype(np.float32)
    outliers[9, 5:7] += 0.05
    return {
        "reference": reference,
        "tile": tile,
        "codes": (np.round(reference / scales) + zero_points).astype(np.int8),
        "scales": scales,
        "zero_points": zero_points,
        "spectrum": real + 1j * imaginary,
        "halved": ((real + 1j * imaginary) / 2).astype(np.complex64),
        "scores": scores,
        "outliers": outliers,
        "offset": (reference + 0.5).astype(np.float16),
        "trusted": reference.astype(np.float16),
    }


ARRAYS = make_arrays()
BUDGET = {"tolerance": "abs=1e-3,nan_equal", "ignore_below": -1e3, "outliers": 3, "outlier_limit": "abs=0.1"}
SLICES = {"tolerance": "ulp_error=0.501,saturating", "min_snr_db": 30, "each_slice": 0}
RATIO = {"tolerance": "any_finite", "max_l2_ratio": 2, "baseline": "trusted"}

# The two sides, the options, and then the status and the best finding that they must give.
CASES = {
    "tile": ("reference", "tile", {"tolerance": "ulps=1", "max_rel_l2": 0.05}, "failed", "region"),
    "refusal": ("reference", "tile", {"tolerance": "bitwise", "max_rel_l2": 0.05}, "refused", None),
    "channels": ("reference", "codes", SLICES, "passed", None),
    "spectrum": ("spectrum", "halved", {"tolerance": "abs_rel=1e-5:1e-3", "min_cosine": 0.99}, "failed", "scale"),
    "budget": ("scores", "outliers", BUDGET | {"min_pearson": 0.9}, "passed", None),
    "guard": ("scores", "outliers", BUDGET | {"min_compared": 1024, "max_nmse": 0.1}, "failed", None),
    "baseline": ("reference", "offset", RATIO, "failed", "offset"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arrays")
    for name, values in ARRAYS.items():
        values.tofile(folder / f"{name}.bin")
        np.savez(folder / name, x=values)
    np.savez(folder / "codes", x=ARRAYS["codes"], scale=ARRAYS["scales"], zero=ARRAYS["zero_points"])
    return folder


def from_python(expected, actual, options):
    values = ARRAYS[actual]
    if actual == "codes":
        values = ulpcmp.Quantized(values, ARRAYS["scales"], ARRAYS["zero_points"])
    try:
        named = {name: ARRAYS.get(value, value) for name, value in options.items()}
        return ulpcmp.compare(values, ARRAYS[expected], **named).to_dict()
    except ValueError:
        return {"status": "refused"}


def from_shell(folder, expected, actual, options):
    flags = [f"--{name.replace('_', '-')}={value}{'.npz' * (value in ARRAYS)}" for name, value in options.items()]
    flags += {"tile": ["--actual-type=bf16"], "codes": ["--actual-scale=scale", "--actual-zero-point=zero"]}.get(
        actual, []
    )
    done = subprocess.run(
        ["ulpcmp", f"{expected}.npz", f"{actual}.npz", "--json", *flags], cwd=folder, capture_output=True, check=False
    )
    [result] = json.loads(done.stdout)["tensors"]
    assert result["status"] == ["passed", "failed", "refused"][done.returncode]
    return result


def of_json(result):
    if result["status"] == "refused":
        return "refused", [], []
    figures = [result["compared"], result["failures"], (result["first_failure"] or {"index": -1})["index"]]
    figures += [result["max_abs"]["value"], result["norms"]["rel_l2"], result["norms"]["cosine"]]
    return result["status"], [*figures, result["gates"][0]["figure"]], [found["text"] for found in result["findings"]]


def from_program(variable, folder, case):
    lines = subprocess.check_output(os.environ[variable], cwd=folder, encoding="utf-8").splitlines()
    [fields] = [line.split("\t") for line in lines if line.startswith(f"{case}\t")]
    return fields[1], list(map(float, fields[2:9])), fields[9:]


@pytest.mark.parametrize("case", CASES)
def test_all_four_agree(folder, case):
    *inputs, status, finding = CASES[case]
    result = from_python(*inputs)
    assert result["status"] == status
    assert finding is None or result["findings"][0]["kind"] == finding

    python = of_json(result)
    assert of_json(from_shell(folder, *inputs)) == python
    assert from_program("ULPCMP_RUST_FIGURES", folder, case) == python
    # C diagnoses only after a failure.
    assert from_program("ULPCMP_C_FIGURES", folder, case) == (*python[:2], python[2] if status == "failed" else [])
