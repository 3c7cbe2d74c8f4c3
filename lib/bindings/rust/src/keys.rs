//! Options, results and names, by key.

use crate::element::size;
use crate::error::check;
use crate::text::{from_c, from_c_list, to_c, with_c_list};
use crate::{sys, Element, Kind, Model, Result, Table};
use std::ptr;

/// The value of an option. Integers, `bool`, `f64` and strings convert to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A count, a seed, or 0 and 1 for a switch.
    Int(i64),
    /// A real number.
    Real(f64),
    /// Text, which sets any option: "0.5", "128,64", "tanh", "auto".
    Text(String),
}

macro_rules! integers {
    ($($name:ty),*) => {$(
        impl From<$name> for Value {
            fn from(value: $name) -> Self {
                // What does not fit goes as text, to be refused with the option's range.
                i64::try_from(value).map_or_else(|_| Self::Text(value.to_string()), Self::Int)
            }
        }
    )*};
}
integers!(bool, i32, i64, u32, u64, usize);

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Real(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl From<String> for Value {
    fn from(value: String) -> Self {
        Self::Text(value)
    }
}

/// An option or a result, as [`Kind::keys`] lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// What the setter and the getters take.
    pub name: String,
    /// Its meaning, in one line.
    pub help: String,
    /// False for a result, which is read-only.
    pub is_option: bool,
}

impl Kind {
    /// The options and the results of this kind of model.
    pub fn keys(self) -> impl Iterator<Item = Key> {
        (0..).map_while(move |index| {
            let (mut name, mut help, mut is_option) = (ptr::null(), ptr::null(), 0);
            // SAFETY: both strings are static, or NULL after the last key.
            unsafe {
                sys::nn_describe_key(self as i32, index, &mut name, &mut help, &mut is_option);
                (!name.is_null()).then(|| Key {
                    name: from_c(name),
                    help: from_c(help),
                    is_option: is_option != 0,
                })
            }
        })
    }
}

/// # Options, results and names
impl Model {
    /// Sets an option for later training. An unknown key and a value out of range both fail.
    ///
    /// ```
    /// use shallownn::{ErrorKind, Kind, Model};
    ///
    /// let mut model = Model::new(Kind::Mlp)?;
    /// model.set("hidden", "128,64")?;
    /// model.set("learning_rate", 0.01)?;
    /// assert_eq!(model.set("epochs", -1).unwrap_err().kind(), ErrorKind::Option);
    /// # Ok::<(), shallownn::Error>(())
    /// ```
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let (model, key) = (self.as_mut_ptr(), to_c(key)?);
        // SAFETY: the strings outlive the call.
        check(unsafe {
            match value.into() {
                Value::Int(value) => sys::nn_set_int(model, key.as_ptr(), value),
                Value::Real(value) => sys::nn_set_real(model, key.as_ptr(), value),
                Value::Text(value) => sys::nn_set_text(model, key.as_ptr(), to_c(value)?.as_ptr()),
            }
        })
    }

    /// [`set`](Self::set), for chaining.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Result<Self> {
        self.set(key, value)?;
        Ok(self)
    }

    /// Reads a whole number, such as "n_features".
    pub fn get_int(&self, key: &str) -> Result<i64> {
        let (key, mut value) = (to_c(key)?, 0);
        // SAFETY: the key outlives the call.
        check(unsafe { sys::nn_get_int(self.as_ptr(), key.as_ptr(), &mut value) })?;
        Ok(value)
    }

    /// Reads any number, such as "fitted_ridge".
    pub fn get_real(&self, key: &str) -> Result<f64> {
        let (key, mut value) = (to_c(key)?, 0.0);
        // SAFETY: the key outlives the call.
        check(unsafe { sys::nn_get_real(self.as_ptr(), key.as_ptr(), &mut value) })?;
        Ok(value)
    }

    /// Reads anything but an array. An option that was left at "auto" reads only as text.
    pub fn get_text(&self, key: &str) -> Result<String> {
        let (key, mut text) = (to_c(key)?, [0; 1024]);
        let capacity = size(text.len());
        // SAFETY: the call stays within the capacity, and ends the text with NUL.
        unsafe {
            check(sys::nn_get_text(self.as_ptr(), key.as_ptr(), text.as_mut_ptr(), capacity))?;
            Ok(from_c(text.as_ptr()))
        }
    }

    /// Reads a result that is a vector, such as "labels" or "loss_curve".
    pub fn get_array<T: Element>(&self, key: &str) -> Result<Vec<T>> {
        let (key, mut length) = (to_c(key)?, 0);
        // SAFETY: with no output, only the length is written.
        check(unsafe { sys::nn_get_array(self.as_ptr(), key.as_ptr(), ptr::null(), &mut length) })?;
        let mut array = Table::zeros(length as usize, 1)?;
        // SAFETY: the output is the table's.
        check(unsafe {
            sys::nn_get_array(self.as_ptr(), key.as_ptr(), &array.output(), &mut length)
        })?;
        Ok(array.into_values())
    }

    /// Stores a list of strings that outlives fits and travels in files; an empty one removes it.
    /// In "features", string j names column j. In "labels", string k names the label k.
    pub fn set_names(&mut self, list: &str, names: &[impl AsRef<str>]) -> Result<()> {
        let list = to_c(list)?;
        with_c_list(names, |names, count| {
            // SAFETY: the strings outlive the call, which copies them.
            check(unsafe { sys::nn_set_names(self.as_mut_ptr(), list.as_ptr(), names, count) })
        })
    }

    /// A list of strings, which is empty if it was never set.
    pub fn names(&self, list: &str) -> Result<Vec<String>> {
        let (list, mut names, mut count) = (to_c(list)?, ptr::null(), 0);
        // SAFETY: the model's `count` strings cannot change while it is borrowed.
        unsafe {
            check(sys::nn_get_names(self.as_ptr(), list.as_ptr(), &mut names, &mut count))?;
            Ok(from_c_list(names, count))
        }
    }
}
