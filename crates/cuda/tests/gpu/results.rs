use crate::dice::Dice;
use crate::format::{F32, F64, FORMATS, Format};
use crate::rig::{Array, Case};
use crate::rule::Rule;
use crate::subject::Types;
use ulpcmp::{Budget, Gate, Rules, Tolerance};
use ulpcmp_cuda::Error;
use ulpcmp_cuda::kernels::{GROUP, MOST_PAIRS, MOST_THREADS, ROOM, TYPES};

/// `None` if the kernels lack it.
fn named(name: &str) -> Option<&'static Format> {
    let format = FORMATS.iter().copied().find(|format| format.name == name);
    format.filter(|_| TYPES.contains(&name.parse().unwrap()))
}

#[test]
fn every_vector_gets_its_verdict() {
    let lines = include_str!("../../../../tests/vectors/rule.tsv").lines();
    let mut judged = 0;
    for (number, line) in lines.filter(|line| !line.starts_with('#')).enumerate() {
        let [expected, actual, rule, e, a, verdict] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("bad line: {line}");
        };
        let (Some(expected), Some(actual), rule) =
            (named(expected), named(actual), Rule::parse(rule))
        else {
            continue;
        };
        let pair = [e, a].map(|hex| u64::from_str_radix(hex, 16).unwrap());
        let len = GROUP + 3;
        let case = Case::flat([expected, actual], len, |at| {
            if at == number % len { pair } else { [0; 2] }
        });
        let rules = Rules::new(rule.tolerance());
        if rule.bitwise || rule.signed_zeros || rule.saturating || rule.ulp_error.is_some() {
            assert_eq!(case.passes(&rules), Err(Error::NeedsHost), "{line}");
        } else {
            assert_eq!(
                case.assert_as_on_host(&rules).unwrap().passed(),
                verdict == "pass",
                "{line}"
            );
            judged += 1;
        }
    }
    assert!(judged > 1500, "{judged}");
}

const RULES: [&str; 14] = [
    "ulps=0",
    "ulps=2,nan_equal",
    "ulps=1000,overflow_to_nan",
    "abs=0",
    "abs=1",
    "abs=0.0078125,nan_equal",
    "abs=1e+300",
    "rel=0.0078125",
    "rel=0.125,symmetric",
    "rel=4,symmetric,nan_equal",
    "rel=1e+300,nan_equal",
    "abs_rel=1e-05:0.016",
    "abs_rel=1e-05:1.3e-06,flush_subnormals",
    "abs_rel=0.25:0.25,both_below=0.5",
];

fn random_rules(dice: &mut Dice, rule: &Rule) -> Rules {
    let mut rules = Rules::new(rule.tolerance());
    rules.has_default_check = dice.one_in(2);
    rules.budget = dice
        .one_in(4)
        .then(|| Budget::fraction(dice.fraction(), Tolerance::ulps(2)));
    rules.max_zero_fraction = dice.one_in(6).then(|| dice.fraction() / 4.0);
    rules.min_compared = dice.one_in(6).then_some(100);
    let gates = [
        Gate::MaxRelL2(0.0123),
        Gate::MaxRelLinf(0.0123),
        Gate::MaxNmse(1.23e-4),
        Gate::MaxL2Ratio(1.23),
    ];
    gates
        .into_iter()
        .filter(|_| dice.one_in(5))
        .for_each(|gate| rules.set_gate(gate));
    rules
}

#[test]
fn random_arrays_get_the_results_of_the_oracle_and_of_the_host() {
    let formats = Vec::from_iter(TYPES.iter().map(|dtype| named(dtype.name()).unwrap()));
    let (dice, mut verdicts) = (&mut Dice::seeded(30), [0; 2]);
    for _ in 0..3000 {
        let (actual, other) = (dice.pick(&formats), dice.pick(&formats));
        let expected = dice.pick(&[actual, actual, F32, F64, other]);
        let shape = Vec::from_iter((0..=dice.below(3)).map(|_| 1 + dice.below(9)));
        let (mut axes, mut strides, mut len) =
            (Vec::from_iter(0..shape.len()), vec![0; shape.len()], 1);
        while !axes.is_empty() {
            let axis = axes.remove(dice.below(axes.len()));
            (strides[axis], len) = (len as isize, len * shape[axis]);
        }
        let (scale, wildness, reach) = (
            dice.pick(&[1e-6, 1.0, 50.0]),
            dice.pick(&[2, 50, 9999]),
            dice.below(3),
        );
        let mask = dice.pick(&[0.0, 0.0, -1e4, -3e38, f64::NEG_INFINITY]);
        let codes = Vec::from_iter((0..len).map(|_| {
            let value = match dice.below(4) {
                0 => mask,
                _ if dice.one_in(wildness) => actual.value(dice.bits() & actual.all_ones()),
                _ => scale * (dice.fraction() - 0.3),
            };
            let mut codes = [expected, actual, actual].map(|format| format.near(value));
            for code in codes[1..].iter_mut().filter(|_| value.is_finite()) {
                *code = actual.step(*code, dice.around(reach).into());
            }
            if dice.one_in(wildness) {
                let side = dice.below(2);
                codes[side] = dice.bits() & [expected, actual][side].all_ones();
            }
            codes
        }));
        let rule = Rule::parse(dice.pick(&RULES));
        let rules = random_rules(dice, &rule);
        let sides = 2 + usize::from(rules.gates().any(Gate::needs_baseline));
        let array = |side: usize| {
            Array::new(
                [expected, actual, actual][side],
                codes.iter().map(|it| it[side]),
                dice.below(2),
            )
        };
        let case = Case {
            arrays: (0..sides).map(array).collect(),
            shape,
            strides,
            stream: 0,
        };
        let Some(outcome) = case.assert_as_on_host(&rules) else {
            continue;
        };
        let types = &Types {
            expected,
            actual,
            ulp_error: None,
        };
        let failures = codes
            .iter()
            .filter(|it| !crate::oracle::pair::passes(types, &rule, (it[0], it[1]), 0.0));
        assert_eq!(outcome.report().failures(), failures.count() as u64);
        verdicts[usize::from(outcome.passed())] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 300), "{verdicts:?}");
}

