//! Strings, to and from C.

use crate::{Error, Result};
use std::ffi::{c_char, CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub fn to_c(text: impl AsRef<[u8]>) -> Result<CString> {
    let bytes = text.as_ref();
    CString::new(bytes).map_err(|_| {
        Error::argument(format!("{:?} holds a NUL byte", String::from_utf8_lossy(bytes)))
    })
}

pub fn path_to_c(path: impl AsRef<Path>) -> Result<CString> {
    to_c(path.as_ref().as_os_str().as_bytes())
}

/// # Safety
/// `text` points to a string that ends in NUL.
pub unsafe fn from_c(text: *const c_char) -> String {
    // SAFETY: by the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
