//! The text of a diagnosis, and of a failure with its diagnosis.

use super::finding::{Cause, Diagnosis, Finding, Runs};
use crate::outcome::Outcome;
use crate::outcome::text::describe;
use crate::simd::with_default_floats;
use core::fmt::{self, Display, Formatter};

impl Display for Diagnosis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lead = "";
        self.findings()
            .try_for_each(|finding| write!(f, "{}{finding}", core::mem::replace(&mut lead, "\n")))
    }
}

impl Outcome {
    /// The text to print when a test fails: the verdict, the size of the error, the findings of its
    /// [diagnosis](Self::diagnose) with the usual cause of the best, and then the pairs. It is not a stable format.
    pub fn explained(&self, diagnosis: &Diagnosis) -> impl Display {
        let findings = fmt::from_fn(|f| {
            (diagnosis.findings()).try_for_each(|finding| write!(f, "\n  found  {finding}"))?;
            let lags = (self.gates()).any(|it| it.gate().needs_baseline() && it.check().is_err());
            let usual = diagnosis
                .findings
                .iter()
                .find_map(|it| usual_cause(it, lags));
            usual.map_or(Ok(()), |usual| write!(f, "\n  cause  usually {usual}"))
        });
        let rel_l2 = (diagnosis.failures > 0).then_some(diagnosis.rel_l2);
        fmt::from_fn(move |f| {
            with_default_floats(|| self.write_with(f, rel_l2, &findings, &diagnosis.bounds))
        })
    }
}

describe!(Finding);

impl Finding {
    fn describe(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_cause(f, self)?;
        let noun = match self.counts_differences {
            true => "difference",
            false => "failure",
        };
        let (some, all) = (self.explains, self.failures);
        if self.error_gone > 0.5 && some < all - all / 8 {
            let percent = libm::floor(self.error_gone * 1e3).min(999.0) / 10.0;
            write!(f, ": this explains {percent}% of the L2 error, ")?;
            return write!(f, "though {} of {all} {noun}s remain", all - some);
        }
        match (self.cause, some) {
            (Cause::Noise, _) | (_, 0) => Ok(()),
            _ if all == 1 => write!(f, ": this explains the one {noun}"),
            _ if some == all => write!(f, ": this explains all {all} {noun}s"),
            _ => write!(f, ": this explains {some} of {all} {noun}s"),
        }
    }
}

