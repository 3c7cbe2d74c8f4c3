//! The handle: making, copying and freeing it.

use crate::error::check;
use crate::{sys, Result};
use std::fmt;
use std::ptr;

/// The kinds of [`Model`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Kind {
    /// A linear classifier.
    Perceptron = sys::NN_PERCEPTRON,
    /// Hidden layers that are trained by back-propagation.
    Mlp = sys::NN_MLP,
    /// A drawn hidden layer, and output weights by least squares.
    Elm = sys::NN_ELM,
}

/// What [`Model::try_clone`] copies beside the options and the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum Parts {
    /// Everything: the copy goes on training as the original would.
    All = sys::NN_CLONE_ALL,
    /// What prediction needs: no training state and none of the rows.
    Serving = sys::NN_CLONE_SERVING,
    /// A fitted ELM's scaler, hidden layer and ridge, and no rows: a start for [`Model::merge`].
    Empty = sys::NN_CLONE_EMPTY,
}

/// A network with its options and its encoder. Any number of threads may predict with one at once.
pub struct Model {
    raw: *mut sys::nn_model,
}

// SAFETY: a model owns all its memory, and is tied to no thread.
unsafe impl Send for Model {}
// SAFETY: threads may share a `const nn_model *`, which is all that `&self` gives.
unsafe impl Sync for Model {}

impl Model {
    /// A model with default options, not yet fitted.
    pub fn new(kind: Kind) -> Result<Self> {
        // SAFETY: the call makes a handle.
        unsafe { Self::adopt(|model| sys::nn_model_create(kind as i32, model)) }
    }

    /// An independent copy of the chosen parts.
    pub fn try_clone(&self, parts: Parts) -> Result<Self> {
        // SAFETY: the call makes a handle.
        unsafe { Self::adopt(|copy| sys::nn_model_clone(self.as_ptr(), parts as i32, copy)) }
    }

    /// # Safety
    /// If `make` succeeds, it has stored a handle that nothing else owns.
    pub(crate) unsafe fn adopt(
        make: impl FnOnce(&mut *mut sys::nn_model) -> sys::nn_status,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        check(make(&mut raw))?;
        Ok(Self { raw })
    }

    #[inline]
    pub(crate) fn as_ptr(&self) -> *const sys::nn_model {
        self.raw
    }

    pub(crate) fn as_mut_ptr(&mut self) -> *mut sys::nn_model {
        self.raw
    }
}

impl Clone for Model {
    /// Panics if memory runs out, where [`Model::try_clone`] returns an error.
    fn clone(&self) -> Self {
        self.try_clone(Parts::All).expect("cannot clone the model")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and this is its last use.
        unsafe { sys::nn_model_destroy(self.raw) }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Model");
        for key in ["kind", "fitted", "n_features", "n_hidden", "n_outputs"] {
            if let Ok(value) = self.get_text(key) {
                fields.field(key, &format_args!("{value}"));
            }
        }
        fields.finish_non_exhaustive()
    }
}
