//! A closure as the C library's progress callback.

use crate::sys;
use std::any::Any;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};

/// How far a fit has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the planned work that is done.
    pub fraction: f64,
    /// Finished epochs. An ELM has none.
    pub epochs: u64,
    /// The last epoch's loss, if there is one.
    pub loss: Option<f64>,
}

/// What a progress closure tells the fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(i32)]
pub enum Control {
    /// Go on.
    Continue = sys::NN_CONTINUE,
    /// End now and keep what has been learnt: the fit returns `Ok`.
    Stop = sys::NN_STOP,
    /// End now and keep nothing: the fit fails with [`Cancelled`](crate::ErrorKind::Cancelled).
    Cancel = sys::NN_CANCEL,
}

/// The closure, and its panic, which waits here while the C library cancels the fit.
pub(crate) struct Observer<'a> {
    closure: Box<dyn FnMut(Progress) -> Control + 'a>,
    panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Observer<'a> {
    pub fn new(closure: impl FnMut(Progress) -> Control + 'a) -> Self {
        Self { closure: Box::new(closure), panic: None }
    }

    /// # Safety
    /// `user` points to an observer that nothing else is using.
    pub unsafe extern "C" fn call(user: *mut c_void, fraction: f64, epochs: i64, loss: f64) -> i32 {
        // SAFETY: by the caller's promise.
        let observer = unsafe { &mut *user.cast::<Self>() };
        if observer.panic.is_none() {
            let loss = (!loss.is_nan()).then_some(loss);
            let progress = Progress { fraction, epochs: epochs as u64, loss };
            match panic::catch_unwind(AssertUnwindSafe(|| (observer.closure)(progress))) {
                Ok(control) => return control as i32,
                Err(panic) => observer.panic = Some(panic),
            }
        }
        Control::Cancel as i32
    }

    pub fn resume_panic(self) {
        if let Some(panic) = self.panic {
            panic::resume_unwind(panic);
        }
    }
}
