//! Norms from exact sums.

use super::super::case::Case;
use super::super::exact::Exact;
use super::compound::Truth;
use super::is_near;
use super::pair::Settled;
use std::fmt::Debug;
use ulpcmp::{Error, Norm, Norms};

/// The promised accuracy of a sum, relative to the sum of its terms' sizes.
const MARGIN: f64 = 1e-12;

#[derive(Default)]
struct Series {
    plain: Exact,
    sizes: Exact,
    squares: Exact,
    largest: Exact,
}

impl Series {
    fn add(&mut self, term: &Exact, times: &Exact) {
        self.plain = self.plain.plus(&term.times(times));
        self.sizes = self.sizes.plus(&term.abs().times(times));
        self.squares = self.squares.plus(&term.times(term).times(times));
        self.largest = term.abs().max(self.largest.clone());
    }

    fn norms(&self) -> [f64; 3] {
        [
            self.sizes.to_f64(),
            self.squares.root_over(&Exact::new(1, 0)),
            self.largest.to_f64(),
        ]
    }
}

#[derive(Default)]
pub struct Sums {
    expected: Series,
    actual: Series,
    diff: Series,
    products: Exact,
    /// Finite pairs, and the others that pass and that fail.
    counts: [u64; 3],
}

impl Sums {
    pub fn of(case: &Case) -> Self {
        Self::repeated(case, 1)
    }

    /// As if each pair of the case came `repeats` times.
    pub fn repeated(case: &Case, repeats: u64) -> Self {
        let (mut sums, times) = (Self::default(), Exact::new(repeats, 0));
        for index in (0..case.len()).filter(|&index| case.selects(index)) {
            let settled = Settled::of(case.types, &case.rule.for_norms(), case.pair(index));
            sums.counts[settled.verdict.map_or(0, |passes| 2 - usize::from(passes))] += repeats;
            if let Some((e, a)) = settled.finite() {
                sums.expected.add(e, &times);
                sums.actual.add(a, &times);
                sums.diff.add(&a.minus(e), &times);
                sums.products = sums.products.plus(&e.times(a).times(&times));
            }
        }
        sums
    }

    pub fn of_compound<'a>(pairs: impl Iterator<Item = &'a Truth>) -> Self {
        let (mut sums, once) = (Self::default(), Exact::new(1, 0));
        for pair in pairs {
            sums.counts[pair
                .gap
                .as_ref()
                .map_or(2 - usize::from(pair.is_matched), |_| 0)] += 1;
            if let Some(gap) = &pair.gap {
                sums.expected.add(&gap.size_e, &once);
                sums.actual.add(&gap.size_a, &once);
                let plain = sums.diff.plain.plus(&gap.real_difference);
                sums.diff.add(&gap.distance, &once);
                sums.diff.plain = plain;
                sums.products = sums.products.plus(&gap.product);
            }
        }
        sums
    }

    pub fn assert_norms(&self, found: &Result<Norms, Error>, case: &dyn Debug) {
        let [finite, _, failures] = self.counts;
        if finite + failures == 0 {
            return assert!(
                matches!(found, Err(Error::NoFinitePairs { .. })),
                "{case:?}"
            );
        }
        let found = found.as_ref().unwrap();
        let counts = [
            found.finite_pairs(),
            found.non_finite_passes(),
            found.non_finite_failures(),
        ];
        assert_eq!(counts, self.counts, "{case:?}");

        let assert_near = |name: &str, found: &[f64], exact: &[f64], margin| {
            let near = found
                .iter()
                .zip(exact)
                .all(|(&found, &exact)| is_near(found, exact, margin));
            assert!(near, "{name} {found:?} for {exact:?}: {case:?}");
        };
        let three = |norm: Norm| [norm.l1(), norm.l2(), norm.linf()];
        assert_near(
            "expected",
            &three(found.expected()),
            &self.expected.norms(),
            MARGIN,
        );
        assert_near(
            "actual",
            &three(found.actual()),
            &self.actual.norms(),
            MARGIN,
        );
        let relative = [
            found.rel_l1(),
            found.rel_l2(),
            found.rel_linf(),
            found.nmse(),
        ];
        if failures > 0 {
            let errors = [
                &three(found.diff())[..],
                &relative,
                &[found.rmse(), found.bias(), -found.snr_db()],
            ];
            assert!(
                errors.concat().iter().all(|&error| error == f64::INFINITY),
                "{found:?}"
            );
            return assert_eq!(found.cosine(), -1.0);
        }

        let (e, a, d, count) = (
            &self.expected,
            &self.actual,
            &self.diff,
            Exact::new(finite, 0),
        );
        assert_near("diff", &three(found.diff()), &d.norms(), MARGIN);
        assert_near(
            "rmse",
            &[found.rmse()],
            &[d.squares.root_over(&count)],
            MARGIN,
        );
        let (bias, slack) = (
            d.plain.over(&count),
            d.sizes.times(&Exact::of(MARGIN)).over(&count),
        );
        let close =
            is_near(found.bias(), bias, MARGIN) || (found.bias() - bias).abs() <= slack + 1e-323;
        assert!(close, "bias {:e} for {bias:e}: {case:?}", found.bias());

        let (figures, snr_db) = (relative.as_slice(), found.snr_db());
        if d.sizes.is_zero() {
            assert_eq!(
                (figures, snr_db, found.cosine()),
                (&[0.0; 4][..], f64::INFINITY, 1.0),
                "{case:?}"
            );
        } else if e.sizes.is_zero() {
            let wanted = (&[f64::INFINITY; 4][..], f64::NEG_INFINITY, 0.0);
            assert_eq!((figures, snr_db, found.cosine()), wanted, "{case:?}");
        } else {
            let exact = [
                d.sizes.over(&e.sizes),
                d.squares.root_over(&e.squares),
                d.largest.over(&e.largest),
                d.squares.over(&e.squares),
            ];
            assert_near("relative", figures, &exact, 2.0 * MARGIN);
            let exact = 10.0 * (e.squares.log10() - d.squares.log10());
            assert!(
                (snr_db - exact).abs() < 20.0 * MARGIN,
                "SNR {snr_db} for {exact}: {case:?}"
            );
            let cosine = match a.sizes.is_zero() {
                true => 0.0,
                false => self
                    .products
                    .times(&self.products)
                    .root_over(&e.squares.times(&a.squares)),
            };
            let cosine = if self.products.is_negative() {
                -cosine
            } else {
                cosine
            };
            let close =
                (found.cosine() - cosine).abs() < 2.0 * MARGIN && found.cosine().abs() <= 1.0;
            assert!(close, "cosine {} for {cosine}: {case:?}", found.cosine());
        }
    }
}
