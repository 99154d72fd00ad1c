//! Loops over the vectors of a block.

use crate::simd::{Code, Isa, Lane, Mask, PairSet, Vector};
use crate::tuning::{CACHE_LINE, GROUP, PREFETCH_AHEAD, Word};
use core::slice::IterMut;
use half::{bf16, f16};

pub(crate) type Group<L> = [<L as Lane>::Code; GROUP];

/// The vector of lanes `L` on instruction set `S`, and its mask.
pub(crate) type VectorOf<L, S> = <L as Lane>::Vector<S>;
pub(crate) type MaskOf<L, S> = <VectorOf<L, S> as Vector>::Mask;

/// The codes `C` of one such vector.
pub(crate) type Codes<L, S, C = <L as Lane>::Code> = <VectorOf<L, S> as Vector>::Array<C>;

/// The codes of each whole vector.
#[inline(always)]
pub(crate) fn vectors<S: Isa, L: Lane, C: Code>(_: S, codes: &[C]) -> &[Codes<L, S, C>] {
    VectorOf::<L, S>::arrays(codes)
}

/// The places of the vectors in some groups.
#[inline(always)]
pub(crate) fn slots<S: Isa, L: Lane>(_: S, groups: &mut [Group<L>]) -> IterMut<'_, Codes<L, S>> {
    VectorOf::<L, S>::arrays_mut(groups.as_flattened_mut()).iter_mut()
}

/// A format that can be loaded from memory straight into lanes `L`.
pub(crate) trait Load<L: Lane> {
    type Code: Code;

    fn load<S: Isa>(isa: S, codes: &Codes<L, S, Self::Code>) -> VectorOf<L, S>;
}

impl<L: Lane> Load<L> for L {
    type Code = L::Code;

    #[inline(always)]
    fn load<S: Isa>(isa: S, codes: &Codes<L, S>) -> VectorOf<L, S> {
        Vector::load(isa, codes)
    }
}

macro_rules! converting_loads {
    ($($format:ty => $lane:ty, $method:ident;)*) => {$(
        impl Load<$lane> for $format {
            type Code = [u8; size_of::<$format>()];

            #[inline(always)]
            fn load<S: Isa>(isa: S, codes: &Codes<$lane, S, Self::Code>) -> VectorOf<$lane, S> {
                isa.$method(codes)
            }
        }
    )*};
}

converting_loads! {
    f16 => f32, load_f16;
    bf16 => f32, load_bf16;
    f32 => f64, load_f32_as_f64;
}

/// Plain code, which the compiler turns into the instruction set's conversion.
macro_rules! integer_loads {
    ($($integer:ty => $lane:ty),*) => {$(
        impl Load<$lane> for $integer {
            type Code = [u8; size_of::<$integer>()];

            #[inline(always)]
            fn load<S: Isa>(isa: S, codes: &Codes<$lane, S, Self::Code>) -> VectorOf<$lane, S> {
                let mut lanes = VectorOf::<$lane, S>::zeros();
                for (lane, &code) in lanes.as_mut().iter_mut().zip(codes.as_ref()) {
                    *lane = <$lane>::from(<$integer>::from_ne_bytes(code)).to_ne_bytes();
                }
                Vector::load(isa, &lanes)
            }
        }
    )*};
}

integer_loads!(i8 => f32, u8 => f32, i16 => f32, i32 => f64);

/// At most a group of pairs, in formats `E` and `A`. Any beyond the last whole vector are ignored.
pub(crate) struct Loads<'a, S, L: Lane, E: Load<L> = L, A: Load<L> = L> {
    pub isa: S,
    pub expected: &'a [E::Code],
    pub actual: &'a [A::Code],
}

impl<'a, S: Isa, L: Lane, E: Load<L>, A: Load<L>> Loads<'a, S, L, E, A> {
    #[inline(always)]
    pub fn new(isa: S, expected: &'a [E::Code], actual: &'a [A::Code]) -> Self {
        Self {
            isa,
            expected,
            actual,
        }
    }

    /// Visits each vector of pairs, with the offset of its first lane.
    #[inline(always)]
    pub fn each(&self, mut visit: impl FnMut(usize, VectorOf<L, S>, VectorOf<L, S>)) {
        let mut expected = VectorOf::<L, S>::arrays(self.expected);
        let mut actual = VectorOf::<L, S>::arrays(self.actual);
        if const { VectorOf::<L, S>::LANES > 1 } {
            let len = self.isa.loop_length(expected.len());
            expected = expected.get(..len).unwrap_or(expected);
        }
        let mut offset = 0;
        // Patterns, unlike iterators, cost no calls in an unoptimised build.
        while let ([e, later_e @ ..], [a, later_a @ ..]) = (expected, actual) {
            visit(offset, E::load(self.isa, e), A::load(self.isa, a));
            (expected, actual, offset) = (later_e, later_a, offset + VectorOf::<L, S>::LANES);
        }
    }

    #[inline(always)]
    pub fn bits(&self, test: impl Fn(VectorOf<L, S>, VectorOf<L, S>) -> MaskOf<L, S>) -> Word {
        let mut word = 0;
        self.each(
            #[inline(always)]
            |offset, e, a| word |= test(e, a).bits() << offset,
        );
        word
    }

