//! Conversions for the `ndarray` crate. None of them copies.

use crate::{Element, Matrix, Table};
use ndarray::{Array2, ArrayBase, ArrayView1, ArrayView2, Axis, Data, Ix1, Ix2};

impl<'a, T: Element> From<ArrayView2<'a, T>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        let strides = (view.strides()[0], view.strides()[1]);
        // SAFETY: the view borrows these very elements for `'a`.
        unsafe { Self::dense(view.as_ptr(), view.dim(), strides) }
    }
}

impl<'a, T: Element> From<ArrayView1<'a, T>> for Matrix<'a> {
    fn from(column: ArrayView1<'a, T>) -> Self {
        column.insert_axis(Axis(1)).into()
    }
}

impl<'a, T: Element + 'a, S: Data<Elem = T>> From<&'a ArrayBase<S, Ix2>> for Matrix<'a> {
    fn from(array: &'a ArrayBase<S, Ix2>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element + 'a, S: Data<Elem = T>> From<&'a ArrayBase<S, Ix1>> for Matrix<'a> {
    fn from(column: &'a ArrayBase<S, Ix1>) -> Self {
        column.view().into()
    }
}

impl<T> From<Table<T>> for Array2<T> {
    fn from(table: Table<T>) -> Self {
        let shape = (table.rows(), table.cols());
        Self::from_shape_vec(shape, table.into_values()).expect("a table fills its shape")
    }
}
