//! Training, and what it borrows.

use crate::error::check;
use crate::progress::Observer;
use crate::{sys, Control, Matrix, Model, Progress, Result};
use std::{fmt, ptr};

/// What a fit may borrow beside its rows: weights, groups, a validation set and a progress closure.
///
/// ```
/// use shallownn::{Control, FitContext, Kind, Model};
///
/// let context = FitContext::new()
///     .weights(&[1.0, 1.0, 5.0])
///     .progress(|now| if now.epochs < 3 { Control::Continue } else { Control::Stop });
///
/// let mut model = Model::new(Kind::Mlp)?.with("epochs", 100)?;
/// model.fit_with(&[0.0, 1.0, 2.0], &[0, 0, 1], context)?;
/// assert_eq!(model.get_int("epochs_run")?, 3);
/// # Ok::<(), shallownn::Error>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct FitContext<'a> {
    weights: Option<Matrix<'a>>,
    class_weights: Option<(Matrix<'a>, Matrix<'a>)>,
    groups: Option<Matrix<'a>>,
    validation: Option<(Matrix<'a>, Matrix<'a>)>,
    observer: Option<Observer<'a>>,
}

impl<'a> FitContext<'a> {
    /// A context that adds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// A weight of at least 0 for each row. A row of weight 2 counts as two rows.
    pub fn weights(mut self, weights: impl Into<Matrix<'a>>) -> Self {
        self.weights = Some(weights.into());
        self
    }

    /// Multiplies the weight of each row of `labels[k]` by `weights[k]`.
    pub fn class_weights(
        mut self,
        labels: impl Into<Matrix<'a>>,
        weights: impl Into<Matrix<'a>>,
    ) -> Self {
        self.class_weights = Some((labels.into(), weights.into()));
        self
    }

    /// A whole number for each row. Rows with the same one are held out together when a fit
    /// validates itself: the visits of one patient, say.
    pub fn groups(mut self, groups: impl Into<Matrix<'a>>) -> Self {
        self.groups = Some(groups.into());
        self
    }

    /// Rows on which [`Model::fit_with`] stops an MLP early and picks its best weights.
    pub fn validation(mut self, x: impl Into<Matrix<'a>>, y: impl Into<Matrix<'a>>) -> Self {
        self.validation = Some((x.into(), y.into()));
        self
    }

    /// Called on the fitting thread after each epoch, and at intervals within long passes. If it
    /// panics, the fit is cancelled, and the panic goes on once the C library has returned.
    pub fn progress(mut self, closure: impl FnMut(Progress) -> Control + 'a) -> Self {
        self.observer = Some(Observer::new(closure));
        self
    }

    fn run(mut self, train: Trainer, model: &mut Model, x: Matrix, y: Matrix) -> Result<()> {
        let mut context = Handle(ptr::null_mut());
        // SAFETY: the views and the observer stay in place until the fit has returned, and only
        // this thread calls the observer.
        let result = unsafe {
            check(sys::nn_fit_context_create(&mut context.0))?;
            if let Some(weights) = self.weights {
                check(sys::nn_fit_context_set_weights(context.0, &weights.raw))?;
            }
            if let Some((labels, weights)) = self.class_weights {
                check(sys::nn_fit_context_set_class_weights(context.0, &labels.raw, &weights.raw))?;
            }
            if let Some(groups) = self.groups {
                check(sys::nn_fit_context_set_groups(context.0, &groups.raw))?;
            }
            if let Some((x, y)) = self.validation {
                check(sys::nn_fit_context_set_validation(context.0, &x.raw, &y.raw))?;
            }
            if let Some(observer) = &mut self.observer {
                let user = ptr::from_mut(observer).cast();
                check(sys::nn_fit_context_set_progress(context.0, Some(Observer::call), user))?;
            }
            check(train(model.as_mut_ptr(), &x.raw, &y.raw, context.0))
        };
        if let Some(observer) = self.observer {
            observer.resume_panic();
        }
        result
    }
}

impl fmt::Debug for FitContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FitContext").finish_non_exhaustive()
    }
}

type Trainer = unsafe extern "C" fn(
    *mut sys::nn_model,
    *const sys::nn_matrix,
    *const sys::nn_matrix,
    *const sys::nn_fit_context,
) -> sys::nn_status;

struct Handle(*mut sys::nn_fit_context);

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is ours or NULL, and this is its last use.
        unsafe { sys::nn_fit_context_destroy(self.0) }
    }
}

/// # Training
impl Model {
    /// Trains afresh, but for layers set by [`set_layer`](Self::set_layer). By the option "task",
    /// `y` is one column of labels, a column for each target, or a column of 0 and 1 for each
    /// label.
    pub fn fit<'a>(&mut self, x: impl Into<Matrix<'a>>, y: impl Into<Matrix<'a>>) -> Result<()> {
        // SAFETY: the views outlive the call.
        check(unsafe { sys::nn_fit(self.as_mut_ptr(), &x.into().raw, &y.into().raw, ptr::null()) })
    }

    /// [`fit`](Self::fit) with weights, groups, a validation set or a progress closure.
    pub fn fit_with<'a>(
        &mut self,
        x: impl Into<Matrix<'a>>,
        y: impl Into<Matrix<'a>>,
        context: FitContext,
    ) -> Result<()> {
        context.run(sys::nn_fit, self, x.into(), y.into())
    }

    /// Learns from more rows, in one pass, after a fit or from nothing. Any number of rows will
    /// do, and new labels may appear at any time.
    pub fn partial_fit<'a>(
        &mut self,
        x: impl Into<Matrix<'a>>,
        y: impl Into<Matrix<'a>>,
    ) -> Result<()> {
        let (x, y) = (x.into(), y.into());
        // SAFETY: the views outlive the call.
        check(unsafe { sys::nn_partial_fit(self.as_mut_ptr(), &x.raw, &y.raw, ptr::null()) })
    }

    /// [`partial_fit`](Self::partial_fit) with weights or a progress closure.
    pub fn partial_fit_with<'a>(
        &mut self,
        x: impl Into<Matrix<'a>>,
        y: impl Into<Matrix<'a>>,
        context: FitContext,
    ) -> Result<()> {
        context.run(sys::nn_partial_fit, self, x.into(), y.into())
    }

    /// Adds the rows that another ELM has learnt. The two must share a scaler, a hidden layer and
    /// a ridge, as copies of one model made with [`Parts::Empty`](crate::Parts::Empty) do.
    pub fn merge(&mut self, other: &Model) -> Result<()> {
        // SAFETY: the borrows make these two different live models.
        check(unsafe { sys::nn_merge(self.as_mut_ptr(), other.as_ptr()) })
    }

    /// Does the solve that the option "defer_solve" has put off, if one is due.
    pub fn solve(&mut self) -> Result<()> {
        // SAFETY: the model is ours alone.
        check(unsafe { sys::nn_solve(self.as_mut_ptr()) })
    }
}
