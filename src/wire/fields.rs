//! The little-endian form of numbers and of the small types that payloads share.

use super::frame::LEAST_VERSION;
use super::{Inconsistent, require};
use crate::api::can_be_codes;
use crate::format::{DType, F64Bits, Formats, ValueType};
use crate::outcome::{Axes, Defect, MAX_RANK};
use crate::rule::default_check::Largest;
use crate::rule::{Allowance, Budget, Flag, Flags, Policy, Tolerance};

/// Fills a buffer. It counts on past the end of its buffer, so that only the last step can fail.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    pub(super) position: usize,
    /// The least version that has all the fields so far.
    pub(super) version: u8,
}

impl<'a> Writer<'a> {
    pub(super) fn new(buffer: &'a mut [u8], position: usize) -> Self {
        Self {
            buffer,
            position,
            version: 1,
        }
    }

    #[inline(never)]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if let Some(slot) = self.buffer.get_mut(self.position) {
                *slot = byte;
            }
            self.position += 1;
        }
    }

    pub(super) fn put(&mut self, field: &impl Field) {
        field.write(self);
    }

    /// As [`Reader::get_ending`] reads it. Earlier releases can then read all that they have a meaning for.
    pub(super) fn put_ending<T: Field + Default + PartialEq>(&mut self, ending: &T) {
        if *ending != T::default() {
            self.version = 2;
            self.put(ending);
        }
    }
}

/// The rest of a payload, and its version.
pub(crate) struct Reader<'a> {
    pub(super) rest: &'a [u8],
    pub(super) version: u8,
}

impl Reader<'_> {
    /// The field that ends a payload of version 2. One of version 1 stands for its default.
    pub(super) fn get_ending<T: Field + Default + PartialEq>(&mut self) -> Result<T, Defect> {
        if self.version == 1 {
            return Ok(T::default());
        }
        let ending = self.get()?;
        require(ending != T::default(), LEAST_VERSION)?;
        Ok(ending)
    }

    pub(super) fn get<T: Field>(&mut self) -> Result<T, Defect> {
        T::read(self)
    }
}

/// A shape or an index from a CPU with wider addresses may not.
const MUST_FIT: Defect = Inconsistent("a shape must fit this CPU's addresses");

