"""The keyword options."""

from typing import Any, TypedDict


class WholeOptions(TypedDict, total=False):
    """The options that hold for a whole array. None is the same as leaving one out."""

    tolerance: str | None
    rtol: float | None
    atol: float | None
    equal_nan: bool | None
    check_dtype: bool | None
    outliers: int | None
    outlier_fraction: float | None
    outlier_limit: str | None
    min_compared: int | None
    max_zero_fraction: float | None
    ignore_below: float | None
    max_rel_l2: float | None
    max_rel_linf: float | None
    max_nmse: float | None
    min_snr_db: float | None
    min_cosine: float | None
    min_pearson: float | None
    max_kl: float | None
    max_l2_ratio: float | None
    max_linf_ratio: float | None
    each_slice: int | None
    threads: int | None


class Options(WholeOptions, total=False):
    """What `assert_close`, `all_close`, `compare` and `tightest` take as keywords.

    Each pair must meet:
        tolerance: text such as "ulps=2,abs=1e-6,nan_equal". By default that of torch.testing.assert_close,
            and the largest error must then be at most 5% of the largest |expected|.
        rtol, atol: together, |actual - expected| <= atol + rtol * |expected|.
        equal_nan: a NaN passes against a NaN.
        bounds: an array. A pair also passes if |actual - expected| is at most its entry.

    Pairs are left out by:
        mask: an array of bools, which is True for those to compare.
        ignore_below: a negative limit that both values are below.

    Some pairs of each array may fail:
        outliers or outlier_fraction: how many.
        outlier_limit: the tolerance that those must still meet.

    Each array must also meet:
        min_compared, max_zero_fraction: guards against comparing nothing, or zeros.
        max_rel_l2, max_rel_linf, max_nmse, min_snr_db, min_cosine, min_pearson: gates.
        max_kl: a gate on the KL divergence of each row of logits. It needs no tolerance.
        max_l2_ratio, max_linf_ratio: gates on the error over that of `baseline`, a trusted result.
            With neither, and no tolerance, both are 2 and any finite pair passes.
        each_slice: an axis, along which each slice must meet the gates.

    A float array that is narrower than the expected one fails, since it would pick its own default tolerance.
    check_dtype=False allows it, and so do tolerance, rtol, bounds and baseline.

    threads is the most to use. By default large arrays get one for each core.
    """

    mask: Any
    bounds: Any
    baseline: Any


FOR_EACH_ELEMENT = ("mask", "bounds", "baseline")


def beside(options: dict[str, Any], baseline: Any, bounds: Any) -> dict[str, Any]:
    """With the private option by which these arrays choose the rules where no tolerance is given."""
    has_either = baseline is not None or bounds is not None
    return options | {"_arrays": (baseline is not None, bounds is not None) if has_either else None}
