//! Strings, to and from C.

use crate::element::size;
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

/// Lends `call` the texts as an array of C strings, and their count.
pub fn with_c_list<T>(
    texts: &[impl AsRef<str>],
    call: impl FnOnce(*const *const c_char, i64) -> Result<T>,
) -> Result<T> {
    let texts: Vec<_> = texts.iter().map(|text| to_c(text.as_ref())).collect::<Result<_>>()?;
    let pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
    call(pointers.as_ptr(), size(pointers.len()))
}

/// # Safety
/// `texts` points to `count` strings that end in NUL.
pub unsafe fn from_c_list(texts: *const *const c_char, count: i64) -> Vec<String> {
    // SAFETY: by the caller's promise.
    (0..count as usize).map(|i| unsafe { from_c(*texts.add(i)) }).collect()
}

/// # Safety
/// `text` points to a string that ends in NUL.
pub unsafe fn from_c(text: *const c_char) -> String {
    // SAFETY: by the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
