//! A trial of the kernels against the host, since the driver compiles them anew for each card.

use crate::driver::SPARE_BYTES;
use crate::kernels::{Memory, TYPES};
use crate::{Error, Gpu, Tensor};
use ulpcmp::{Chunk, DType, Layout, Norms, Operand, Outcome, Rules, Tolerance};

/// The arrays are square and transposed. They fill more than a warp, and end inside a group.
const EXTENT: usize = 18;
const SHAPE: [usize; 2] = [EXTENT; 2];
const STRIDES: [isize; 2] = [1, EXTENT as isize];

/// The code of a side, 0 or 1, at a position, in a type of so many bits.
type Codes = fn(usize, usize, u32) -> u64;

/// Each edge against each: zeros, subnormals, the largest values, and the infinities and NaNs of every float.
fn edges(side: usize, position: usize, bits: u32) -> u64 {
    let sign = 1 << (bits - 1);
    let leading = |pattern: u64| pattern << 48 >> (64 - bits);
    let infinity = [0x7c00, 0x7f80, 0x7ff0].map(leading);
    let sizes = [
        0,
        1,
        2,
        leading(0x3c00),
        infinity[0],
        infinity[1],
        infinity[2],
        infinity[1] - 1,
        sign - 1,
    ];
    let which = [position / EXTENT, position % EXTENT][side];
    sizes[which / 2] | ((which as u64 % 2) * sign)
}

/// Finite values of middling size, a few steps apart, whose sums tell of every pair.
fn ordinary(side: usize, position: usize, bits: u32) -> u64 {
    let noise = (position as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((0x3f << 56 | noise >> 8) >> (64 - bits)) + (side * (position % 3)) as u64
}

fn agree(found: &Outcome, wanted: &Outcome) -> bool {
    let figures = |norms: Norms| {
        [
            norms.expected().l1(),
            norms.actual().l2(),
            norms.diff().l2(),
            norms.cosine(),
        ]
    };
    let are_near = |(x, y): (f64, f64)| x == y || (x - y).abs() <= 1e-9 * y.abs().max(1.0);
    let both = found.norms.map(figures).zip(wanted.norms.map(figures));
    found.report() == wanted.report()
        && both.is_some_and(|(x, y)| x.into_iter().zip(y).all(are_near))
}

impl Gpu {
    pub(crate) fn test_itself(&self) -> Result<(), Error> {
        let narrower = [
            [DType::F32, DType::Bf16],
            [DType::F64, DType::F16],
            [DType::F32, DType::I8],
        ];
        for types in TYPES.iter().map(|&dtype| [dtype; 2]).chain(narrower) {
            self.try_on(types, edges)?;
            self.try_on(types, ordinary)?;
        }
        Ok(())
    }

    fn try_on(&self, types: [DType; 2], codes: Codes) -> Result<(), Error> {
        let bytes = [0, 1].map(|side| {
            let bits = types[side].bits();
            let code = |position| {
                codes(side, position, bits)
                    .to_le_bytes()
                    .into_iter()
                    .take(bits as usize / 8)
            };
            Vec::from_iter((0..EXTENT * EXTENT).flat_map(code))
        });
        let offsets = [0, SPARE_BYTES / 2].map(|offset| size_of::<Memory>() + offset);
        // SAFETY: each array fits its half of the spare bytes.
        unsafe {
            self.device().queue(0, |queue| {
                (0..2).try_for_each(|side| queue.write(offsets[side], &bytes[side][..]))
            })?;
        }
        let tensors = [0, 1].map(|side| Tensor {
            address: self.device().address(offsets[side]),
            dtype: types[side],
            strides: &STRIDES,
        });
        let [expected, actual] = [0, 1].map(|side| {
            Operand::new(
                types[side],
                &bytes[side],
                Layout::new(&SHAPE).strides(&STRIDES),
            )
        });
        let (expected, actual) = (expected?, actual?);
        for tolerance in [
            Tolerance::ulps(1),
            Tolerance::abs_rel(1e-5, 1e-2),
            Tolerance::ANY_FINITE.nan_equal(),
        ] {
            let mut rules = Rules::new(tolerance);
            rules.wants_norms = true;
            let wanted = rules.run(&Chunk::new(&expected, &actual), None)?;
            // SAFETY: the arrays were written above.
            let (found, passes) = unsafe {
                (
                    self.run(&rules, &SHAPE, &tensors, 0)?,
                    self.passes(&rules, &SHAPE, &tensors, 0)?,
                )
            };
            if !agree(&found, &wanted) || passes != wanted.passed() {
                let [expected, actual] = types;
                let reason = format!(
                    "the kernels differ from the host on {actual} against {expected} under {tolerance}"
                );
                return Err(Error::Unavailable(reason));
            }
        }
        Ok(())
    }
}
