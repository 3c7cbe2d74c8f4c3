//! Results that the caller owns.

use crate::element::size;
use crate::{sys, Element, Error, ErrorKind, Result};
use std::ops::Index;

/// A row-major matrix of results. `table[i]` is row `i`, as a slice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<T> {
    values: Vec<T>,
    rows: usize,
    cols: usize,
}

impl<T> Table<T> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        (0..self.rows).map(|row| &self[row])
    }

    /// All values, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, row after row, with no copy.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<T: Element> Table<T> {
    /// A view with a stride of 0 can ask for any size, so this fails where `vec!` would abort.
    pub(crate) fn zeros(rows: usize, cols: usize) -> Result<Self> {
        let count = rows.saturating_mul(cols);
        let mut values = Vec::new();
        values.try_reserve_exact(count).map_err(|_| {
            Error::new(ErrorKind::Memory, format!("no memory for {rows} x {cols} results"))
        })?;
        values.resize(count, T::default());
        Ok(Self { values, rows, cols })
    }

    pub(crate) fn output(&mut self) -> sys::nn_output {
        output(&mut self.values, self.cols)
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        assert!(row < self.rows, "there is no row {row} among {}", self.rows);
        &self.values[row * self.cols..][..self.cols]
    }
}

/// The whole rows of `values`, for C to write.
pub(crate) fn output<T: Element>(values: &mut [T], cols: usize) -> sys::nn_output {
    sys::nn_output {
        r#type: T::TYPE,
        rows: size(values.len().checked_div(cols).unwrap_or(0)),
        cols: size(cols),
        values: values.as_mut_ptr().cast(),
    }
}
