"""The options, results and containers."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from ulpcmp import Quantized, all_close, assert_close, compare, decode, tightest

VECTORS = Path(__file__).parents[3] / "tests/vectors"


def damaged():
    expected = np.random.default_rng(0).standard_normal((32, 48), dtype=np.float32)
    actual = expected.copy()
    actual[8:16, 16:32] = 0
    return actual, expected


def test_the_actual_array_comes_first():
    assert all_close(1.0, 2.0, rtol=0.5, atol=0)
    assert not all_close(2.0, 1.0, rtol=0.5, atol=0)
    assert compare([3], [4]).first_failure["actual"] == "3"


@pytest.mark.parametrize(
    ("met", "missed"),
    [
        ({"tolerance": "abs=1"}, {"tolerance": "abs=0.5"}),
        ({"rtol": 0, "atol": 1}, {"rtol": 0.9, "atol": 0}),
        ({"mask": [[True, True], [False, False]]}, {"mask": [[True], [True]]}),
        ({"bounds": [[0], [1]]}, {"bounds": [[0, 0], [1, 1 - 1e-9]]}),
        ({"bounds": np.float32(1)}, {"bounds": np.float32([[1, 0.5]])}),
        ({"ignore_below": -27}, {"ignore_below": -28}),
        ({"outliers": 2, "outlier_limit": "abs=1"}, {"outliers": 1, "outlier_limit": "abs=1"}),
        ({"outlier_fraction": 0.5, "outlier_limit": "abs=1"}, {"outlier_fraction": 0.5, "outlier_limit": "abs=0.5"}),
        ({"ignore_below": -27, "min_compared": 2}, {"ignore_below": -27, "min_compared": 3}),
    ],
)
def test_each_option_turns_a_verdict(met, missed):
    offset = -30 if "ignore_below" in met else 0
    arrays = np.float32([[10, 20], [2, 1]]) + offset, np.float32([[10, 20], [1, 2]]) + offset
    assert all_close(*arrays, **met) is True
    assert all_close(*arrays, **missed) is False
    assert compare(*arrays, **met).passed
    assert not compare(*arrays, **missed)
    assert_close(*arrays, **met)
    with pytest.raises(AssertionError):
        assert_close(*arrays, **missed)


@pytest.mark.parametrize(
    ("gate", "met", "missed", "more"),
    [
        ("max_rel_l2", 0.07, 0.06, {}),
        ("max_rel_linf", 0.05, 0.04, {}),
        ("max_nmse", 0.004, 0.003, {}),
        ("min_snr_db", 24, 25, {}),
        ("min_cosine", 0.99, 0.999, {}),
        ("min_cosine", 0.79, 0.81, {"each_slice": -2}),
        ("min_pearson", 0.99, 0.999, {}),
        ("max_l2_ratio", 2.9, 2.8, {"baseline": [[10.5, 20], [1, 2]]}),
        ("max_linf_ratio", 2, 1.9, {"baseline": [[10.5, 20], [1, 2]]}),
    ],
)
def test_a_gate_must_hold_besides_the_bounds(gate, met, missed, more):
    arrays = np.float32([[10, 20], [2, 1]]), np.float32([[10, 20], [1, 2]])
    assert all_close(*arrays, tolerance="any_finite", **{gate: met}, **more)
    assert not all_close(*arrays, **{gate: met}, **more)
    with pytest.raises(AssertionError, match=r"^FAILED  gate") as raised:
        assert_close(*arrays, tolerance="any_finite", **{gate: missed}, **more)
    assert "PASSED" not in str(raised.value)


def test_zeros_and_nans():
    assert all_close([0, 1], [0, 1], max_zero_fraction=0.5)
    assert not all_close([0, 1], [0, 1], max_zero_fraction=0.4)
    assert all_close([math.nan], [math.nan], equal_nan=True)
    assert not all_close([math.nan], [math.nan])


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"rtol": 1}, ValueError, "together"),
        ({"rtol": 1, "atol": 1, "tolerance": "abs=1"}, ValueError, "either"),
        ({"rtol": -1, "atol": 0}, ValueError, "negative"),
        ({"rtol": math.nan, "atol": 0}, ValueError, "finite"),
        ({"rtol": "1", "atol": 0}, TypeError, "rtol"),
        ({"tolerance": "ulp=1"}, ValueError, "not part of a tolerance"),
        ({"tolerance": 1e-3}, TypeError, "tolerance"),
        ({"tolerence": "abs=0"}, TypeError, "no option 'tolerence'"),
        ({"outliers": 1}, ValueError, "outlier_limit"),
        ({"min_compared": -1}, ValueError, "min_compared"),
        ({"each_slice": 0}, ValueError, "no gate"),
        ({"tolerance": "abs=1,nan_equal", "equal_nan": False}, ValueError, "equal_nan is False"),
        ({"check_device": False}, TypeError, "never checked"),
        ({"check_dtype": "no"}, TypeError, "check_dtype"),
        ({"min_cosine": 2}, ValueError, "from -1 to 1"),
    ],
)
@pytest.mark.parametrize("call", [all_close, assert_close, compare])
@pytest.mark.parametrize("expected", [[1.0], [1.0, 2.0]])
def test_a_bad_option_raises(call, expected, options, error, cause):
    with pytest.raises(error, match=cause):
        call([1.0], expected, **options)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"mask": [True, False]}, ValueError, "shape"),
        ({"mask": np.ones((2, 2))}, TypeError, "bools"),
        ({"bounds": [[0, -1]]}, ValueError, "negative"),
        ({"baseline": np.eye(2), "tolerance": "abs=1"}, ValueError, "together"),
        ({"max_l2_ratio": 1}, ValueError, "together"),
        ({"max_l2_ratio": 1, "baseline": 0.0}, ValueError, "shape"),
        ({"max_l2_ratio": 1, "baseline": np.ma.masked_equal(np.eye(2), 0)}, ValueError, "masked"),
        ({"max_nmse": 1, "each_slice": 2}, ValueError, "no axis 2"),
        ({"max_nmse": 1, "each_slice": -3}, ValueError, "no axis -3"),
    ],
)
def test_an_option_that_does_not_fit_the_arrays_raises(options, error, cause):
    with pytest.raises(error, match=cause):
        all_close(np.eye(2), np.eye(2), **options)


def test_only_an_expected_scalar_is_broadcast():
    assert all_close(np.zeros((2, 3)), 0)
    assert "only the expected side" in str(compare(0.0, np.zeros(3)))
    assert not all_close([0, 1], 0)
    assert all_close(np.zeros((0, 3)), np.zeros((0, 3)))
    for actual, expected in [
        ((3,), (1,)),
        ((2, 3), (3,)),
        ((0,), ()),
        ((), (3,)),
        ((), (1,)),
        ((), (2, 0)),
        ((2, 3), (3, 2)),
    ]:
        result = compare(np.zeros(actual), np.zeros(expected))
        assert (result.passed, result.to_dict()["status"]) == (False, "failed")
        assert "shapes differ" in result.to_dict()["reason"]
        with pytest.raises(ValueError, match="nothing was compared"):
            _ = result.failures


def test_a_result_has_the_figures_of_numpy():
    actual, expected = damaged()
    result = compare(actual, expected)
    difference = actual.astype(float) - expected
    assert (result.compared, result.failures, result.first_failure["coordinates"]) == (1536, 128, [8, 16])
    assert result.norms["diff_l2"] == pytest.approx(np.linalg.norm(difference), rel=1e-12)
    assert result.findings[0]["box"] == [[8, 16], [16, 32]]
    assert np.array_equal(result.failure_mask(), difference != 0)
    assert np.array_equal(result.step_distances(), np.where(difference != 0, np.abs(expected).view(np.uint32), 0))
    assert compare([0, 2, 3], [0, 0, 0]).histogram() == ({range(1): 1, range(1, 2): 0, range(2, 4): 2}, 0)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["max_abs"]["value"] == np.abs(difference).max()
    assert compare([1.0], [1.0]).norms["snr_db"] == math.inf


def test_lazy_figures_are_never_of_other_data():
    actual, expected = damaged()
    result = compare(actual, expected)
    actual[:] = expected
    assert not result
    assert "have changed" in str(result)
    assert result.norms["rel_l2"] > 0
    for ask in (lambda: result.findings, result.failure_mask, result.to_dict):
        with pytest.raises(RuntimeError, match="have changed"):
            ask()


def test_the_tightest_tolerance():
    arrays = [0.001, 8.0123], [0.0, 8.0]
    assert tightest(*arrays, "abs") == "abs=0.013"
    assert tightest(*arrays, "rel") is None
    assert tightest(*arrays, "abs_rel=:0.01", rtol=9, atol=9, equal_nan=True) == "abs_rel=0.001:0.01,nan_equal"
    assert tightest({"a": 5, "b": [1, 2]}, {"a": 2, "b": [1, 1]}, "ulps") == "ulps=3"
    with pytest.raises(ValueError, match="not a form"):
        tightest(*arrays, "least")


def test_a_failed_assertion_has_the_report_and_the_diagnosis(tmp_path):
    with pytest.raises(AssertionError, match=r"(?s)^layer 3\nFAILED  128 of 1536.*fill the box"):
        assert_close(*damaged(), msg="layer 3")
    with pytest.raises(AssertionError, match=r"^failed  128"):
        assert_close(*damaged(), msg=str.lower)
    (tmp_path / "test_user.py").write_text("import ulpcmp\ndef test():\n    ulpcmp.assert_close([1], [2])\n")
    output = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True).stdout
    assert "test_user.py:3: AssertionError" in output
    assert "_api.py" not in output


def test_containers_are_compared_entry_by_entry():
    one = np.ones(2)
    expected = {"logits": one, "cache": [(one, None), (one, one)]}
    assert_close({"cache": ([one, None], np.ones((2, 2))), "logits": one}, expected)
    result = compare({"logits": one, "cache": [(one, None), (one, 2 * one)], 7: one}, expected)
    assert str(result).startswith('FAILED  2 of 5 tensors: ["cache.1.1", "7"]\n')
    assert re.search(r"\nFAILED +cache.1.1 +f64 +\[2\] +2 +1.00e0 +1.00e0", str(result))
    assert re.search(r"\nFAILED +7 .* it is missing from the expected side\n", str(result))
    assert 'at the origin: "cache.1.1"\nFAILED  2 of 2' in str(result)
    assert result.to_dict()["tensors"][0] == {"name": "logits"} | result.entries["logits"].to_dict()
    assert result.entries["cache"].entries[1].entries[1].failures == 2
    assert result.to_dict()["first_failed"] == "cache.1.1"
    assert all_close([[1, 2], [3]], [[1, 2], [3]])
    assert all_close({"a": [1, 2], "b": [3]}, {"a": [1, 9], "b": [3]}, mask={"a": [True, False]})
    for actual, other in [([one], [one, one]), ({0: one}, [one]), ({"a": one}, one), ([one, None], [one, one])]:
        assert not all_close(actual, other)
        assert not all_close(other, actual)
    with pytest.raises(TypeError, match="in the entry 'a'"):
        all_close({"a": "text"}, {"a": "text"})


def test_the_table_and_the_json_of_a_dict_have_each_objection_and_any_name():
    wide, name = np.ones(2), "\udcff\x1b[2J"
    result = compare({name: np.float16(wide)}, {name: wide})
    assert "\x1b" not in str(result)
    assert re.search(r"\nFAILED .*f64 > f16 .* is narrower", str(result))
    found = result.to_dict()
    assert (found["status"], found["passed"], found["tensors"][0]["status"]) == ("failed", False, "failed")
    assert compare({name: np.float16(wide)}, {name: wide}, check_dtype=False).to_dict()["passed"]


def test_containers_without_arrays_or_without_end_are_refused():
    endless = []
    endless.append(endless)
    for value, cause in [({}, "no arrays"), ([None], "no arrays"), (endless, "nested")]:
        with pytest.raises(ValueError, match=cause):
            all_close(value, value)


def test_scales_broadcast_or_cover_blocks():
    codes = np.arange(12, dtype=np.uint8).reshape(3, 4)
    rows, runs = np.float32([[0.5], [2], [4]]), np.float32([[1, 2], [4, 8], [16, 32]])
    for quantized, values in [
        (Quantized(codes, 0.5, 3), (codes - 3.0) * 0.5),
        (Quantized(codes, rows, [[1], [2], [3]]), (codes - np.array([[1], [2], [3]])) * rows),
        (Quantized(codes, 0.5, np.arange(4)), (codes - np.arange(4)) * 0.5),
        (Quantized(codes, runs, block=3, tensor_scale=0.25), codes * runs.repeat(3, 1)[:, :4] / 4),
        (Quantized(codes, [1, 2, 4, 8], block=(2, 2)), codes * np.kron([[1, 2], [4, 8]], np.ones((2, 2)))[:3]),
    ]:
        assert_close(quantized, values, tolerance="abs=0")
        assert_close(values, quantized, tolerance="abs=0")
        assert not all_close(quantized, values + 0.125)
    for quantized, error in [
        (Quantized(codes, rows, swizzled=True), ValueError),
        (Quantized(codes, rows, block=4, swizzled=True), ValueError),
        (Quantized(codes, rows.ravel()), ValueError),
        (Quantized(codes, rows.T, block=4), ValueError),
        (Quantized(codes, runs, block=0), ValueError),
        (Quantized(codes, 1.0, 256), ValueError),
        (Quantized(codes, 1.0, 0.5), TypeError),
        (Quantized(codes > 0, 1.0), TypeError),
        (Quantized(codes, np.uint8(127)), TypeError),
        (Quantized(codes.astype(float), 1.0), TypeError),
    ]:
        with pytest.raises(error):
            all_close(quantized, codes)


def test_a_boards_log_is_decoded():
    line = next(line for line in (VECTORS / "firmware.log").read_text().splitlines() if "ULPCMP:" in line)
    result = decode(f"[0.5] {line}\r\n")
    assert result.passed
    assert result.compared > 0
    assert decode(bytes.fromhex(line.partition("ULPCMP:")[2])).to_dict() == result.to_dict()
    with pytest.raises(ValueError, match="cut short"):
        decode(line[:-8])
    with pytest.raises(ValueError, match="ulpcmp --log"):
        decode((VECTORS / "firmware-records.log").read_text().splitlines()[1])
    with pytest.raises(ValueError, match="no arrays"):
        result.failure_mask()


def test_the_plot_is_bright_where_the_errors_are():
    matplotlib.use("agg")
    actual, expected = damaged()
    ax = compare(actual, expected).plot()
    image = ax.images[0].get_array()
    assert np.array_equal(image > image.min(), np.abs(actual - expected) > image.min())
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("axis 0", "axis 1")
    for values in (1.0, np.arange(1000.0), [math.nan]):
        compare(values, values).plot().figure.canvas.draw()


def test_a_plot_takes_its_axes_from_the_finding_and_its_colours_from_the_errors():
    matplotlib.use("agg")
    expected, errors = np.random.default_rng(0).standard_normal((2, 12, 40, 100))
    actual = expected + 1e-12 * errors
    actual[5] += errors[5]
    ax = compare(actual, expected).plot()
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("axis 0", "axis 2")
    assert 1e-13 < ax.images[0].norm.vmin < 1e-11
    assert set(np.diff(ax.get_xticks())) == {16}


def test_a_failure_leads_with_the_error_and_the_finding():
    expected = np.random.default_rng(0).standard_normal((64, 128), np.float32)
    actual = expected * np.linspace(1.01, 1.02, 128, dtype=np.float32)
    for options in [{}, {"max_rel_l2": 1e-3, "tolerance": "any_finite"}]:
        result = compare(actual, expected, **options)
        lines = str(result).splitlines()
        assert [line.split()[0] for line in lines[:5]] == ["FAILED", "error", "found", "found", "cause"]
        assert "about 6 of f32's 24 bits" in lines[1] and "exceed any_finite" not in str(result)
        assert result.findings[0].items() >= {"kind": "slice_scale", "per": [[1]], "block": [1, 1]}.items()


def test_shapes_that_a_transpose_would_match_say_so():
    expected = np.ones((2, 3, 4))
    assert "transposed to the axes [0, 2, 1]" in str(compare(expected.swapaxes(1, 2), expected))
    assert "transposed to the axes [2, 0, 1]" in str(compare(expected.transpose(1, 2, 0), expected))
    assert "transposed" not in str(compare(expected.reshape(2, 2, 6), expected))


def test_a_plot_shows_a_failure_beside_larger_errors_that_pass():
    matplotlib.use("agg")
    expected = np.array([[1e9, 1e9], [1, 1]])
    image = compare(expected + np.array([[50, 50], [0, 1e-3]]), expected).plot().images[0]
    assert np.array_equal(image.get_alpha() == 1, [[False, False], [False, True]])


def test_a_slip_in_the_shape_of_containers_is_no_pass():
    one = np.ones(2)
    assert not all_close([np.array(1.0), np.array(1.0)], np.ones((2, 3)))
    assert not all_close([[1, 1], [2]], [1, 2])
    assert not all_close((10**9 + 1, 0.5), (10**9, 0.5))
    assert not all_close([one, 2 * one], np.ones((2, 2)), mask=np.array([[False, False], [False, True]]))
    for bounds in ({"W": 0.0}, [0 * one]):
        with pytest.raises(ValueError, match="bounds has the entries"):
            all_close({"w": one}, {"w": one}, bounds=bounds)
    with pytest.raises(ValueError, match="at most 8 axes"):
        all_close(np.ones((1,) * 9), 1, each_slice=0, min_cosine=0.9)


@pytest.mark.parametrize("options", [{"ulps": 1}, {"saturating": True}, {"tolerance": 0.25}])
def test_a_misplaced_bound_is_shown_its_place(options):
    with pytest.raises(TypeError, match='tolerance="ulps=2'):
        compare([1.0], [1.0], **options)


def test_the_text_gives_the_figure_of_a_gate_that_holds():
    assert "max_rel_l2=0.2 holds, at 1.0000e-1" in str(compare([3.0, 4.5], [3.0, 4.0], rtol=1, atol=0, max_rel_l2=0.2))
