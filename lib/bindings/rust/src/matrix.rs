//! Views of the caller's data.

use crate::element::size;
use crate::{sys, Element, Error, Result, Row, SparseIndex, Table};
use std::marker::PhantomData;
use std::ptr;

/// A read-only view of borrowed numbers, with a row for each sample.
///
/// Methods take `impl Into<Matrix>`, so a reference to a slice, an array or a `Vec` will do. Its
/// items are the rows: numbers make one column, and `[T; N]` makes `N`.
///
/// ```
/// use shallownn::{metrics::rmse, Matrix};
///
/// let rows = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
/// let columns = Matrix::column_major(&[1u8, 4, 2, 5, 3, 6], 2, 3)?;
/// assert_eq!(rmse(&rows, columns)?, 0.0);
/// # Ok::<(), shallownn::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    /// Whatever the C library reads through this view is borrowed for `'a`.
    pub(crate) raw: sys::nn_matrix,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: a view is a shared borrow of plain numbers.
unsafe impl Send for Matrix<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Matrix<'_> {}

impl<'a> Matrix<'a> {
    /// Exactly `rows * cols` values, row after row.
    pub fn row_major<T: Element>(values: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        check_length(values.len(), rows, cols)?;
        Self::strided(values, 0, (rows, cols), (cols as isize, 1))
    }

    /// Exactly `rows * cols` values, column after column.
    pub fn column_major<T: Element>(values: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        check_length(values.len(), rows, cols)?;
        Self::strided(values, 0, (rows, cols), (1, rows as isize))
    }

    /// Element (i, j) is `values[first + i * strides.0 + j * strides.1]`. A stride may be zero or
    /// negative. Fails if any element lies outside `values`.
    pub fn strided<T: Element>(
        values: &'a [T],
        first: usize,
        shape: (usize, usize),
        strides: (isize, isize),
    ) -> Result<Self> {
        let is_empty = shape.0 == 0 || shape.1 == 0;
        if !is_empty && highest_index(first, shape, strides).is_none_or(|i| i >= values.len()) {
            return Err(Error::argument(format!(
                "shape {shape:?} with strides {strides:?} from index {first} leaves the {} values",
                values.len()
            )));
        }
        // SAFETY: every element lies in the slice.
        Ok(unsafe { Self::dense(values.as_ptr().wrapping_add(first), shape, strides) })
    }

    /// Compressed sparse rows, for features only: row i holds `values[k]` in column
    /// `col_indices[k]`, for k in `row_starts[i]..row_starts[i + 1]`. Columns may come in any
    /// order, and repeats are summed. The call that uses the view checks its indices.
    pub fn csr<T: Element, I: SparseIndex>(
        values: &'a [T],
        row_starts: &'a [I],
        col_indices: &'a [I],
        cols: usize,
    ) -> Result<Self> {
        if row_starts.is_empty() || col_indices.len() != values.len() {
            return Err(Error::argument(format!(
                "CSR needs a row start and an index for each value, but has {} starts, \
                 {} indices and {} values",
                row_starts.len(),
                col_indices.len(),
                values.len()
            )));
        }
        let raw = sys::nn_matrix {
            format: if size_of::<I>() == 4 { sys::NN_CSR32 } else { sys::NN_CSR64 },
            r#type: T::TYPE,
            rows: size(row_starts.len() - 1),
            cols: size(cols),
            values: values.as_ptr().cast(),
            row_stride: 0,
            col_stride: 0,
            row_starts: row_starts.as_ptr().cast(),
            col_indices: col_indices.as_ptr().cast(),
            n_values: size(values.len()),
        };
        Ok(Self { raw, borrow: PhantomData })
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.raw.rows as usize
    }

    /// The number of values in each sample.
    pub fn cols(&self) -> usize {
        self.raw.cols as usize
    }

    /// # Safety
    /// Every element is borrowed for `'a`.
    pub(crate) unsafe fn dense<T: Element>(
        first: *const T,
        shape: (usize, usize),
        strides: (isize, isize),
    ) -> Self {
        let raw = sys::nn_matrix {
            format: sys::NN_DENSE,
            r#type: T::TYPE,
            rows: size(shape.0),
            cols: size(shape.1),
            values: first.cast(),
            row_stride: strides.0 as i64,
            col_stride: strides.1 as i64,
            row_starts: ptr::null(),
            col_indices: ptr::null(),
            n_values: 0,
        };
        Self { raw, borrow: PhantomData }
    }
}

fn check_length(length: usize, rows: usize, cols: usize) -> Result<()> {
    if rows.checked_mul(cols) == Some(length) {
        return Ok(());
    }
    Err(Error::argument(format!("{length} values do not make a {rows} x {cols} matrix")))
}

/// Of a view that is not empty. `None` if an index is negative or overflows.
fn highest_index(first: usize, shape: (usize, usize), strides: (isize, isize)) -> Option<usize> {
    let (mut lowest, mut highest) = (first, first);
    for (count, stride) in [(shape.0, strides.0), (shape.1, strides.1)] {
        let span = (count - 1).checked_mul(stride.unsigned_abs())?;
        if stride < 0 {
            lowest = lowest.checked_sub(span)?;
        } else {
            highest = highest.checked_add(span)?;
        }
    }
    Some(highest)
}

impl<'a, R: Row> From<&'a [R]> for Matrix<'a> {
    fn from(rows: &'a [R]) -> Self {
        let first = rows.as_ptr().cast::<R::Element>();
        // SAFETY: a row is `COLS` elements with no padding.
        unsafe { Self::dense(first, (rows.len(), R::COLS), (R::COLS as isize, 1)) }
    }
}

impl<'a, R: Row, const N: usize> From<&'a [R; N]> for Matrix<'a> {
    fn from(rows: &'a [R; N]) -> Self {
        rows.as_slice().into()
    }
}

impl<'a, R: Row> From<&'a Vec<R>> for Matrix<'a> {
    fn from(rows: &'a Vec<R>) -> Self {
        rows.as_slice().into()
    }
}

impl<'a, T: Element> From<&'a Table<T>> for Matrix<'a> {
    fn from(table: &'a Table<T>) -> Self {
        Self::row_major(table.values(), table.rows(), table.cols())
            .expect("a table fills its shape")
    }
}
