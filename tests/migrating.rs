//! Holds each row of `docs/migrating.md` for a Rust crate to that crate.

#[allow(dead_code, reason = "this binary uses a part")]
#[path = "common/dice.rs"]
mod dice;

macro_rules! rows {
    ($module:ident, $float:ident, $bits:ident) => {
        mod $module {
            use crate::dice::Dice;
            use approx::{abs_diff_eq, relative_eq, ulps_eq};
            use float_cmp::approx_eq;
            use ulpcmp::{Comparison, Mismatch, Tolerance, all_close, ulp_distance};

            const EPSILON: $float = $float::EPSILON;
            const LEAST: $float = $float::from_bits(1);

            /// A pair, and the margins that the manual calls `t`, `r` and `n`.
            #[derive(Clone, Copy, Debug)]
            struct Case {
                a: $float,
                b: $float,
                t: $float,
                r: $float,
                n: u8,
            }

            fn nudged(dice: &mut Dice, value: $float) -> $float {
                let steps = dice.around(6);
                let step = if steps < 0 {
                    $float::next_down
                } else {
                    $float::next_up
                };
                (0..steps.abs()).fold(value, |value, _| step(value))
            }

            /// Pairs crowd around each margin, zero and the infinities, where rules part ways.
            fn cases() -> impl Iterator<Item = Case> {
                let mut dice = Dice::seeded(1);
                (0..50_000).map(move |_| {
                    let t = dice.pick(&[0.0, 3.0 * LEAST, EPSILON, 1e-3, 0.5]);
                    let r = dice.pick(&[0.0, EPSILON, 1e-3, 0.5]);
                    let any = $float::from_bits(dice.bits() as $bits);
                    let modest = dice.fraction() as $float;
                    let centre =
                        dice.pick(&[0.0, t, 1.0, modest, any, $float::INFINITY, $float::NAN]);
                    let a = nudged(&mut dice, centre) * dice.pick(&[1.0, -1.0]);
                    let far = 2.0 * dice.fraction() as $float;
                    let near = [a, -a, a + t, a + far * t, a - r * a, a - far * r * a, any];
                    let centre = dice.pick(&near);
                    let b = nudged(&mut dice, centre);
                    let (a, b) = dice.pick(&[(a, b), (b, a)]);
                    Case {
                        a,
                        b,
                        t,
                        r,
                        n: dice.below(7) as u8,
                    }
                })
            }

            impl Case {
                fn passes(self, tolerance: Tolerance) -> bool {
                    all_close(&[self.a], &[self.b], tolerance)
                }

                fn steps_across_zero(self) -> Option<u64> {
                    let opposite = self.a.is_sign_negative() != self.b.is_sign_negative();
                    ulp_distance(self.a, self.b).filter(|_| opposite)
                }

                fn is_beyond_epsilon(self) -> bool {
                    (self.a - self.b).abs() > self.t
                }

                fn rounds_onto(self, bound: $float) -> bool {
                    (self.a - self.b).abs() == bound
                }

                fn has_one_infinity(self) -> bool {
                    self.a.is_infinite() != self.b.is_infinite()
                }

                fn has_nan(self) -> bool {
                    self.a.is_nan() || self.b.is_nan()
                }
            }

            struct Row {
                /// Sets the margins that the call does not name.
                margins: fn(Case) -> Case,
                theirs: fn(Case) -> bool,
                ours: fn(Case) -> Tolerance,
                /// Exactly the pairs that only we pass.
                looser: fn(Case) -> bool,
                /// The only pairs that we alone may fail.
                stricter: fn(Case) -> bool,
            }

            impl Row {
                fn holds(&self) {
                    let mut agreed = [0; 2];
                    for case in cases().map(self.margins) {
                        let (theirs, ours) = ((self.theirs)(case), case.passes((self.ours)(case)));
                        assert_eq!(ours && !theirs, (self.looser)(case), "looser: {case:?}");
                        assert!(
                            ours || !theirs || (self.stricter)(case),
                            "stricter: {case:?}"
                        );
                        agreed[usize::from(ours)] += usize::from(ours == theirs);
                    }
                    assert!(
                        agreed.iter().all(|&count| count > 2000),
                        "lopsided: {agreed:?}"
                    );
                }
            }

            const ABS_DIFF_EQ: Row = Row {
                margins: |c| c,
                theirs: |c| abs_diff_eq!(c.a, c.b, epsilon = c.t),
                ours: |c| Tolerance::abs(c.t.into()),
                looser: |c| c.a.is_infinite() && c.a == c.b,
                stricter: |c| c.rounds_onto(c.t),
            };

            const RELATIVE_EQ: Row = Row {
                margins: |c| c,
                theirs: |c| relative_eq!(c.a, c.b, epsilon = c.t, max_relative = c.r),
                ours: |c| Tolerance::rel(c.r.into()).symmetric().or_abs(c.t.into()),
                looser: |_| false,
                stricter: |c| c.rounds_onto(c.t) || c.rounds_onto(c.r * c.a.abs().max(c.b.abs())),
            };

            const ULPS_EQ: Row = Row {
                margins: |c| c,
                theirs: |c| ulps_eq!(c.a, c.b, epsilon = c.t, max_ulps = c.n.into()),
                ours: |c| Tolerance::ulps(c.n.into()).or_abs(c.t.into()),
                looser: |c| {
                    c.is_beyond_epsilon()
                        && c.steps_across_zero()
                            .is_some_and(|steps| steps <= c.n.into())
                },
                stricter: |c| c.rounds_onto(c.t) || c.has_one_infinity(),
            };

            const APPROX_EQ: Row = Row {
                margins: |c| c,
                theirs: |c| approx_eq!($float, c.a, c.b, epsilon = c.t, ulps = c.n.into()),
                ours: |c| Tolerance::ulps(c.n.into()).or_abs(c.t.into()),
                looser: |c| c.is_beyond_epsilon() && c.steps_across_zero() == Some(c.n.into()),
                stricter: |c| c.rounds_onto(c.t) || c.has_one_infinity() || c.has_nan(),
            };

            fn default_margins(case: Case) -> Case {
                Case {
                    t: EPSILON,
                    r: EPSILON,
                    n: 4,
                    ..case
                }
            }

            #[test]
            fn approx_with_every_margin_named() {
                ABS_DIFF_EQ.holds();
                RELATIVE_EQ.holds();
                ULPS_EQ.holds();
            }

            #[test]
            fn approx_keeps_the_default_of_a_margin_that_is_not_named() {
                let margins = default_margins;
                Row {
                    margins,
                    theirs: |c| abs_diff_eq!(c.a, c.b),
                    ..ABS_DIFF_EQ
                }
                .holds();
                Row {
                    margins,
                    theirs: |c| relative_eq!(c.a, c.b),
                    ..RELATIVE_EQ
                }
                .holds();
                Row {
                    margins,
                    theirs: |c| ulps_eq!(c.a, c.b),
                    ..ULPS_EQ
                }
                .holds();
                Row {
                    margins: |c| Case { t: EPSILON, ..c },
                    theirs: |c| ulps_eq!(c.a, c.b, max_ulps = c.n.into()),
                    ..ULPS_EQ
                }
                .holds();
            }

            #[test]
            fn float_cmp_with_both_margins_or_neither() {
                APPROX_EQ.holds();
                Row {
                    margins: default_margins,
                    theirs: |c| approx_eq!($float, c.a, c.b),
                    ..APPROX_EQ
                }
                .holds();
            }

            #[test]
            fn float_cmp_zeroes_the_margin_that_is_not_named() {
                Row {
                    margins: |c| Case { t: 0.0, ..c },
                    theirs: |c| approx_eq!($float, c.a, c.b, ulps = c.n.into()),
                    ours: |c| Tolerance::ulps(c.n.into()),
                    ..APPROX_EQ
                }
                .holds();
                Row {
                    margins: |c| Case { n: 0, ..c },
                    theirs: |c| approx_eq!($float, c.a, c.b, epsilon = c.t),
                    ours: |c| Tolerance::abs(c.t.into()),
                    ..APPROX_EQ
                }
                .holds();
            }

            #[test]
            fn their_macro_as_an_excuse_gives_their_verdict_across_zero() {
                for theirs in [ULPS_EQ.theirs, APPROX_EQ.theirs] {
                    for case in cases() {
                        let excuse = |pair: &Mismatch| {
                            let (a, b) = (pair.expected() as $float, pair.actual() as $float);
                            theirs(Case { a, b, ..case })
                        };
                        let ours = Comparison::new(&[case.a], &[case.b])
                            .tolerance(Tolerance::abs(case.t.into()))
                            .excuse(&excuse)
                            .all_close();
                        assert!(ours == theirs(case) || case.has_nan(), "{case:?}");
                    }
                }
            }
        }
    };
}

rows!(single, f32, u32);
rows!(double, f64, u64);

#[test]
fn our_defaults_allow_the_steps_that_the_warning_gives() {
    use ulpcmp::Comparison;

    let single = |steps: f32| Comparison::new(&[1.0f32], &[1.0 + steps * f32::EPSILON]).all_close();
    let double = |steps: f64| Comparison::new(&[1.0f64], &[1.0 + steps * f64::EPSILON]).all_close();
    assert!(single(94.0) && !single(96.0));
    assert!(double(9.0e8) && !double(9.1e8));
}
