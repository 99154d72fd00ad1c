//! A forgery for each rule of the decoder, and for each of its parts.
//!
//! Values are written as `docs/travel.md` lays them out, in fields `name: words` between semicolons.
//! A field that is named again takes the place of the first. In a table, each indented line changes
//! some fields, and must break the rule above it, or none under `sound`.

use crate::common::travel::{
    Reports, Sums, assert_harmless_end, defect, forged, sealed, sliced_stream,
};
use crate::property::holds;
use std::fmt::Debug;
use ulpcmp::wire::{Defect, Wire};
use ulpcmp::{Norms, Report, Tiled};

/// `+` and `-` are flags, `x0102` is bytes, `7` a u64, `7.0` and `2^7` are f64 values, `3p-1` is the
/// *number* 3·2⁻¹, and `0*8` is a word eight times.
fn bytes_of(word: &str) -> Vec<u8> {
    if let Some((word, times)) = word.split_once('*') {
        bytes_of(word).repeat(times.parse().unwrap())
    } else if let Some(hex) = word.strip_prefix('x') {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        (0..hex.len()).step_by(2).map(byte).collect()
    } else if let Some(power) = word.strip_prefix("2^") {
        let biased = power.parse::<i64>().unwrap() + 1023;
        (biased << 52).to_le_bytes().into()
    } else if let Some((significand, exponent)) = word.split_once('p') {
        let sign = vec![significand.starts_with('-').into()];
        let exponent = exponent.parse::<i32>().unwrap().to_le_bytes().into();
        [sign, bytes_of(significand.trim_matches('-')), exponent].concat()
    } else if let "+" | "-" = word {
        vec![(word == "+").into()]
    } else {
        let bits = word.parse().or(word.parse().map(f64::to_bits));
        bits.unwrap().to_le_bytes().into()
    }
}

fn frame(value: &str, changes: &str) -> Vec<u8> {
    let text = format!("magic: x554c5043; version: x01; kind:; length: x00*4; {value}; {changes}");
    let mut fields = Vec::new();
    for (name, words) in text.split(';').filter_map(|it| it.trim().split_once(':')) {
        match fields.iter_mut().find(|(known, _)| *known == name) {
            Some(field) => *field = (name, words),
            None => fields.push((name, words)),
        }
    }
    let words = fields.iter().flat_map(|it| it.1.split_whitespace());
    sealed(words.flat_map(bytes_of).chain([0; 4]).collect())
}

