"""Chunks, tiles, merges and pickles."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from ulpcmp import Accumulator, compare

EXPECTED = np.random.default_rng(1).standard_normal((40, 1000), dtype=np.float32)
ACTUAL = np.where(EXPECTED > 3, 0, EXPECTED * np.float32(1 + 2**-20))
OPTIONS = {"tolerance": "rel=1e-5", "max_rel_l2": 0.01}


def without_findings(result):
    return result.to_dict() | {"findings": []}


def test_chunks_give_the_result_of_one_pass():
    total = Accumulator(**OPTIONS)
    for rows in np.array_split(np.arange(40), 7):
        total.update(ACTUAL[rows], EXPECTED[rows])
        total = pickle.loads(pickle.dumps(total))
    found, wanted = total.result().to_dict(), compare(ACTUAL.ravel(), EXPECTED.ravel(), **OPTIONS).to_dict()
    assert found["first_failure"]["index"] == wanted["first_failure"]["index"]
    assert all(found[key] == wanted[key] for key in ("status", "compared", "failures", "norms", "gates"))


def test_tiles_merge_in_any_order_and_must_cover_the_shape():
    def part(start):
        tile = Accumulator(EXPECTED.shape, tolerance="rel=1e-5")
        tile.update(ACTUAL[:, start : start + 500], EXPECTED[:, start : start + 500], origin=(0, start))
        return pickle.loads(pickle.dumps(tile))

    total = Accumulator(EXPECTED.shape, tolerance="rel=1e-5")
    for cause in ("nothing has been added", "declared to have"):
        with pytest.raises(ValueError, match=cause):
            total.result()
        total.merge(part(500 if cause.startswith("nothing") else 0))
    found, wanted = total.result().to_dict(), without_findings(compare(ACTUAL, EXPECTED, tolerance="rel=1e-5"))
    assert found.pop("norms") == pytest.approx(wanted.pop("norms"), rel=1e-12)
    assert found == wanted

    twice = part(0)
    twice.merge(twice)
    with pytest.raises(ValueError, match="overlap"):
        twice.result()


@pytest.mark.parametrize(
    "slip",
    [
        lambda total: total.update([1.0], [1.0, 2.0]),
        lambda total: total.update("x", "x"),
        lambda total: total.update([1], [1]),
        lambda total: total.update([1.0], [1.0], origin=[0]),
        lambda total: total.merge(Accumulator(max_nmse=1)),
        lambda total: total.update([1.0], [1.0], bounds=0.0),
        lambda total: total.update([np.ones(1)], [np.ones(1)]),
        lambda total: total.merge(None),
    ],
)
def test_an_error_that_is_dropped_cannot_become_a_pass(slip):
    total = Accumulator()
    total.update([1.0], [1.0])
    assert total.result()
    with pytest.raises((TypeError, ValueError)):
        slip(total)
    for later in (total.result, lambda: pickle.dumps(total), lambda: Accumulator().merge(total)):
        with pytest.raises(ValueError, match="an earlier call"):
            later()


def test_a_baseline_streams():
    total = Accumulator(tolerance="any_finite", max_l2_ratio=2)
    total.update([3.0], [0.0], baseline=[1.0])
    total.update([4.0], [0.0], baseline=[0.0])
    assert pickle.loads(pickle.dumps(total)).result().to_dict()["gates"][0]["figure"] == 5


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_slices_and_the_correlation_go_on_across_pickles_and_merges(axis):
    dice = np.random.default_rng(0)
    expected = dice.normal(50, 1, (40, 30))
    actual = expected + dice.normal(0, 0.1, expected.shape)
    actual[33, 7] += 9
    options = {"tolerance": "any_finite", "min_pearson": 0.99, "each_slice": axis}
    total, later = Accumulator(**options), Accumulator(**options)
    for part, rows in [(total, slice(0, 1)), (total, slice(1, 25)), (later, slice(25, 40))]:
        part.update(actual[rows], expected[rows])
    total = pickle.loads(pickle.dumps(total))
    total.merge(later)
    worst = {None: np.s_[:], 0: np.s_[33], 1: np.s_[:, 7]}[axis]
    wanted = np.corrcoef(actual[worst].ravel(), expected[worst].ravel())[0, 1]
    assert total.result().to_dict()["gates"][0]["figure"] == pytest.approx(wanted, rel=1e-12)
    assert not total.result() and (axis is None or f"the worst is {[33, 7][axis]}" in str(total.result()))


def test_a_part_that_is_merged_stays_its_own():
    total, part = Accumulator(), Accumulator()
    part.update([1.0], [1.0])
    total.merge(part)
    total.update([2.0], [1.0])
    assert part.result() and not total.result()


def test_a_pickle_of_version_1_goes_on():
    """It holds the left half of [[1, 2], [3, 4]] as float32, with 3.5 for 3."""
    total = pickle.loads((Path(__file__).parent / "accumulator-1.pickle").read_bytes())
    total.update(np.float32([[2], [4]]), np.float32([[2], [4]]), origin=(0, 1))
    found = total.result().to_dict()
    assert (found["first_failure"]["coordinates"], found["tolerance"]) == ([1, 0], "abs=0.25")
    assert found["gates"] == [{"gate": "max_nmse", "limit": 0.5, "figure": 0.25 / 30, "passed": True}]


def test_a_pickle_of_version_1_opens_with_a_limit_that_is_now_refused():
    """It holds [2.5, -5] against [2, -300], with ignore_below=1e-6."""
    total = pickle.loads((Path(__file__).parent / "accumulator-1-limit.pickle").read_bytes())
    found = pickle.loads(pickle.dumps(total)).result().to_dict()
    assert (found["compared"], found["failures"], found["masked_out"]) == (1, 1, 1)
    with pytest.raises(ValueError, match="both_below"):
        total.update([1.0], [1.0])


def test_a_pickle_of_version_2_keeps_its_slices_its_rows_and_its_baseline():
    """Under each_slice=0 and max_kl=1, it holds [[3, 4], [6, 5]] against [[3, 4], [6, 8]], with [[3, 5], [6, 9]]."""
    total = pickle.loads((Path(__file__).parent / "accumulator-2.pickle").read_bytes())
    total.update(np.float32([[1, 2]]), np.float32([[1, 2]]), baseline=np.float32([[1, 2]]))
    result = total.result()
    gates = {gate["gate"]: gate for gate in result.to_dict()["gates"]}
    assert (result.passed, result.compared, result.failures) == (False, 6, 0)
    assert (gates["max_l2_ratio"]["figure"], gates["max_linf_ratio"]["figure"]) == (3, 3)
    assert "1 of 3 slices along axis 0 fail the gate; the worst is 1" in str(result)
    p, q = 1 / (1 + np.exp([2, -2])), 1 / (1 + np.exp([-1, 1]))
    assert gates["max_kl"]["figure"] == pytest.approx(np.sum(p * np.log(p / q)))
    assert (gates["max_kl"]["worst_row"], gates["max_kl"]["moved_rows"]) == (1, 1)


def test_an_accumulator_cannot_be_taken_for_its_verdict():
    total = Accumulator()
    total.update([1.0], [2.0])
    with pytest.raises(TypeError, match="result"):
        assert total


def test_a_baseline_of_another_type_is_not_held_to_bitwise():
    options = {"tolerance": "bitwise", "max_l2_ratio": 1}
    total = Accumulator(**options)
    total.update(EXPECTED, EXPECTED, baseline=EXPECTED.astype(np.float16))
    whole = compare(EXPECTED, EXPECTED, baseline=EXPECTED.astype(np.float16), **options)
    assert total.result().passed and total.result().to_dict()["gates"] == whole.to_dict()["gates"]