    /// Asks for the memory that a loop over groups will want a little later.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(self.isa, E::Code::flatten(self.expected));
        prefetch(self.isa, A::Code::flatten(self.actual));
    }
}

#[inline(always)]
pub(crate) fn prefetch(isa: impl Isa, bytes: &[u8]) {
    let mut offset = 0;
    while offset < bytes.len() {
        isa.prefetch(bytes.as_ptr().wrapping_add(PREFETCH_AHEAD + offset));
        offset += CACHE_LINE;
    }
}

/// `$pairs.bits(test)`, with the test forced inline.
macro_rules! bits {
    ($pairs:expr, |$e:pat_param, $a:pat_param| $test:expr) => {
        $pairs.bits(
            #[inline(always)]
            |$e, $a| $test,
        )
    };
}
pub(crate) use bits;

/// A block of pairs as lanes, padded to whole groups.
#[derive(Clone, Copy)]
pub(crate) struct LanePairs<'a, L: Lane> {
    pub expected: &'a [Group<L>],
    pub actual: &'a [Group<L>],
}

impl<'a, L: Lane> LanePairs<'a, L> {
    /// The whole groups of the expected and the actual side.
    #[inline(always)]
    pub fn of_bytes([expected, actual]: [&'a [u8]; 2]) -> Self {
        Self {
            expected: L::Code::split(expected).as_chunks().0,
            actual: L::Code::split(actual).as_chunks().0,
        }
    }

    /// The first `count` groups, if there are so many.
    #[inline(always)]
    pub fn first(self, count: usize) -> Option<Self> {
        let (expected, actual) = (self.expected.get(..count)?, self.actual.get(..count)?);
        Some(Self { expected, actual })
    }

    #[inline(always)]
    pub fn groups<S: Isa>(self, isa: S) -> impl Iterator<Item = Loads<'a, S, L>> {
        (self.expected.iter().zip(self.actual)).map(move |(e, a)| Loads::new(isa, e, a))
    }

    /// Visits each vector of pairs in one loop of unknown length. A long body is better off so:
    /// unrolled over a group, it runs out of registers.
    #[inline(always)]
    pub fn stream<S: Isa>(self, isa: S, mut visit: impl FnMut(VectorOf<L, S>, VectorOf<L, S>)) {
        let expected = VectorOf::<L, S>::arrays(self.expected.as_flattened());
        let actual = VectorOf::<L, S>::arrays(self.actual.as_flattened());
        for (e, a) in expected.iter().zip(actual) {
            prefetch(isa, Code::flatten(e.as_ref()));
            prefetch(isa, Code::flatten(a.as_ref()));
            visit(L::load(isa, e), L::load(isa, a));
        }
    }

    #[inline(always)]
    pub fn filter<S: Isa>(self, isa: S) -> Filter<'a, S, L> {
        Filter {
            isa,
            lanes: self,
            is_cached: false,
        }
    }

    /// The expected and the actual side.
    #[inline(always)]
    pub fn bytes(self) -> [&'a [u8]; 2] {
        [
            Code::flatten(self.expected.as_flattened()),
            Code::flatten(self.actual.as_flattened()),
        ]
    }
}

/// Narrows down sets of a block's pairs. Each test is a tight loop of its own.
pub(crate) struct Filter<'a, S, L: Lane> {
    isa: S,
    lanes: LanePairs<'a, L>,
    /// Whether a test has run, so that there is nothing left to prefetch.
    is_cached: bool,
}

impl<S: Isa, L: Lane> Filter<'_, S, L> {
    /// Keeps the pairs of `open` for which `test` gives `wanted`, and says whether there are any.
    #[inline(always)]
    pub fn keep(
        &mut self,
        open: &mut PairSet,
        wanted: bool,
        test: impl Fn(VectorOf<L, S>, VectorOf<L, S>) -> MaskOf<L, S> + Copy,
    ) -> bool {
        let mut any = 0;
        for (pairs, word) in self.lanes.groups(self.isa).zip(&mut open.0) {
            if !self.is_cached {
                pairs.prefetch();
            }
            if *word != 0 {
                let holds = pairs.bits(test);
                *word &= if wanted { holds } else { !holds };
                any |= *word;
            }
        }
        self.is_cached = true;
        any != 0
    }

    /// Exchanges the expected and the actual side.
    #[inline(always)]
    pub fn flip(&mut self) {
        core::mem::swap(&mut self.lanes.expected, &mut self.lanes.actual);
    }
}

/// Keeps the pairs of `$open` for which a test holds, and says whether there are any.
macro_rules! keep_if {
    ($filter:expr, $open:expr, |$e:pat_param, $a:pat_param| $test:expr) => {
        $filter.keep(
            $open,
            true,
            #[inline(always)]
            |$e, $a| $test,
        )
    };
}
pub(crate) use keep_if;

/// Keeps the pairs of `$open` for which a test does not hold, and says whether there are any.
macro_rules! keep_unless {
    ($filter:expr, $open:expr, |$e:pat_param, $a:pat_param| $test:expr) => {
        $filter.keep(
            $open,
            false,
            #[inline(always)]
            |$e, $a| $test,
        )
    };
}
pub(crate) use keep_unless;
