//! Prediction, of batches and of single rows.

use crate::error::check;
use crate::table::output;
use crate::{sys, Element, Matrix, Model, Real, Result, Table};
use std::ptr;

/// The bounds from [`Model::predict_interval`], each with a column for each target.
#[derive(Clone, Debug, PartialEq)]
pub struct Interval<T> {
    /// The lower bounds.
    pub lower: Table<T>,
    /// The upper bounds.
    pub upper: Table<T>,
}

/// What a batch call can compute.
#[derive(Clone, Copy)]
enum Quantity {
    Predictions,
    Scores,
    Probabilities,
    Hidden,
}

/// # Prediction
///
/// Each `_into` method writes the same values as its namesake, row after row, to the start of a
/// buffer of the caller's, and fails if that is too short.
impl Model {
    /// What `y` held: one column of labels, or "n_outputs" columns of targets or of 0 and 1.
    /// Labels go into any type that holds them exactly; targets need `f32` or `f64`.
    pub fn predict<'a, T: Element>(&self, x: impl Into<Matrix<'a>>) -> Result<Table<T>> {
        self.compute(Quantity::Predictions, x.into())
    }

    /// [`predict`](Self::predict) into a buffer.
    pub fn predict_into<'a>(
        &self,
        x: impl Into<Matrix<'a>>,
        out: &mut [impl Element],
    ) -> Result<()> {
        self.compute_into(Quantity::Predictions, x.into(), out)
    }

    /// The network's "n_outputs" outputs. Two classes share one score, positive for the larger
    /// label; more have one each, in the order of "labels".
    pub fn predict_scores<'a, T: Real>(&self, x: impl Into<Matrix<'a>>) -> Result<Table<T>> {
        self.compute(Quantity::Scores, x.into())
    }

    /// [`predict_scores`](Self::predict_scores) into a buffer.
    pub fn predict_scores_into<'a>(
        &self,
        x: impl Into<Matrix<'a>>,
        out: &mut [impl Real],
    ) -> Result<()> {
        self.compute_into(Quantity::Scores, x.into(), out)
    }

    /// A probability for each of the "n_classes" labels, or for each output of a multilabel model.
    pub fn predict_proba<'a, T: Real>(&self, x: impl Into<Matrix<'a>>) -> Result<Table<T>> {
        self.compute(Quantity::Probabilities, x.into())
    }

    /// [`predict_proba`](Self::predict_proba) into a buffer.
    pub fn predict_proba_into<'a>(
        &self,
        x: impl Into<Matrix<'a>>,
        out: &mut [impl Real],
    ) -> Result<()> {
        self.compute_into(Quantity::Probabilities, x.into(), out)
    }

    /// The values of the last hidden layer: "n_hidden" columns.
    pub fn transform<'a, T: Real>(&self, x: impl Into<Matrix<'a>>) -> Result<Table<T>> {
        self.compute(Quantity::Hidden, x.into())
    }

    /// [`transform`](Self::transform) into a buffer.
    pub fn transform_into<'a>(
        &self,
        x: impl Into<Matrix<'a>>,
        out: &mut [impl Real],
    ) -> Result<()> {
        self.compute_into(Quantity::Hidden, x.into(), out)
    }

    /// Bounds within which a regression ELM expects each target, with probability `level`.
    pub fn predict_interval<'a, T: Real>(
        &self,
        x: impl Into<Matrix<'a>>,
        level: f64,
    ) -> Result<Interval<T>> {
        let (x, cols) = (x.into(), self.width(Quantity::Scores)?);
        let (mut lower, mut upper) = (Table::zeros(x.rows(), cols)?, Table::zeros(x.rows(), cols)?);
        // SAFETY: the view outlives the call, and the outputs are the tables'.
        check(unsafe {
            sys::nn_predict_interval(self.as_ptr(), &x.raw, level, &lower.output(), &upper.output())
        })?;
        Ok(Interval { lower, upper })
    }

    /// A classifier's label for one row. Like the two methods below, it is the C call and a test
    /// of its status: no lock, no thread and, for dense layers of up to 1024 values, no heap.
    #[inline]
    pub fn predict_row<T: Real>(&self, row: &[T]) -> Result<i64> {
        let mut label = 0;
        self.compute_row(row, Some(&mut label), None)?;
        Ok(label)
    }

    /// Writes the "n_outputs" scores of one row. A regression's scores are its predictions.
    #[inline]
    pub fn predict_row_scores<T: Real>(&self, row: &[T], scores: &mut [T]) -> Result<()> {
        self.compute_row(row, None, Some(scores))
    }

    /// A classifier's label and scores for one row, in one pass.
    #[inline]
    pub fn predict_row_with_scores<T: Real>(&self, row: &[T], scores: &mut [T]) -> Result<i64> {
        let mut label = 0;
        self.compute_row(row, Some(&mut label), Some(scores))?;
        Ok(label)
    }

    #[inline]
    fn compute_row<T: Real>(
        &self,
        row: &[T],
        label: Option<&mut i64>,
        scores: Option<&mut [T]>,
    ) -> Result<()> {
        let label = label.map_or(ptr::null_mut(), ptr::from_mut);
        let (scores, room) = scores.map_or((ptr::null_mut(), 0), |s| (s.as_mut_ptr(), s.len()));
        // SAFETY: each pointer is NULL or goes with its own length.
        check(unsafe {
            T::PREDICT_ROW(
                self.as_ptr(),
                row.as_ptr(),
                row.len() as i64,
                label,
                scores,
                room as i64,
            )
        })
    }

    fn width(&self, quantity: Quantity) -> Result<usize> {
        let count = |key| self.get_int(key).map(|count| count as usize);
        match quantity {
            Quantity::Predictions | Quantity::Probabilities if count("n_classes")? == 0 => {
                count("n_outputs")
            }
            Quantity::Predictions => Ok(1),
            Quantity::Probabilities => count("n_classes"),
            Quantity::Scores => count("n_outputs"),
            // Not "n_hidden": that a perceptron lacks the key is not the error to report.
            Quantity::Hidden => Ok(self.layer_shape(count("n_layers")? - 1)?.0),
        }
    }

    fn compute<T: Element>(&self, quantity: Quantity, x: Matrix) -> Result<Table<T>> {
        let mut table = Table::zeros(x.rows(), self.width(quantity)?)?;
        // SAFETY: the output is the table's.
        check(unsafe { quantity.function()(self.as_ptr(), &x.raw, &table.output()) })?;
        Ok(table)
    }

    fn compute_into(&self, quantity: Quantity, x: Matrix, out: &mut [impl Element]) -> Result<()> {
        let out = output(out, self.width(quantity)?);
        // SAFETY: the output lies within the slice.
        check(unsafe { quantity.function()(self.as_ptr(), &x.raw, &out) })
    }
}

type Predictor = unsafe extern "C" fn(
    *const sys::nn_model,
    *const sys::nn_matrix,
    *const sys::nn_output,
) -> sys::nn_status;

impl Quantity {
    fn function(self) -> Predictor {
        match self {
            Self::Predictions => sys::nn_predict,
            Self::Scores => sys::nn_predict_scores,
            Self::Probabilities => sys::nn_predict_proba,
            Self::Hidden => sys::nn_transform,
        }
    }
}
