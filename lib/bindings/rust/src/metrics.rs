//! How well predictions match the truth.
//!
//! ```
//! use shallownn::metrics::{accuracy, confusion_matrix};
//!
//! let (truth, predicted) = ([3, 3, 7, 7], [3, 7, 7, 7]);
//! assert_eq!(accuracy(&truth, &predicted)?, 0.75);
//! assert_eq!(confusion_matrix(&truth, &predicted, &[3, 7])?.values(), [1, 1, 0, 2]);
//! # Ok::<(), shallownn::Error>(())
//! ```

use crate::error::check;
use crate::{sys, Matrix, Result, Table};

/// The share of rows that agree in every column.
pub fn accuracy<'a>(truth: impl Into<Matrix<'a>>, predicted: impl Into<Matrix<'a>>) -> Result<f64> {
    measure(sys::nn_accuracy, truth.into(), predicted.into())
}

/// The root of the mean squared error over all elements.
pub fn rmse<'a>(truth: impl Into<Matrix<'a>>, predicted: impl Into<Matrix<'a>>) -> Result<f64> {
    measure(sys::nn_rmse, truth.into(), predicted.into())
}

/// The mean of the columns' R². A constant column scores 1 if it is matched, and otherwise 0.
pub fn r2<'a>(truth: impl Into<Matrix<'a>>, predicted: impl Into<Matrix<'a>>) -> Result<f64> {
    measure(sys::nn_r2, truth.into(), predicted.into())
}

/// `counts[i][j]` is the number of rows of `labels[i]` that were predicted as `labels[j]`.
/// `labels` is increasing, and holds every label that occurs.
pub fn confusion_matrix<'a>(
    truth: impl Into<Matrix<'a>>,
    predicted: impl Into<Matrix<'a>>,
    labels: impl Into<Matrix<'a>>,
) -> Result<Table<i64>> {
    let (truth, predicted, labels) = (truth.into(), predicted.into(), labels.into());
    let n_labels = labels.rows().max(labels.cols());
    let mut counts = Table::zeros(n_labels, n_labels)?;
    // SAFETY: the views outlive the call, and the output is the table's.
    check(unsafe {
        sys::nn_confusion_matrix(&truth.raw, &predicted.raw, &labels.raw, &counts.output())
    })?;
    Ok(counts)
}

type Metric =
    unsafe extern "C" fn(*const sys::nn_matrix, *const sys::nn_matrix, *mut f64) -> sys::nn_status;

fn measure(metric: Metric, truth: Matrix, predicted: Matrix) -> Result<f64> {
    let mut value = 0.0;
    // SAFETY: the views outlive the call.
    check(unsafe { metric(&truth.raw, &predicted.raw, &mut value) })?;
    Ok(value)
}
