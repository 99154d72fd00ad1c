//! Giving each element of a block the scale, or the zero point, that covers it.

use crate::data::{Blocks, Factors, window};
use crate::kernel::compound::scaled::repeat_each;
use crate::kernel::convert::Widen;
use crate::kernel::pairs::Group;
use crate::outcome::Fault;
use crate::simd::{Code, Cpu, Lane};
use crate::tuning::{GROUP, GROUPS};
use crate::walk::{Buffer, SideReader};
use core::ops::Range;

/// A lane for each element of a block. It serves one set of factors.
pub(crate) struct Spread<L: Lane> {
    lanes: Buffer<L::Code>,
    /// Whether it holds the one value that all elements have.
    is_filled: bool,
}

impl<L: Lane> Spread<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            lanes: Buffer::new(),
            is_filled: false,
        }
    }

    /// The factors of `range`, which is at most a block unless they are all the same. `reader` lends its
    /// buffers for the call, and holds nothing of use after it.
    #[inline]
    pub fn of<C: Code>(
        &mut self,
        cpu: Cpu,
        (blocks, factors): (&Blocks, &Factors),
        (reader, widen): (&mut SideReader<L, C>, Option<Widen>),
        range: &Range<usize>,
    ) -> Result<&[Group<L>], Fault> {
        match factors {
            Factors::Same(..) if self.is_filled => {}
            Factors::Same(..) => self.fill(factors)?,
            Factors::Each(source) => {
                let out = self.lanes.groups(GROUPS).as_flattened_mut();
                let mut read = |numbers: Range<usize>, skipped, block, out: &mut [L::Code]| {
                    let values = reader.beside(cpu, source, widen, &numbers)?.as_flattened();
                    window(values, 0, numbers.len())
                        .map(|values| repeat_each(cpu, values, skipped, block, out))
                };
                let (out, mut done) = (out.get_mut(..range.len()).ok_or(Fault)?, 0);
                while done < out.len() {
                    let run = blocks.run_from(range.start + done);
                    let rest = out.get_mut(done..).ok_or(Fault)?;
                    let len = rest.len().min(run.row - run.column);
                    let numbers =
                        run.first..run.first + (run.skipped + len).div_ceil(run.block.get());
                    read(
                        numbers,
                        run.skipped,
                        run.block,
                        rest.get_mut(..len).ok_or(Fault)?,
                    )?;
                    done += match run.column {
                        0 => repeat_start(rest, len, run.repeats),
                        _ => len,
                    };
                }
            }
        }
        Ok(self.lanes.groups(range.len().div_ceil(GROUP)))
    }

    #[inline(never)]
    fn fill(&mut self, same: &Factors) -> Result<(), Fault> {
        let bits = lane_of::<L>(same)?;
        self.lanes
            .groups(GROUPS)
            .as_flattened_mut()
            .fill(Code::of_bits(bits));
        self.is_filled = true;
        Ok(())
    }
}

/// The bits of the factor that all elements have.
pub(super) fn lane_of<L: Lane>(same: &Factors) -> Result<u64, Fault> {
    L::FORMAT.encode(same.value(0)?).ok_or(Fault)
}

/// Follows the first `len` items with up to `repeats` copies of them, and returns how many items that makes.
fn repeat_start<C: Copy>(items: &mut [C], len: usize, repeats: usize) -> usize {
    let (total, mut done) = (items.len().min(len.saturating_mul(repeats + 1)), len);
    while let Some((start, rest @ [_, ..])) = items[..total].split_at_mut_checked(done) {
        rest.iter_mut()
            .zip(start)
            .for_each(|(copy, item)| *copy = *item);
        done *= 2;
    }
    total
}
