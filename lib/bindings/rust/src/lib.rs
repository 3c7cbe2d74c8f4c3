//! The perceptron, the MLP and the Extreme Learning Machine: a safe interface to the C library.
//!
//! ```
//! use shallownn::{Kind, Model};
//!
//! let x = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let y = [0, 1, 1, 0];
//!
//! let mut model = Model::new(Kind::Elm)?.with("hidden", 32)?.with("ridge", 0)?;
//! model.fit(&x, &y)?;
//! assert_eq!(model.predict::<i32>(&x)?.values(), y);
//! assert_eq!(model.predict_row(&[1.0, 0.0])?, 1);
//! # Ok::<(), shallownn::Error>(())
//! ```
//!
//! Data goes in as a [`Matrix`], which borrows it in any layout, and results come out as a
//! [`Table`]. With the feature `ndarray`, both convert from or to that crate's arrays with no copy.
//! A call that returns an [`Error`] leaves the [`Model`] as it was.

mod categories;
mod element;
mod error;
mod files;
mod keys;
mod layers;
mod matrix;
pub mod metrics;
mod model;
#[cfg(feature = "ndarray")]
mod ndarray;
mod predict;
mod progress;
mod sys;
mod table;
mod text;
mod train;

pub use categories::UNSEEN;
pub use element::{Element, Real, Row, SparseIndex};
pub use error::{Error, ErrorKind, Result};
pub use keys::{Key, Value};
pub use layers::Layer;
pub use matrix::Matrix;
pub use model::{Kind, Model, Parts};
pub use predict::Interval;
pub use progress::{Control, Progress};
pub use table::Table;
pub use train::FitContext;

/// The version of the C library that is running, such as "1.1.0".
pub fn library_version() -> String {
    // SAFETY: the string is static.
    unsafe { text::from_c(sys::nn_library_version()) }
}

/// One line for logs and bug reports: the version, the kernels in use and OpenBLAS's build.
pub fn build_info() -> String {
    // SAFETY: the string is static.
    unsafe { text::from_c(sys::nn_build_info()) }
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;
