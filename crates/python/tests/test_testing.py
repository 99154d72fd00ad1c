"""The drop-in assertions have the originals' outcomes, and `pytest --ulpcmp` swaps them in."""

import inspect
import itertools
import math
import re
import subprocess
import sys
import warnings

import ml_dtypes
import numpy as np
import pytest
import torch
from ulpcmp.testing import assert_allclose, assert_close

NAN, INF = math.nan, math.inf
VALUES = np.array([[1.0, 2.0], [3.0, 4.0]])
TENSOR = torch.tensor(VALUES, dtype=torch.float32)

ARRAYS = [
    *(1, 1.0, True, 1 + 0j, NAN, INF, -INF, 2**70, None, "a", [], [1.0], [1, 1], [True, False], [1e-9, 0], [0, 0]),
    *(complex(NAN, 0), complex(0, NAN), complex(INF, 0), complex(INF, 1), complex(INF, NAN), complex(1, INF)),
    *(VALUES, VALUES.T, VALUES[0], VALUES[:1], VALUES * (1 + 1e-5), np.empty((0, 2)), np.ones((1,) * 10)),
    *(VALUES.astype(dtype) for dtype in (">f4", "f2", "i1", "u8", "c8", "g", "G", object, ml_dtypes.bfloat16)),
    *(np.ma.masked_equal(VALUES * [[9, 1], [1, 1]], 9), VALUES.astype("m8[s]"), TENSOR),
]

TENSORS = [
    *(1, 1.0, 1.00001, True, NAN, None, "a", VALUES, VALUES[::-1], [], [TENSOR], (TENSOR,), [TENSOR, 1.0]),
    *({"a": TENSOR}, {"a": TENSOR + 1}, {"b": TENSOR}, TENSOR, TENSOR + 0.001, TENSOR * 1e-7, TENSOR * 0, TENSOR * NAN),
    *(TENSOR.T.contiguous().T, TENSOR[0], TENSOR[0, 0], TENSOR[:0], TENSOR.to("meta"), TENSOR.to_sparse()),
    *(TENSOR.to(dtype) for dtype in (torch.bfloat16, torch.float64, torch.int32, torch.bool, torch.complex64)),
    *(TENSOR.to(torch.float8_e4m3fn), TENSOR > 2, torch.nn.Parameter(TENSOR)),
]


def outcome(function, *arguments, **options):
    try:
        with warnings.catch_warnings(action="ignore"):
            function(*arguments, **options)
    except Exception as error:
        return type(error)
    return None


@pytest.mark.parametrize(
    ("ours", "original"), [(assert_allclose, np.testing.assert_allclose), (assert_close, torch.testing.assert_close)]
)
def test_the_signatures_are_the_originals(ours, original):
    def plain(function):
        return [(it.name, it.kind, it.default) for it in inspect.signature(function).parameters.values()]

    assert plain(ours) == plain(original)


def differences(ours, original, values, options):
    found = [
        (pair, [outcome(it, *pair, **options) for it in (ours, original)]) for pair in itertools.product(values, values)
    ]
    assert {None, AssertionError} & {theirs for _, (_, theirs) in found} or "rtol" in options
    return [(pair, both) for pair, both in found if both[0] != both[1]]


@pytest.mark.parametrize(
    "options", [{}, {"rtol": 1e-3, "atol": 1e-8}, {"equal_nan": False}, {"strict": True}, {"rtol": -1}, {"atol": INF}]
)
def test_numpys_outcomes(options):
    assert differences(assert_allclose, np.testing.assert_allclose, ARRAYS, options) == []


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rtol": 0, "atol": 1.5},
        {"rtol": 1},
        {"check_dtype": False, "equal_nan": True},
        {"check_stride": True, "allow_subclasses": False},
        {"check_layout": False, "check_device": False},
    ],
)
def test_pytorchs_outcomes(options):
    assert differences(assert_close, torch.testing.assert_close, TENSORS, options) == []