fn write_cause(f: &mut Formatter<'_>, finding: &Finding) -> fmt::Result {
    let fill = match finding.is_full {
        true => "the gross failures fill",
        false => "the gross failures lie in",
    };
    match finding.cause {
        Cause::Scale { factor } if (factor - 1.0).abs() < 0.01 => {
            let (sign, size) = sign_and_size(factor - 1.0);
            write!(f, "actual ≈ (1 {sign} {size}) × expected")
        }
        Cause::Scale { factor } => write!(f, "actual ≈ {} × expected", Short(factor)),
        Cause::Offset { offset } => {
            let (sign, size) = sign_and_size(offset);
            write!(f, "actual ≈ expected {sign} {size}")
        }
        Cause::Shift { axis, by } => {
            let (sign, size) = sign_and_size(-by as f64);
            write!(f, "actual[i] ≈ expected[i {sign} {size}] along axis {axis}")
        }
        Cause::AxesSwapped { axes: [a, b] } => {
            write!(f, "actual holds the data with axes {a} and {b} exchanged")
        }
        Cause::NeighboursSwapped { are_parts } => f.write_str(match are_parts {
            true => "the real and the imaginary parts are exchanged",
            false => "elements 2k and 2k + 1 are exchanged",
        }),
        Cause::BytesSwapped => f.write_str("actual is in the other byte order"),
        Cause::Clamped { low, high } => {
            f.write_str("actual is expected, cut off ")?;
            match (low.is_finite(), high.is_finite()) {
                (true, true) => write!(f, "at {} and {}", Short(low), Short(high)),
                (true, false) => write!(f, "below {}", Short(low)),
                (false, _) => write!(f, "above {}", Short(high)),
            }
        }
        Cause::Truncated => f.write_str("actual is rounded toward zero, not to nearest"),
        Cause::Narrowed { format } => write!(f, "every actual value fits {format}"),
        Cause::Region(bounds) => write!(f, "{fill} the box {bounds:?}"),
        Cause::Periodic {
            axis,
            period,
            residue,
        } => write!(
            f,
            "the gross failures lie at index {residue} mod {period} of axis {axis}"
        ),
        Cause::Constant { bits, value } => {
            let value = Short(value);
            write!(f, "the gross failures hold the bits {bits:#x} ({value})")
        }
        Cause::NonFinite {
            finite_failures: n,
            finite_max_abs,
        } => {
            f.write_str("the gross failures are NaNs or infinities")?;
            match finite_max_abs {
                Some(max) => write!(f, " (of the other pairs {n} fail, max abs {max:.3e})"),
                None => Ok(()),
            }
        }
        Cause::Policy { hint } => f.write_str(hint),
        Cause::Noise => {
            f.write_str("no pattern: rounding in these types explains errors of this size")
        }
        Cause::Unexplained => f.write_str("no pattern was found, and the errors are large"),
        Cause::Dominated { value, count } => write!(
            f,
            "{count} expected values near {} carry the norm, which then says little of the rest: \
             leave them out with {}a mask",
            Short(value),
            if value < 0.0 {
                "`ignore_below(limit)` or "
            } else {
                ""
            }
        ),
        Cause::Affine { factor, offset } => {
            let (sign, way) = (sign_and_size(offset[0]).0, offset[0].signum());
            let [factor, offset] = [factor, offset.map(|it| it * way)].map(complex);
            write!(f, "actual ≈ {factor} × expected {sign} {offset}")
        }
        Cause::EachSlice {
            has_factor,
            has_offset,
            axes,
            are_combined,
            block,
        } => {
            let factor = if has_factor { "factor × " } else { "" };
            let offset = if has_offset { " + offset" } else { "" };
            write!(f, "actual ≈ {factor}expected{offset}, with values for ")?;
            match axes[..] {
                _ if block.iter().any(|&it| it > 1) => write!(f, "each block of {block:?}"),
                [axis] => write!(f, "each index of axis {axis}"),
                [i, j] if are_combined => write!(f, "axis {i} and others for axis {j}"),
                _ => write!(f, "each index of the axes {axes:?}"),
            }
        }
        Cause::Conjugated => f.write_str("actual is the complex conjugate of expected"),
        Cause::NotClamped { low, high } => {
            f.write_str("actual is wrong where expected is at its limit")?;
            let mut limits = [" of", " or"].iter().zip(low.into_iter().chain(high));
            limits.try_for_each(|(lead, limit)| write!(f, "{lead} {}", Short(limit)))
        }
        Cause::Wrapped { modulus } => write!(f, "actual is expected modulo {}", Short(modulus)),
        Cause::BitFlipped { bit } => write!(f, "the gross failures have bit {bit} flipped"),
        Cause::Displaced { by } => write!(f, "the wrong actual[i] ≈ expected[i - {by:?}]"),
        Cause::Reversed { axis, keeps_first } => {
            let index = if keeps_first { "-i mod n" } else { "n - 1 - i" };
            write!(f, "axis {axis} is reversed: actual[i] ≈ expected[{index}]")
        }
        Cause::BitReversed { axis } => write!(f, "axis {axis} is in bit-reversed order"),
        Cause::Permuted { axis, source } => {
            write!(f, "each {} slices of axis {axis} hold ", source.len())?;
            match source.first_chunk::<16>().filter(|_| source.len() > 32) {
                Some(first) => write!(f, "the expected slices {first:?} and so on"),
                None => write!(f, "the expected slices {source:?}"),
            }
        }
        Cause::Strided { of_actual, strides } => {
            let side = side(of_actual);
            write!(
                f,
                "they match if {side} is read with the strides {strides:?}"
            )
        }
        Cause::Function { on, points } => {
            write!(f, "actual is a function of expected, on {on} values:")?;
            let mut shown = points.iter().step_by(2).map(|point| point.map(Short));
            shown.try_for_each(|[e, a]| write!(f, " f({e}) = {a}"))
        }
        Cause::Shuffled { within } => write!(f, "the values are shuffled within axes {within:?}"),
        Cause::Repeating { period, residues } => {
            write!(f, "{fill} {}, mod {period}", listed(&residues, ""))
        }
        Cause::Slices { runs } => write!(f, "{fill} {}", listed(&runs, " crossed with ")),
        Cause::Border { runs } => write!(f, "{fill} the border: {}", listed(&runs, ", and ")),
        Cause::Diagonals { axes, low, high } => {
            write!(f, "{fill} the band {low} ≤ j - i ≤ {high} of axes {axes:?}")
        }
        Cause::Tiles { size, count } => write!(f, "{fill} {count} aligned tiles of {size:?}"),
        Cause::Trend {
            axis,
            is_rising,
            ratio,
        } => {
            let way = if is_rising { "rise" } else { "fall" };
            write!(f, "the errors {way} {ratio:.1}-fold along axis {axis}")
        }
        Cause::Biased { direction, share } => {
            write!(f, "{:.1}% are off by one, {direction}", 100.0 * share)
        }
        Cause::TermsMissing { share } => {
            let percent = 100.0 * share;
            write!(f, "actual is like a sum without {percent:.1}% of its terms")
        }
        Cause::Decimals { of_actual, places } => {
            write!(
                f,
                "{} is rounded to multiples of 1e-{places}",
                side(of_actual)
            )
        }
        Cause::Imprecise => f.write_str("no pattern, but the errors exceed these types' rounding"),
    }
}