/// `layers` make a sound value.
fn assert_table<T: Wire + Debug>(layers: &[&str], table: &str) {
    let (mut wanted, mut wrong) = ("sound", Vec::new());
    for line in [" "].into_iter().chain(table.lines()) {
        if !line.starts_with(' ') {
            wanted = line;
            continue;
        }
        let found = match T::decode(&frame(&layers.join(";"), line)) {
            Ok(_) => Defect::Inconsistent("sound"),
            refused => defect(refused),
        };
        if !matches!(found, Defect::Inconsistent(rule) if rule == wanted) {
            wrong.push(format!("{line} gives {found:?}, not {wanted:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A report of no f64 pairs, under `abs=0.1`.
const EMPTY: &str = "
    kind: x01; types: x0000; tolerance: x2000 0.1; budget: -; min_compared: 0; zero_fraction: -;
    shape: -; own_bounds: -; len: 0; compared: 0; excused: 0; zeros: 0; nans: 0 0; infinities: 0 0;
    abs: -; rel: -; steps: -; ulp_error: -; worst: -; failures: 0; box: -; first:; beyond: 0 -";

/// `[1, 2, 3, 4]` against `[1, 2.5, 3, 8]`.
const FAILED: &str = "
    len: 4; compared: 4; abs: + 4.0 3 4.0 8.0; rel: + 1.0 3 4.0 8.0;
    steps: + 4503599627370496 3 4.0 8.0; worst: + 4.0 3 4.0 8.0;
    failures: 2; first: 1 2.0 2.5 3 4.0 8.0";

const SQUARE: &str = "shape: + x02 2 2; box: + 1 3";

#[test]
fn fields() {
    let table = "
versions start at 1
    version: x00
the kind of value must be a known one
    kind: x00
    kind: x7f
the fields must fill the length
    more: x00
the fields must fit the length
    beyond: 0
a flag is 0 or 1
    own_bounds: x02
a shape has at most 8 axes
    shape: + x09 0*8
a shape must fit this CPU's addresses
    shape: + x02 4294967296 2147483648
the types must be known, and comparable
    types: x1700
    types: x0080
    types: x0014
a tolerance's parts must be known ones
    tolerance: x2020 0.1
a bound is finite and not negative
    tolerance: x2000 inf
    tolerance: x2000 NaN
    tolerance: x2000 -0.0
the tolerance, the budget and the guards are valid for the types
    tolerance: x2100 0.1
    budget: + - 1 x2100 0.1
    budget: + + 1.5 x2000 0.1
    zero_fraction: + 1.5
a pair's bits are values of its types
    types: x1414; abs: + 0.0 0 2 0
    types: x0101; abs: + 0.0 0 0 4294967296
    types: x1515; abs: + 0.0 0 0 0 4294967296 0
    types: x018c; abs: + 0.0 0 0 0 1 1.0
    types: x018c; abs: + 0.0 0 0 0 0 0.1
    types: x018c; abs: + 0.0 0 0 0 0 2^-299
    types: x018c; abs: + 0.0 0 0 0 0 2^256
    types: x018c; abs: + 0.0 0 0 256 0 1.0
    types: x018c; abs: + 0.0 0 0 x0000000000010000 0 1.0
    types: x0185; abs: + 0.0 0 0 x0000000001000000 0 1.0
a pair lies within the array
    abs: + 0.0 xff*8 0 0
    abs: + 0.0 0 0 0
    types: x018c; abs: + 0.0 0 0 0 0 2^-298
    types: x018c; abs: + 0.0 0 0 0 0 2^255";
    assert_table::<Report>(&[EMPTY], table);
}

/// In a tolerance's second byte, `02` is `nan_equal` and `10` is `overflow_to_nan`.
#[test]
fn counts() {
    let table = "
no count exceeds the pairs compared
    compared: 5
    excused: 3
    nans: 2 0; infinities: 3 0
    nans: 0 2; infinities: 0 2; zeros: 1
NaNs that cannot pass are among the failures
    nans: 3 0
    nans: 0 3
    nans: 3 3
    nans: 3 3; tolerance: x2010 0.1
    nans: 3 0; tolerance: x2002 0.1
    nans: 0 3; tolerance: x2002 0.1
    nans: 3 0; tolerance: x2012 0.1
infinities that cannot pass are among the failures
    infinities: 3 0
    infinities: 0 3
    infinities: 3 0; nans: 0 1
finite pairs have a peak
    abs: -
only failures under a budget are beyond its limit
    beyond: 1 - 3 4.0 8.0
    beyond: 3 - 1 2.0 2.5 2 3.0 5.0 3 4.0 8.0; budget: + - 9 x2000 0.2
sound
    excused: 2
    nans: 0 3; tolerance: x2010 0.1
    nans: 3 3; tolerance: x2002 0.1
    nans: 3 3; tolerance: x0100
    nans: 0 3; tolerance: x2012 0.1
    infinities: 3 3
    infinities: 3 0; nans: 0 1; tolerance: x2010 0.1";
    assert_table::<Report>(&[EMPTY, FAILED], table);
}

#[test]
fn failures_and_peaks() {
    let table = "
the first failures are in order, unless tiles overlapped
    first: 3 4.0 8.0 1 2.0 2.5
    first: 3 4.0 8.0 3 4.0 8.0
an index has one pair, unless tiles overlapped
    rel: + 1.0 3 3.0 6.0
failures have a worst
    worst: -
    failures: 0; first:
each failure fails
    tolerance: x2000 0.5
each failure beyond the limit is so
    budget: + - 9 x2000 1.0; beyond: 2 - 1 2.0 2.5 3 4.0 8.0
each pair that fails is counted
    failures: 0; first:; worst: -
    failures: 1; first: 1 2.0 2.5; own_bounds: +
    failures: 9; first: 4 0 1.0 5 0 1.0 6 0 1.0 7 0 1.0 8 0 1.0 9 0 1.0 10 0 1.0 11 0 1.0; len: 12; compared: 12
each pair beyond the limit is counted
    budget: + - 9 x2000 1.0
    budget: + - 9 x2002 9.0; nans: 1 1; first: 1 NaN NaN 3 4.0 8.0; worst: + xff*8 1 NaN NaN
each peak is that of its pair, and no pair exceeds it
    abs: + 4.00001 3 4.0 8.0
    abs: + 0.5 1 2.0 2.5
    rel: -
    rel: + 1.0 0 0.0 0.0
    steps: + 4503599627370497 3 4.0 8.0
    ulp_error: + 2^52 3 4.0 8.0
    tolerance: x2800 0.5 0.1
no failure is worse than the worst
    worst: + 5.0 3 4.0 8.0
    worst: + 0.5 1 2.0 2.5
    nans: 0 1; first: 1 2.0 NaN 3 4.0 8.0
sound
    failures: 0; first:; worst: -; own_bounds: +
    failures: 0; first:; worst: -; excused: 2
    abs: + 4.000001 3 4.0 8.0
    abs: + 3.999999 3 4.0 8.0";
    assert_table::<Report>(&[EMPTY, FAILED], table);
}

#[test]
fn shapes_and_boxes() {
    let table = "
there are no more pairs than the shape has
    shape: + x01 3
a report covers its whole shape
    shape: + x01 5
a box's corners are in order
    box: + 3 1
a box lies within the shape
    box: -
    box: + 1 4
    budget: + - 9 x2000 1.0; beyond: 1 - 3 4.0 8.0
the box holds the failures
    box: + 1 1
    box: + 3 3
    box: + 1 2
    shape: -
    beyond: 0 + 0 0";
    assert_table::<Report>(&[EMPTY, FAILED, SQUARE], table);
}

#[test]
fn streams() {
    let table = "
a stream is no longer than was declared
    declared: + 3
a stream's report has its length and its shape
    received: 5
    shape: + x01 4; box: + 1 3";
    let stream = "received: 4; declared: -";
    assert_table::<Reports>(&[stream, EMPTY, FAILED, "kind: x03"], table);

    let table = "
the tiles' print is in range
    print: xffffffffffffff1f
a stream's length is that of its shape
    declared: + 5
    declared: -
a stream's report has its length and its shape
    whole: x01 4";
    let stream = "whole: x02 2 2; print: 0; received: 4; declared: + 4";
    assert_table::<Tiled<Reports>>(&[stream, EMPTY, FAILED, SQUARE, "kind: x05"], table);
}

/// Each of the first five changes to the norms of e breaks one inequality alone.
#[test]
fn norms() {
    // `[1, 0, 0, 0]` against `[0, 1, 0, 0]`.
    let norms = "
        kind: x02; squares: 1p0 1p1 1p0; l1_e: 1p0; l1_d: 1p1; l1_a: 1p0; d: 0p0; product: 0p0;
        largest_e: 1p0; largest_a: 1p0; largest_d: 1p0; counts: 4 0 0";
    let table = "
a sum is in range, and in its shortest form
    d: 2p-1
    d: 1p2500
    d: 1p-2501
    d: -0p0
    d: 0p1
norms have a finite pair or a failure
    counts: 0 1 0
no count exceeds the pairs received
    counts: 4 xff*8 0
the L1, L2 and largest norms bound one another
    l1_e: 1p1; largest_e: 3p0
    l1_e: 1p-1; largest_e: 1p-1
    l1_e: 1p-1; largest_e: 1p1
    l1_e: 5p-1; largest_e: 1p-2
    l1_e: 3p0
    l1_e: -1p0
    l1_a: 3p0
    l1_d: 5p0
the sums of the differences follow from the others
    product: 1p-35
    product: -1p-35
    d: -5p0
sound
    product: 1p-40";
    assert_table::<Norms>(&[norms], table);
}

#[test]
fn running_sums() {
    // Four pairs of zeros.
    let sums = "
        kind: x04; received: 4; declared: -; types: x0000; modifiers: x0000; lane: 0.0; lanes: 0.0*63;
        total: x80 0*6; totals: x00*343; largest: 0.0 0.0; largest_d: 0p0; counts: 4 0 0";
    let table = "
the modifiers are valid for norms of the types
    modifiers: x2000
    modifiers: x0008; types: x1515
the sums are in range
    lane: 2^1014
    lane: -1e308
    lane: NaN
    total: x29 0*6
    total: x80 1 0*5
    total: x00 x0100000000000004 0*5
    largest: 0.0 xffffffffffffff7f
no count exceeds the pairs received
    counts: 5 0 0
    counts: 4 1 0
    counts: 4 0 1
the L1, L2 and largest norms bound one another
    lane: 1.0";
    assert_table::<Sums>(&[sums], table);
}

#[test]
#[cfg_attr(not(feature = "std"), ignore = "slices of a stream take a heap")]
fn a_forged_slice_is_harmless() {
    let slice = sliced_stream().1.pop().unwrap();
    holds(2000, &|dice| {
        assert_harmless_end(sliced_stream(), &forged(dice, slice.clone()))
    });
}