fn of_f32(len: usize, pair: impl Fn(usize) -> [f32; 2]) -> Case {
    Case::flat([F32; 2], len, |at| {
        pair(at).map(|value| value.to_bits().into())
    })
}

fn assert_the_last_pair_counts(len: usize) {
    let u8s = [named("u8").unwrap(); 2];
    for error in [1, 2] {
        let case = Case::flat(u8s, len, |at| {
            [
                at as u64 % 99,
                at as u64 % 99 + error * u64::from(at == len - 1),
            ]
        });
        let outcome = case.assert_as_on_host(&Rules::new(Tolerance::abs(1.0)));
        assert_eq!(outcome.unwrap().passed(), error == 1);
    }
}

#[test]
fn threads_take_several_groups() {
    assert_the_last_pair_counts(MOST_THREADS as usize * GROUP + 1001);
}

#[test]
#[ignore = "it takes minutes without a GPU"]
fn long_arrays_take_several_launches() {
    assert_the_last_pair_counts(MOST_PAIRS as usize + 1001);
}

#[test]
fn a_list_that_overflows_never_passes() {
    let mut rules = Rules::new(Tolerance::abs(0.5));
    let wrong = |count| of_f32(ROOM + 100, |at| [1.0, if at < count { 2.0 } else { 1.0 }]);
    let (full, beyond) = (wrong(ROOM), wrong(ROOM + 1));
    assert_eq!(beyond.passes(&rules), Ok(false));
    assert_eq!(beyond.run(&rules).err(), Some(Error::NeedsHost));
    rules.budget = Some(Budget::count(ROOM as u64, Tolerance::abs(1.0)));
    assert!(full.assert_as_on_host(&rules).unwrap().passed());
    assert_eq!(beyond.passes(&rules), Err(Error::NeedsHost));

    // These pairs pass, but only the host can tell.
    let ties = of_f32(2 * ROOM, |_| [1.0, 1.5]);
    assert_eq!(
        ties.passes(&Rules::new(Tolerance::rel(0.5))),
        Err(Error::NeedsHost)
    );
}

#[test]
fn masks_do_not_fill_the_list() {
    let mask = [f32::NAN, f32::NEG_INFINITY, f32::MIN, 0.0];
    for last in [0.0, f32::INFINITY] {
        let len = 4 * ROOM + 9;
        let case = of_f32(len, |at| {
            [
                mask[at % 4],
                if at == len - 2 { last } else { mask[at % 4] },
            ]
        });
        let outcome = case.assert_as_on_host(&Rules::new(Tolerance::abs(0.0).nan_equal()));
        assert_eq!(outcome.unwrap().passed(), last == 0.0);
    }
}

#[test]
fn huge_values_do_not_blind_a_gate() {
    let mut rules = Rules::new(Tolerance::ANY_FINITE);
    rules.set_gate(Gate::MaxRelL2(0.01));
    for actual in [1.001, 1.5] {
        let case = of_f32(99, |at| [[-1e9; 2], [-1e4; 2], [1.0, actual]][at % 3]);
        assert_eq!(
            case.assert_as_on_host(&rules).unwrap().passed(),
            actual < 1.5
        );
    }
}

#[test]
fn the_default_check_holds() {
    let mut rules = Rules::new(Tolerance::abs(1e-5));
    rules.has_default_check = true;
    for (actual, passes) in [
        (1.01e-6, true),
        (1.049e-6, true),
        (1.051e-6, false),
        (0.0, false),
    ] {
        let outcome = of_f32(99, |_| [1e-6, actual]).assert_as_on_host(&rules);
        assert_eq!(outcome.unwrap().passed(), passes);
    }
}

#[test]
fn the_rest_is_left_to_the_host() {
    let (mut case, plain) = (of_f32(12, |_| [1.0; 2]), Rules::new(Tolerance::EXACT));
    let mut others = [plain; 3];
    others[0].ignore_below = Some(-1e4);
    others[1].set_gate(Gate::MinPearson(0.9));
    others[2].set_gate(Gate::MaxRelL2(0.1));
    others[2].each_slice = Some(0);
    for rules in others {
        assert_eq!(case.passes(&rules), Err(Error::NeedsHost));
    }
    for (shape, strides) in [
        ([2, 3], [6, 2]),
        ([2, 3], [0, 1]),
        ([2, 3], [1, 1]),
        ([2, 3], [3, -1]),
        ([0, 3], [3, 1]),
    ] {
        (case.shape, case.strides) = (shape.into(), strides.into());
        assert_eq!(
            case.passes(&plain),
            Err(Error::NeedsHost),
            "{shape:?} by {strides:?}"
        );
    }
    case.shape = vec![4, 3];
    assert_eq!(case.passes(&plain), Ok(true));
    let mut tensors = case.tensors();
    tensors[1].strides = &[1, 4];
    let passes = |tensors| unsafe { crate::rig::GPU.passes(&plain, &case.shape, tensors, 0) };
    assert_eq!(
        [passes(&tensors), passes(&tensors[..1])],
        [Err(Error::NeedsHost), Err(Error::Misshapen)]
    );
}
