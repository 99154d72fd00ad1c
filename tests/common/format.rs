//! The element types, described from their standards and without the crate's help.

use std::convert::identity;
use ulpcmp::{Element, F4E2M1, F8E4M3, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0, I4, U4, bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Ieee,
    /// No infinity, and NaN where all but the sign is set.
    NoInfinity,
    /// No infinity, and NaN in place of −0.
    Fnuz,
    Finite,
    /// 2^(code − bias), and NaN where all is set.
    Scale,
    Signed,
    Unsigned,
}

pub struct Format {
    pub name: &'static str,
    pub bits: u32,
    pub kind: Kind,
    pub fraction_bits: u32,
    pub bias: i32,
    /// The crate's `round_to` and `ulp_distance`, on codes.
    pub round_to: fn(f64) -> Option<u64>,
    pub ulp_distance: fn(u64, u64) -> Option<u64>,
}

/// What a code stands for, apart from its sign.
#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// A significand times 2 to an exponent.
    Finite(u64, i32),
    Infinite,
    Nan,
}

impl Format {
    pub fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    pub fn has_two_zeros(&self) -> bool {
        matches!(self.kind, Kind::Ieee | Kind::NoInfinity | Kind::Finite)
    }

    pub fn has_nan_but_no_infinity(&self) -> bool {
        matches!(self.kind, Kind::NoInfinity | Kind::Fnuz | Kind::Scale)
    }

