//! The C library's statuses and messages as one error type.

use crate::{sys, text};
use std::{fmt, io};

/// What every call that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, whose message names the key, row, column or sizes at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A malformed view, or sizes that do not agree.
    Argument,
    /// An unknown key, a bad value, or options that conflict.
    Option,
    /// Values that cannot be used, such as NaN or a single class.
    Data,
    /// This model cannot do that, or not yet.
    State,
    /// A size beyond the library's limits.
    Limit,
    /// An allocation failed.
    Memory,
    /// A solve did not converge, or overflowed.
    Numeric,
    /// Training blew up: lower the learning rate.
    Diverged,
    /// The progress closure returned [`Control::Cancel`](crate::Control::Cancel).
    Cancelled,
    /// A file could not be read or written, for this reason.
    Io(io::ErrorKind),
    /// Not a model file, or a damaged one.
    Format,
    /// A model file from a newer library.
    Version,
    /// A status of a C library that is newer than this crate.
    Other(i32),
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    pub(crate) fn argument(message: String) -> Self {
        Self::new(ErrorKind::Argument, message)
    }

    #[cold]
    fn last(status: sys::nn_status) -> Self {
        let kind = match status {
            sys::NN_ERROR_ARGUMENT => ErrorKind::Argument,
            sys::NN_ERROR_OPTION => ErrorKind::Option,
            sys::NN_ERROR_DATA => ErrorKind::Data,
            sys::NN_ERROR_STATE => ErrorKind::State,
            sys::NN_ERROR_LIMIT => ErrorKind::Limit,
            sys::NN_ERROR_MEMORY => ErrorKind::Memory,
            sys::NN_ERROR_NUMERIC => ErrorKind::Numeric,
            sys::NN_ERROR_DIVERGED => ErrorKind::Diverged,
            sys::NN_ERROR_CANCELLED => ErrorKind::Cancelled,
            sys::NN_ERROR_IO => ErrorKind::Io(io::Error::last_os_error().kind()),
            sys::NN_ERROR_FORMAT => ErrorKind::Format,
            sys::NN_ERROR_VERSION => ErrorKind::Version,
            other => ErrorKind::Other(other),
        };
        // SAFETY: the message is this thread's, and lasts until its next failure.
        Self::new(kind, unsafe { text::from_c(sys::nn_last_error()) })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Must follow the call at once, while the message and `errno` are still its own.
#[inline]
pub(crate) fn check(status: sys::nn_status) -> Result<()> {
    match status {
        sys::NN_OK => Ok(()),
        _ => Err(Error::last(status)),
    }
}
