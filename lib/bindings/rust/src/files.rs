//! Saving, loading and exporting.

use crate::element::size;
use crate::error::check;
use crate::text::{path_to_c, to_c};
use crate::{sys, Model, Result, Table};
use std::path::Path;
use std::ptr;

/// # Files
impl Model {
    /// Replaces the file atomically. To leave out the training state, save a copy made with
    /// [`Parts::Serving`](crate::Parts::Serving).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path_to_c(path)?;
        // SAFETY: the path outlives the call.
        check(unsafe { sys::nn_model_save(self.as_ptr(), path.as_ptr()) })
    }

    /// Reads a model that was saved from Rust, C or Python.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path_to_c(path)?;
        // SAFETY: the path outlives the call, which makes a handle.
        unsafe { Self::adopt(|model| sys::nn_model_load(path.as_ptr(), model)) }
    }

    /// The bytes that [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut length = 0;
        // SAFETY: with no buffer, only the length is written.
        check(unsafe {
            sys::nn_model_save_memory(self.as_ptr(), ptr::null_mut(), 0, &mut length)
        })?;
        let mut bytes = Table::<u8>::zeros(length as usize, 1)?;
        let out = bytes.output();
        // SAFETY: the buffer has `out.rows` bytes.
        check(unsafe {
            sys::nn_model_save_memory(self.as_ptr(), out.values, out.rows, &mut length)
        })?;
        Ok(bytes.into_values())
    }

    /// Reads the contents of a model file, such as those from `include_bytes!`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (start, length) = (bytes.as_ptr().cast(), size(bytes.len()));
        // SAFETY: the call reads the slice, and makes a handle.
        unsafe { Self::adopt(|model| sys::nn_model_load_memory(start, length, model)) }
    }

    /// Writes the model as one C99 file that needs no heap and only `<math.h>`. Its symbols start
    /// with `prefix`, which must be a C identifier.
    pub fn export_c(&self, prefix: &str, path: impl AsRef<Path>) -> Result<()> {
        let (prefix, path) = (to_c(prefix)?, path_to_c(path)?);
        // SAFETY: the strings outlive the call.
        check(unsafe { sys::nn_export_c(self.as_ptr(), prefix.as_ptr(), path.as_ptr()) })
    }
}
