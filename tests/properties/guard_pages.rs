//! Buffers that end where a forbidden page begins: a read or a write past the end kills the test.

#![allow(unsafe_code)]

use crate::common::array::{Array, Layout, Operand};
use crate::common::case::{Case, pack};
use crate::common::format::F32;
use crate::common::generate::{BLOCK, GROUP};
use crate::common::rule::Rule;
use crate::common::subject::{ALL_TYPES, Mask, Request, Types};
use crate::common::values::ones;
use crate::common::{kernel_backends, scaled};
use ulpcmp::Gate;

/// A multiple of every page size, and room for the longest buffer.
const ROOM: usize = 1 << 16;

/// Memory followed by a guard.
struct Fenced(*mut u8);

impl Fenced {
    fn new() -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: this makes a fresh mapping, and opens only its first half.
        unsafe {
            let start = libc::mmap(
                std::ptr::null_mut(),
                2 * ROOM,
                libc::PROT_NONE,
                flags,
                -1,
                0,
            );
            assert_ne!(start, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(start, ROOM, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            Self(start.cast())
        }
    }

    /// A copy of `values` that ends at the guard.
    fn hold<T: Copy>(&mut self, values: &[T]) -> &mut [T] {
        let offset = ROOM.checked_sub(size_of_val(values)).unwrap();
        // SAFETY: the range lies in the open half, and is aligned since its end is. It is filled
        // before it is borrowed, and the borrow of `self` keeps it unique.
        unsafe {
            let start = self.0.add(offset).cast::<T>();
            start.copy_from_nonoverlapping(values.as_ptr(), values.len());
            std::slice::from_raw_parts_mut(start, values.len())
        }
    }

    /// The last `len` elements of `array`.
    fn hold_last<'a>(&'a mut self, array: &'a Array, len: usize) -> Operand<'a> {
        let whole = array.operand();
        let bytes = self.hold(&whole.bytes[whole.bytes.len() - len * array.format.width()..]);
        Operand { bytes, ..whole }
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.0.cast(), 2 * ROOM) };
    }
}

/// Makes every final call on a request that has `failures`.
fn run_everything(request: Request, len: usize, failures: u64, [bits, steps]: &mut [Fenced; 2]) {
    let (bits, steps) = (
        bits.hold(&vec![0; len.div_ceil(8)]),
        steps.hold(&vec![0; len]),
    );
    for &backend in kernel_backends() {
        request.on(backend).run(|it| {
            assert_eq!(it.all_close(), failures == 0);
            assert_eq!(it.report().unwrap().failures(), failures);
            assert_eq!(it.norms().unwrap().finite_pairs(), len as u64);
            assert_eq!(it.gate(Gate::MaxNmse(0.0)).is_ok(), failures == 0);
            assert_eq!(it.failure_mask(bits), Ok(failures));
            it.step_distances(steps).unwrap();
            assert_eq!(steps[len - 1], 2 * failures);
        });
    }
}

/// Arrays that pass take the quick tests to the very end. A failure in the last pair brings in the
/// later stages, with a mask and bounds.
fn assert_stays_inside(types: &'static Types, lengths: &mut dyn Iterator<Item = usize>) {
    const MOST: usize = 2 * BLOCK + 1;
    let (e, a) = ones(types);
    let passing = Case::flat(types, Rule::parse("ulps=1"), &[(e, a); MOST]);
    let mut failing = passing.clone();
    failing.set(MOST - 1, (e, types.actual.step(a, 2)));
    let (bounds, selected) = (Array::flat(F32, &[0; MOST]), [true; MOST]);
    let packed = pack(&selected, true);
    let [for_expected, for_actual, for_mask, for_bounds] = &mut [(); 4].map(|()| Fenced::new());
    let outputs = &mut [(); 2].map(|()| Fenced::new());
    for len in lengths {
        for (failures, case) in [(0, &passing), (1, &failing)] {
            let mut request = Request {
                expected: for_expected.hold_last(&case.expected, len),
                actual: for_actual.hold_last(&case.actual, len),
                ..case.request(kernel_backends()[0])
            };
            if failures == 1 {
                request.bounds = Some(for_bounds.hold_last(&bounds, len));
                request.mask = Some(match len % 3 {
                    0 => Mask::Bools(for_mask.hold(&selected[..len])),
                    _ => Mask::Bits(for_mask.hold(&packed[..len.div_ceil(8)])),
                });
            }
            run_everything(request, len, failures, outputs);
        }
    }
}

#[test]
fn each_length_up_to_two_blocks() {
    let spacing = 100usize.div_ceil(scaled(100));
    for (expected, actual) in [("f32", "f32"), ("f64", "f16"), ("i8", "i8")] {
        assert_stays_inside(
            Types::named(expected, actual),
            &mut (1..=2 * BLOCK + 1).step_by(spacing),
        );
    }
}

#[test]
fn each_pair_of_types() {
    for types in ALL_TYPES {
        assert_stays_inside(
            types,
            &mut (1..=GROUP + 1).chain([BLOCK - 1, BLOCK, BLOCK + 1]),
        );
    }
}

#[test]
fn packed_and_strided_views() {
    let (fenced, outputs) = (&mut Fenced::new(), &mut [(); 2].map(|()| Fenced::new()));
    for (name, stride) in [("i4", 1), ("e2m1", 3), ("f16", 1), ("f32", -2)] {
        let types = Types::named("f32", name);
        for len in (1..=2 * GROUP + 3).chain(2 * BLOCK - 1..=2 * BLOCK + 1) {
            let mut case = Case::flat(types, Rule::parse("ulps=1"), &vec![ones(types); len]);
            let layout = Layout {
                shape: Some(vec![len]),
                strides: Some(vec![stride]),
                as_bytes: true,
                ..Layout::default()
            };
            case.actual = Array::new(types.actual, &case.actual.codes, layout);
            let mut request = case.request(kernel_backends()[0]);
            request.actual.bytes = fenced.hold(request.actual.bytes);
            run_everything(request, len, 0, outputs);
        }
    }
}
