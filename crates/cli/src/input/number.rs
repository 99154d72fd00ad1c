//! Single numbers, from text to the bits of a type.

use anyhow::{Context, Result, bail, ensure};
use ulpcmp::{DType, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, bf16, f16, round_to};

/// The bytes of an element that has them to itself.
pub fn width(dtype: DType) -> usize {
    dtype.bits().div_ceil(8) as usize
}

/// The least and the greatest value of an integer type.
pub fn range(dtype: DType) -> Option<[i128; 2]> {
    match (dtype, dtype.name().as_bytes()[0]) {
        (DType::Bool, _) => Some([0, 1]),
        (_, b'u') => Some([0, (1 << dtype.bits()) - 1]),
        (_, b'i') => Some([-1 << (dtype.bits() - 1), (1 << (dtype.bits() - 1)) - 1]),
        _ => None,
    }
}

/// The integer that an f64 is sure to stand for, as where np.savetxt wrote `2.0e+01`.
pub fn whole(value: f64) -> Option<i128> {
    (value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64).then_some(value as i128)
}

pub fn from_integer(value: Option<i128>, dtype: DType) -> Result<u64> {
    let fits = |value: &i128| {
        range(dtype).is_some_and(|[least, greatest]| (least..=greatest).contains(value))
    };
    let bits = value.filter(fits).map(|value| value as u64);
    bits.with_context(|| format!("this is not a value of {dtype}"))
}

/// For the types in which single factors are saved.
pub fn value_of(bits: u64, dtype: DType) -> Result<f64> {
    Ok(match (dtype, range(dtype).filter(|_| dtype.bits() >= 8)) {
        (DType::F64, _) => f64::from_bits(bits),
        (DType::F32, _) => f32::from_bits(bits as u32).into(),
        (_, Some([least, greatest])) if i128::from(bits) > greatest => {
            (i128::from(bits) + 2 * least) as f64
        }
        (_, Some(_)) => bits as f64,
        (_, None) => bail!("this zero point or tensor scale cannot be of {dtype}"),
    })
}

pub fn from_hex(digits: &str, dtype: DType) -> Result<u64> {
    let digits = digits
        .trim_end_matches(['u', 'U', 'l', 'L'])
        .replace('_', "");
    let is_hex = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    ensure!(
        is_hex,
        "this is not a hex word; unknown digits such as x and z have no value to compare"
    );
    let bits = u64::from_str_radix(&digits, 16)
        .ok()
        .filter(|bits| bits.unbounded_shr(dtype.bits()) == 0);
    bits.with_context(|| format!("this has more bits than {dtype}"))
}

pub fn from_decimal(word: &str, dtype: DType) -> Result<u64> {
    let value: f64 = word.parse()?;
    if range(dtype).is_some() {
        return from_integer(word.parse().ok().or(whole(value)), dtype);
    }
    macro_rules! rounded {
        ($type:ty) => {{
            let round = |value| round_to::<$type>(value).map(|near| (u64::from(near.to_bits()), f64::from(near)));
            // Rounding twice can go wrong only here, where no value of the type would have been printed.
            let [below, above] = [value.next_down(), value.next_up()].map(|near| round(near).map(|(_, near)| near));
            let is_tie = value.is_finite() && below.zip(above).is_some_and(|(below, above)| below < above);
            ensure!(!is_tie, "this lies halfway between two values of {dtype}; is that its type?");
            round(value)
        }};
    }
    let rounded = match dtype {
        DType::F64 => Some((value.to_bits(), value)),
        DType::F32 => word
            .parse::<f32>()
            .ok()
            .map(|near| (near.to_bits().into(), near.into())),
        DType::F16 => rounded!(f16),
        DType::Bf16 => rounded!(bf16),
        DType::F8E5M2 => rounded!(F8E5M2),
        DType::F8E4M3 => rounded!(F8E4M3),
        DType::F8E5M2Fnuz => rounded!(F8E5M2Fnuz),
        DType::F8E4M3Fnuz => rounded!(F8E4M3Fnuz),
        DType::F4E2M1 => rounded!(F4E2M1),
        DType::F8E8M0 => rounded!(F8E8M0),
        _ => bail!("{dtype} values are not read from text"),
    };
    let has_digits = word.contains(|letter: char| letter.is_ascii_digit());
    let fitting = rounded.filter(|(_, near)| near.is_finite() || !has_digits);
    fitting
        .map(|(bits, _)| bits)
        .with_context(|| format!("this is beyond the range of {dtype}"))
}