/// In a few words. Some findings say it themselves.
fn usual_cause(finding: &Finding, is_worse_than_baseline: bool) -> Option<&'static str> {
    Some(match finding.cause.name() {
        "scale" | "affine" => "a wrong constant: 1/√d, 1/N, a quantisation scale or a sign",
        "offset" => "a wrong zero point, or a bias that is added twice",
        "slice_scale" | "slice_affine" => "a wrong normaliser, gain or scale of rows or channels",
        "slice_offset" => "a bias or a zero point that is missing, or on the wrong axis",
        "shift" | "displaced" => "an index that is off, wrong padding, or a filter's delay",
        "axes_swapped" | "strided" => "a wrong layout: a transpose, channels last, or a pitch",
        "neighbours_swapped" | "slices_moved" | "shuffled" => "a packing or an order not undone",
        "bytes_swapped" => "a dump from another kind of device",
        "conjugated" => "the sign of a transform's exponent",
        "clamped" => "a fused activation, or a range that is too small",
        "not_clamped" => "a missing activation or mask, or a wrap in place of saturation",
        "wrapped" => "an integer that overflows, or signed read as unsigned",
        "bit_flipped" => "faulty memory, or a wrong bit mask",
        "function" => "another activation, or another approximation of it",
        "periodic" | "repeating" => "one lane or thread, or state that is lost at each block",
        "region" | "slices" => "a loop's tail, or a wrong index for some heads, rows or channels",
        "border" => "wrong padding, or partial tiles",
        "diagonals" => "a causal mask or a triangle that is off",
        "tiles" => "a race, or stale memory",
        "trend" => "a mask or a position that is off, or an error that builds up",
        "non_finite" => "an overflow, or a softmax over a row that is all masked",
        "constant" => "memory that was never written",
        "narrowed" => "a hidden cast, or a buffer of the wrong type",
        "decimals" => "text that was saved with too few digits, such as a spreadsheet's",
        "imprecise" => "a narrower type on the way, an approximation, or a few missing terms",
        "truncated" | "biased" => "a cast or a shift that does not round to nearest",
        "terms_missing" => "a reduction that skips its tail or a part",
        "noise" if is_worse_than_baseline => {
            "a sum in a narrower type than the baseline's, or a small bug"
        }
        "noise" => "another order of summation, under a tolerance that is too tight",
        "unexplained" => "wrong inputs, a race, or two bugs at once",
        _ => return None,
    })
}

fn side(is_actual: bool) -> &'static str {
    if is_actual { "actual" } else { "expected" }
}

/// Such as `3..4, 7..9 of axis 1`, with `joint` between axes.
fn listed(runs: &Runs, joint: &str) -> impl Display {
    fmt::from_fn(move |f| {
        for (number, &[axis, start, end]) in runs.iter().enumerate() {
            match runs.get(number + 1) {
                Some(next) if next[0] == axis => write!(f, "{start}..{end}, "),
                Some(_) => write!(f, "{start}..{end} of axis {axis}{joint}"),
                None => write!(f, "{start}..{end} of axis {axis}"),
            }?;
        }
        Ok(())
    })
}

fn complex([re, im]: [f64; 2]) -> impl Display {
    fmt::from_fn(move |f| match sign_and_size(im) {
        _ if im == 0.0 => Short(re).fmt(f),
        (sign, size) => write!(f, "({} {sign} {size}i)", Short(re)),
    })
}

fn sign_and_size(value: f64) -> (char, Short) {
    (if value < 0.0 { '-' } else { '+' }, Short(value.abs()))
}

/// A number to about four digits, without trailing zeros.
struct Short(f64);

impl Display for Short {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0.abs() {
            size @ 1e-3..1e6 => {
                let unit = libm::exp10((3.0 - libm::floor(libm::log10(size))).max(0.0));
                write!(f, "{}", libm::round(self.0 * unit) / unit)
            }
            0.0 => f.write_str("0"),
            _ => write!(f, "{:.3e}", self.0),
        }
    }
}
