//! The arrays of `ndarray`.

use super::argument::{Argument, CopyRow, Form};
use super::holds::{Holds, Scalar, Shaped, laid_out};
use crate::data::Layout;
use crate::simd::bytes_of;
use core::slice;
use ndarray::{ArrayBase, ArrayRef, Axis, Data, Dimension};

impl<'a, T: Scalar, D: Dimension> Holds<'a, T, Shaped> for ArrayRef<T, D> {
    fn side(&'a self) -> Argument<'a, impl CopyRow> {
        let form = match self.as_slice_memory_order() {
            Some(values) => {
                laid_out(values, Layout::new(self.shape()).strides(self.strides())).map(Form::Whole)
            }
            // No slice may span the gaps, since a mutable view may own them.
            None => Form::scattered(T::ITEM_FORMAT, self.shape()),
        };
        let copy_row = |row: &[usize], start: usize, out: &mut [u8]| {
            let mut rest = self.view();
            for (axis, &index) in row.iter().enumerate() {
                rest.collapse_axis(Axis(axis), index);
            }
            rest.slice_axis_inplace(Axis(row.len()), (start..).into());
            for (place, value) in out.chunks_exact_mut(size_of::<T>()).zip(&rest) {
                place.copy_from_slice(bytes_of(slice::from_ref(value)));
            }
        };
        Argument { form, copy_row }
    }
}

impl<'a, T: Scalar, S: Data<Elem = T>, D: Dimension> Holds<'a, T, Shaped> for ArrayBase<S, D> {
    fn side(&'a self) -> Argument<'a, impl CopyRow> {
        <ArrayRef<T, D> as Holds<T, Shaped>>::side(self)
    }
}
