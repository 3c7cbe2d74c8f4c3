//! The types that the C library reads and writes. Unsafe code relies on what these traits say
//! about layout, so they are sealed.

use crate::sys;

/// A number that a matrix may hold: `f32`, `f64`, `i32`, `i64` or `u8`.
pub trait Element: sealed::Element {}

/// `f32` or `f64`.
pub trait Real: Element + sealed::Real {}

/// An index of a CSR matrix: `i32`, `i64`, `u32`, `u64` or `usize`.
pub trait SparseIndex: sealed::SparseIndex {}

/// A row of a slice that is seen as a matrix: one [`Element`], or an array of them.
pub trait Row: sealed::Row {}

pub(crate) mod sealed {
    use crate::sys::{nn_model, nn_status};

    pub trait Element: Copy + Default {
        const TYPE: i32;
    }

    pub type PredictRow<T> =
        unsafe extern "C" fn(*const nn_model, *const T, i64, *mut i64, *mut T, i64) -> nn_status;

    pub trait Real: Sized {
        const PREDICT_ROW: PredictRow<Self>;
    }

    pub trait SparseIndex {}

    pub trait Row {
        type Element: super::Element;
        const COLS: usize;
    }
}

macro_rules! elements {
    ($($name:ty => $type:expr),*) => {$(
        impl Element for $name {}
        impl sealed::Element for $name {
            const TYPE: i32 = $type;
        }
    )*};
}
elements!(f32 => sys::NN_F32, f64 => sys::NN_F64);
elements!(i32 => sys::NN_I32, i64 => sys::NN_I64, u8 => sys::NN_U8);

impl Real for f32 {}
impl sealed::Real for f32 {
    const PREDICT_ROW: sealed::PredictRow<Self> = sys::nn_predict_row_f32;
}

impl Real for f64 {}
impl sealed::Real for f64 {
    const PREDICT_ROW: sealed::PredictRow<Self> = sys::nn_predict_row_f64;
}

// C reads an unsigned index as a signed one, and refuses those that then are negative.
macro_rules! indices {
    ($($name:ty),*) => {$(
        impl SparseIndex for $name {}
        impl sealed::SparseIndex for $name {}
    )*};
}
indices!(i32, i64, u32, u64, usize);

impl<R: sealed::Row> Row for R {}

impl<T: Element> sealed::Row for T {
    type Element = T;
    const COLS: usize = 1;
}

impl<T: Element, const N: usize> sealed::Row for [T; N] {
    type Element = T;
    const COLS: usize = N;
}

/// A size for C. One that does not fit is beyond every limit of the library, which refuses it.
#[inline]
pub(crate) fn size(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