pub(super) trait Field: Sized {
    fn write(&self, out: &mut Writer);
    fn read(from: &mut Reader) -> Result<Self, Defect>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Field for $type {
            #[inline(never)]
            fn write(&self, out: &mut Writer) {
                out.bytes(&self.to_le_bytes());
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                let short = Inconsistent("the fields must fit the length");
                let (bytes, rest) = from.rest.split_first_chunk().ok_or(short)?;
                from.rest = rest;
                Ok(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}

numbers!(u8, i8, u16, i32, u64, i128, f64);

/// Makes a struct's form that of its fields, in this order.
macro_rules! record {
    ($type:ty: $($field:ident),*) => {
        impl Field for $type {
            fn write(&self, out: &mut Writer) {
                $(out.put(&self.$field);)*
            }

            fn read(from: &mut Reader) -> Result<Self, Defect> {
                Ok(Self { $($field: from.get()?),* })
            }
        }
    };
}
pub(super) use record;

record!(Budget: allowance, limit);

/// A `min_compared` that is not given has the form of 0, and comes back as 0.
impl Field for Policy {
    fn write(&self, out: &mut Writer) {
        out.put(&self.budget);
        out.put(&self.min_compared.unwrap_or(0));
        out.put(&self.max_zero_fraction);
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        Ok(Self {
            budget: from.get()?,
            min_compared: Some(from.get()?),
            max_zero_fraction: from.get()?,
        })
    }
}

impl Field for Largest {
    fn write(&self, out: &mut Writer) {
        out.put(&[self.expected.bits(), self.error.bits()]);
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let (expected, error): (F64Bits, F64Bits) = (from.get()?, from.get()?);
        let are_sizes = expected.max(error).bits() <= F64Bits::INFINITY.bits();
        require(are_sizes, "a size is not negative").map(|()| Self { expected, error })
    }
}

impl Field for bool {
    fn write(&self, out: &mut Writer) {
        out.put(&u8::from(*self));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let byte: u8 = from.get()?;
        require(byte <= 1, "a flag is 0 or 1").map(|()| byte == 1)
    }
}

impl Field for usize {
    fn write(&self, out: &mut Writer) {
        out.put(&(*self as u64));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        from.get::<u64>()?.try_into().map_err(|_| MUST_FIT)
    }
}

impl Field for F64Bits {
    fn write(&self, out: &mut Writer) {
        out.put(&self.bits());
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        from.get().map(Self::new)
    }
}

impl<T: Field> Field for Option<T> {
    fn write(&self, out: &mut Writer) {
        out.put(&self.is_some());
        self.iter().for_each(|value| out.put(value));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        from.get::<bool>()?.then(|| from.get()).transpose()
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn write(&self, out: &mut Writer) {
        self.iter().for_each(|item| out.put(item));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = from.get()?;
        }
        Ok(items)
    }
}

impl Field for Axes {
    fn write(&self, out: &mut Writer) {
        out.put(&self.rank);
        self.as_slice().iter().for_each(|extent| out.put(extent));
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let (rank, mut values) = (from.get::<u8>()?, [0; MAX_RANK]);
        require(usize::from(rank) <= MAX_RANK, "a shape has at most 8 axes")?;
        for extent in values.iter_mut().take(rank.into()) {
            *extent = from.get()?;
        }
        let shape = Self { rank, values };
        shape.element_count().map(|_| shape).map_err(|_| MUST_FIT)
    }
}

const SCALED: u8 = 0x80;

/// The types of the two sides.
pub(super) struct Types(pub [ValueType; 2]);

impl Field for Types {
    fn write(&self, out: &mut Writer) {
        for side in self.0 {
            out.put(&(side.dtype as u8 | if side.is_scaled { SCALED } else { 0 }));
        }
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let [expected, actual] = from.get::<[u8; 2]>()?.map(|byte| {
            let dtype = *DType::ALL.get(usize::from(byte & !SCALED))?;
            match byte & SCALED {
                0 => Some(dtype.into()),
                _ => can_be_codes(dtype).then_some(dtype.scaled()),
            }
        });
        let are_comparable = |types| Tolerance::EXACT.validate(&Formats::of_types(types)).is_ok();
        match expected.zip(actual) {
            Some((e, a)) if are_comparable([e, a]) => Ok(Self([e, a])),
            _ => Err(Inconsistent("the types must be known, and comparable")),
        }
    }
}

impl Field for Flags {
    fn write(&self, out: &mut Writer) {
        out.put(&self.bits());
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        Self::from_bits(from.get()?).ok_or(Inconsistent("a tolerance's parts must be known ones"))
    }
}

/// Its flags, and then the parameters of the bounds that it has.
impl Field for Tolerance {
    #[inline(never)]
    fn write(&self, out: &mut Writer) {
        out.put(&self.flags);
        let parameters = [
            (Flag::AbsRel, self.base.bits()),
            (Flag::AbsRel, self.rate.bits()),
            (Flag::Ulps, self.ulps),
            (Flag::UlpError, self.ulp_error.bits()),
            (Flag::Rel, self.rel.bits()),
            (Flag::Abs, self.abs.bits()),
            (Flag::BothBelow, self.both_below.bits()),
        ];
        for (_, parameter) in parameters.iter().filter(|(flag, _)| self.has(*flag)) {
            out.put(parameter);
        }
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        let flags: Flags = from.get()?;
        let size = |from: &mut Reader| match from.get::<f64>()? {
            size if size.to_bits() < f64::INFINITY.to_bits() => Ok(size),
            _ => Err(Inconsistent("a bound is finite and not negative")),
        };
        let mut tolerance = Self::NONE;
        for flag in Flag::ALL.into_iter().filter(|&flag| flags.has(flag)) {
            tolerance = match flag {
                Flag::AbsRel => tolerance.with_abs_rel(size(from)?, size(from)?),
                Flag::Ulps => tolerance.or_ulps(from.get()?),
                Flag::UlpError => tolerance.or_ulp_error(size(from)?),
                Flag::Rel => tolerance.or_rel(size(from)?),
                Flag::Abs => tolerance.or_abs(size(from)?),
                Flag::BothBelow => tolerance.or_both_below(size(from)?),
                _ => tolerance.with(flag),
            };
        }
        Ok(tolerance)
    }
}

impl Field for Allowance {
    fn write(&self, out: &mut Writer) {
        let (is_fraction, bits) = match *self {
            Self::Count(count) => (false, count),
            Self::Fraction(fraction) => (true, fraction.bits()),
        };
        out.put(&is_fraction);
        out.put(&bits);
    }

    fn read(from: &mut Reader) -> Result<Self, Defect> {
        match from.get()? {
            false => from.get().map(Self::Count),
            true => from.get().map(Self::Fraction),
        }
    }
}