    /// The bytes of one element of a slice.
    pub fn width(&self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn all_ones(&self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn sign_bit(&self) -> u64 {
        1 << (self.bits - 1)
    }

    pub fn is_negative(&self, code: u64) -> bool {
        !matches!(self.kind, Kind::Scale | Kind::Unsigned) && code & self.sign_bit() != 0
    }

    /// The exponent of the least normal value of a float.
    pub fn least_exponent(&self) -> i32 {
        i32::from(self.kind != Kind::Scale) - self.bias
    }

    pub fn size(&self, code: u64) -> Size {
        let magnitude = code & !self.sign_bit();
        let top = self.sign_bit() - 1;
        let field = magnitude >> self.fraction_bits;
        let fraction = magnitude - (field << self.fraction_bits);
        let unit = |field: u64| field as i32 - self.bias - self.fraction_bits as i32;
        match self.kind {
            Kind::Signed | Kind::Unsigned => Size::Finite(self.rank(code).unsigned_abs() as u64, 0),
            Kind::Scale if code == self.all_ones() => Size::Nan,
            Kind::Scale => Size::Finite(1, unit(code)),
            Kind::Ieee if field == top >> self.fraction_bits => match fraction {
                0 => Size::Infinite,
                _ => Size::Nan,
            },
            Kind::NoInfinity if magnitude == top => Size::Nan,
            Kind::Fnuz if code == self.sign_bit() => Size::Nan,
            _ if field == 0 => Size::Finite(fraction, unit(1)),
            _ => Size::Finite(fraction | 1 << self.fraction_bits, unit(field)),
        }
    }

    /// The nearest f64.
    pub fn value(&self, code: u64) -> f64 {
        let size = match self.size(code) {
            Size::Finite(significand, exponent) => libm::scalbn(significand as f64, exponent),
            Size::Infinite => f64::INFINITY,
            Size::Nan => f64::NAN,
        };
        if self.is_negative(code) { -size } else { size }
    }

    /// The steps from zero to a value, with its sign.
    pub fn rank(&self, code: u64) -> i128 {
        match (self.kind, self.is_negative(code)) {
            (Kind::Scale, _) => i128::from(code) + 1,
            (_, false) => code.into(),
            (Kind::Signed, true) => i128::from(code) - (1 << self.bits),
            (_, true) => -i128::from(code - self.sign_bit()),
        }
    }

    /// The least and the greatest rank of a finite value.
    pub fn finite_ranks(&self) -> (i128, i128) {
        let half = i128::from(self.sign_bit());
        let greatest = match self.kind {
            Kind::Signed => return (-half, half - 1),
            Kind::Unsigned => return (0, 2 * half - 1),
            Kind::Scale => return (1, 2 * half - 1),
            Kind::Ieee => half - (1 << self.fraction_bits) - 1,
            Kind::NoInfinity => half - 2,
            Kind::Fnuz | Kind::Finite => half - 1,
        };
        (-greatest, greatest)
    }

    /// The code of a rank. Beyond the range it is an infinity, or else the last value.
    pub fn at(&self, rank: i128) -> u64 {
        let (least, greatest) = self.finite_ranks();
        let beyond = i128::from(self.kind == Kind::Ieee);
        let rank = rank.clamp(least - beyond, greatest + beyond);
        match self.kind {
            Kind::Scale => rank as u64 - 1,
            Kind::Signed | Kind::Unsigned => rank as u64 & self.all_ones(),
            _ if rank < 0 => rank.unsigned_abs() as u64 | self.sign_bit(),
            _ => rank as u64,
        }
    }

    pub fn step(&self, code: u64, steps: i128) -> u64 {
        self.at(self.rank(code) + steps)
    }

    /// Some code near `value`, for making inputs.
    pub fn near(&self, value: f64) -> u64 {
        (self.round_to)(value)
            .unwrap_or_else(|| self.at(if value < 0.0 { i128::MIN } else { i128::MAX }))
    }
}

pub trait Described: Element {
    const DESCRIPTION: &'static Format;

    fn of_code(code: u64) -> Self;
    fn code(self) -> u64;
}

macro_rules! describe {
    ($($type:ty, $name:literal, $bits:literal, $kind:ident, $fraction_bits:literal, $bias:literal, $from:expr, $to:expr;)*) => {
        pub static FORMATS: &[&Format] = &[$(<$type>::DESCRIPTION),*];

        $(impl Described for $type {
            const DESCRIPTION: &'static Format = &Format {
                name: $name,
                bits: $bits,
                kind: Kind::$kind,
                fraction_bits: $fraction_bits,
                bias: $bias,
                round_to: |value| ulpcmp::round_to(value).map(Self::code),
                ulp_distance: |a, b| ulpcmp::ulp_distance(Self::of_code(a), Self::of_code(b)),
            };

            fn of_code(code: u64) -> Self {
                $from(code as _)
            }

            fn code(self) -> u64 {
                $to(self).into()
            }
        })*
    };
}

describe! {
    f64, "f64", 64, Ieee, 52, 1023, f64::from_bits, f64::to_bits;
    f32, "f32", 32, Ieee, 23, 127, f32::from_bits, f32::to_bits;
    f16, "f16", 16, Ieee, 10, 15, f16::from_bits, f16::to_bits;
    bf16, "bf16", 16, Ieee, 7, 127, bf16::from_bits, bf16::to_bits;
    F8E5M2, "e5m2", 8, Ieee, 2, 15, F8E5M2::from_bits, F8E5M2::to_bits;
    F8E4M3, "e4m3", 8, NoInfinity, 3, 7, F8E4M3::from_bits, F8E4M3::to_bits;
    F8E5M2Fnuz, "e5m2fnuz", 8, Fnuz, 2, 16, F8E5M2Fnuz::from_bits, F8E5M2Fnuz::to_bits;
    F8E4M3Fnuz, "e4m3fnuz", 8, Fnuz, 3, 8, F8E4M3Fnuz::from_bits, F8E4M3Fnuz::to_bits;
    F8E8M0, "e8m0", 8, Scale, 0, 127, F8E8M0::from_bits, F8E8M0::to_bits;
    F4E2M1, "e2m1", 4, Finite, 1, 1, F4E2M1::from_bits, F4E2M1::to_bits;
    I4, "i4", 4, Signed, 0, 0, I4::from_bits, I4::to_bits;
    U4, "u4", 4, Unsigned, 0, 0, U4::from_bits, U4::to_bits;
    i8, "i8", 8, Signed, 0, 0, u8::cast_signed, i8::cast_unsigned;
    u8, "u8", 8, Unsigned, 0, 0, identity::<u8>, identity;
    i16, "i16", 16, Signed, 0, 0, u16::cast_signed, i16::cast_unsigned;
    u16, "u16", 16, Unsigned, 0, 0, identity::<u16>, identity;
    i32, "i32", 32, Signed, 0, 0, u32::cast_signed, i32::cast_unsigned;
    u32, "u32", 32, Unsigned, 0, 0, identity::<u32>, identity;
    i64, "i64", 64, Signed, 0, 0, u64::cast_signed, i64::cast_unsigned;
    u64, "u64", 64, Unsigned, 0, 0, identity::<u64>, identity;
}

/// Only the run-time entry has it. Its codes are 0 and 1, whatever its bytes hold.
pub const BOOL: &Format = &Format {
    name: "bool",
    bits: 1,
    kind: Kind::Unsigned,
    fraction_bits: 0,
    bias: 0,
    round_to: |value| Some(u64::from(value > 0.5)),
    ulp_distance: |a, b| Some(a ^ b),
};

pub const F32: &Format = f32::DESCRIPTION;
pub const F64: &Format = f64::DESCRIPTION;