def test_a_failure_has_the_originals_words_and_then_the_diagnosis():
    values = torch.linspace(1, 2, 100)
    with pytest.raises(AssertionError, match=r"(?s)Not equal to tolerance.*mine.*2 × expected"):
        assert_allclose(2 * values, values, err_msg="mine")
    with pytest.raises(AssertionError, match=r"(?s)^Tensor-likes are not close.*2 × expected.*item \['a'\]\[0\]$"):
        assert_close({"a": [2 * values]}, {"a": [values]})
    with pytest.raises(AssertionError, match=r"(?s)^mine\n.*2 × expected"):
        assert_close(2 * values, values, msg="mine")
    with pytest.raises(AssertionError, match=r"(?s)^<Tensor-likes.*2 × expected.*>$"):
        assert_close(2 * values, values, msg=lambda text: f"<{text}>")
    with pytest.raises(AssertionError, match="exact arithmetic"):
        assert_allclose(2**53 + 1, 2**53, rtol=0)


def test_a_tensor_can_still_be_resized():
    values = torch.ones(3)
    assert_close(values, values)
    assert values.resize_(1000).shape == (1000,)


SUITE = """\
import numpy as np, pytest
from conftest import early, helper
def test_swapped():
    import torch
    assert early.__module__ == torch.testing.assert_close.__module__ == "ulpcmp.testing"
    torch.testing.assert_close(torch.full([2], 1e-7), torch.full([2], 2e-7))
@pytest.mark.parametrize("size", [1.0, 2.0])
def test_lines(size):
    helper([size], [size], rtol=1e14)
    early(size + 0.45 * size, size, rtol=0, atol=0.99)
    early(size + 0.7, size, rtol=0, atol=0.99)
    early(1e-17, 0, atol=1e-12)
    for value in [1e-17, size]:
        early(value, value, atol=1e-12)
    with pytest.raises(AssertionError, match="FAILED"):
        early(size, 5.0)
"""

CONFTEST = """\
from numpy.testing import assert_allclose as early
def helper(*arguments, **options):
    early(*arguments, **options)
"""


def run_pytest(folder, *flags):
    return subprocess.run(
        [sys.executable, "-m", "pytest", *flags], cwd=folder, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("flags", [[], ["-n", "2"]])
def test_the_flag_lists_the_weak_and_the_close_lines(tmp_path, flags):
    (tmp_path / "test_suite.py").write_text(SUITE)
    (tmp_path / "conftest.py").write_text(CONFTEST)
    done = run_pytest(tmp_path, "--ulpcmp", *flags)
    assert done.returncode == 0, done.stdout
    assert re.findall(r"^test_suite.py:.*", done.stdout, re.MULTILINE) == [
        "test_suite.py:6: would also pass an output of zeros",
        "test_suite.py:9: would also pass an output of zeros",
        "test_suite.py:10: margin 0.91",
    ]


def test_without_the_flag_nothing_is_swapped_or_imported(tmp_path):
    (tmp_path / "test_suite.py").write_text("""
import sys
def test_it():
    assert "ulpcmp._pytest_plugin" in sys.modules
    assert not {"numpy", "torch", "ulpcmp._native"} & set(sys.modules)
    import numpy as np
    assert np.testing.assert_allclose.__module__.startswith("numpy")
""")
    # zarr's plugin imports numpy.
    done = run_pytest(tmp_path, "-p", "no:zarr")
    assert (done.returncode, "= ulpcmp =" in done.stdout) == (0, False), done.stdout


def test_the_originals_come_back_after_the_run(tmp_path):
    (tmp_path / "test_suite.py").write_text("def test_it(): import numpy; numpy.testing.assert_allclose(1, 1)")
    script = """
import pytest, numpy.testing
original = numpy.testing.assert_allclose
assert pytest.main(["--ulpcmp"]) == 0
assert numpy.testing.assert_allclose is original
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)


def test_a_swap_by_hand_works_too(monkeypatch):
    monkeypatch.setattr(np.testing, "assert_allclose", assert_allclose)
    monkeypatch.setattr(torch.testing, "assert_close", assert_close)
    assert outcome(assert_allclose, 1, 2) is outcome(assert_close, TENSOR, -TENSOR) is AssertionError
