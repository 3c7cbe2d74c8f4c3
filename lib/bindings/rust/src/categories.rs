//! Columns whose cells are levels.

use crate::element::size;
use crate::error::check;
use crate::text::{from_c_list, to_c, with_c_list};
use crate::{sys, Model, Result};
use std::ptr;

/// The code of any level that a model has not seen. It predicts like a rare level.
pub const UNSEEN: i32 = sys::NN_UNSEEN;

/// # Categories
///
/// A cell of a category column holds a level's code, which is its place among the levels. NaN is a
/// missing level.
impl Model {
    /// Makes a column a category of these different levels. On a fitted model only more levels may
    /// be added, after those that a category has.
    pub fn set_categories(&mut self, column: usize, levels: &[impl AsRef<str>]) -> Result<()> {
        with_c_list(levels, |levels, count| {
            // SAFETY: the strings outlive the call, which copies them.
            check(unsafe { sys::nn_set_categories(self.as_mut_ptr(), size(column), levels, count) })
        })
    }

    /// Makes a column of a model that is not yet fitted one of numbers again.
    pub fn clear_categories(&mut self, column: usize) -> Result<()> {
        // SAFETY: the levels may be NULL.
        check(unsafe { sys::nn_set_categories(self.as_mut_ptr(), size(column), ptr::null(), 0) })
    }

    /// A column's levels in the order of their codes, or `None` for a column of numbers.
    pub fn categories(&self, column: usize) -> Result<Option<Vec<String>>> {
        let (mut levels, mut count) = (ptr::null(), 0);
        // SAFETY: the model's `count` strings cannot change while it is borrowed.
        unsafe {
            check(sys::nn_get_categories(self.as_ptr(), size(column), &mut levels, &mut count))?;
            Ok((!levels.is_null()).then(|| from_c_list(levels, count)))
        }
    }

    /// The code of a level, or `None` if the column has no such level: its cell then takes
    /// [`UNSEEN`]. It fails for a column of numbers.
    pub fn category_code(&self, column: usize, level: &str) -> Result<Option<i32>> {
        let (level, mut code) = (to_c(level)?, 0);
        // SAFETY: the level outlives the call.
        check(unsafe {
            sys::nn_category_code(self.as_ptr(), size(column), level.as_ptr(), &mut code)
        })?;
        Ok(Some(code as i32).filter(|&code| code != UNSEEN))
    }
}
