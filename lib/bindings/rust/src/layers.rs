//! Weights and labels, in and out.

use crate::element::size;
use crate::error::check;
use crate::{sys, Matrix, Model, Real, Result, Table};

/// A layer in the caller's units. It computes `x * weights + biases`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer<T> {
    /// A row for each input, and a column for each unit.
    pub weights: Table<T>,
    /// One for each unit.
    pub biases: Vec<T>,
}

/// # Weights
///
/// Layer 0 reads the features, and layer "n_layers" - 1 gives the scores. These calls refuse a
/// model that is more than such a chain, and name the option that gives a plain one.
impl Model {
    /// The numbers of a layer's inputs and of its units.
    pub fn layer_shape(&self, index: usize) -> Result<(usize, usize)> {
        let (mut inputs, mut units) = (0, 0);
        // SAFETY: the call writes only the two numbers.
        check(unsafe {
            sys::nn_get_layer_shape(self.as_ptr(), size(index), &mut inputs, &mut units)
        })?;
        Ok((inputs as usize, units as usize))
    }

    /// A copy of a layer.
    pub fn layer<T: Real>(&self, index: usize) -> Result<Layer<T>> {
        let (inputs, units) = self.layer_shape(index)?;
        let (mut weights, mut biases) = (Table::zeros(inputs, units)?, Table::zeros(units, 1)?);
        // SAFETY: the outputs are the tables'.
        check(unsafe {
            sys::nn_get_layer(self.as_ptr(), size(index), &weights.output(), &biases.output())
        })?;
        Ok(Layer { weights, biases: biases.into_values() })
    }

    /// Set "task" and "activation" first, then the layers in order from 0. Once the output layer
    /// is there, the model predicts with no training. A later fit keeps an ELM's layer 0, and
    /// starts an MLP or a perceptron from the layers given. A fitted model loses its training
    /// state.
    ///
    /// ```
    /// use shallownn::{Kind, Model};
    ///
    /// let mut xor = Model::new(Kind::Mlp)?.with("activation", "sign")?;
    /// xor.set_layer(0, &[[-1, 1], [1, -1]], &[0.5, 0.5])?;
    /// xor.set_layer(1, &[[-1], [-1]], &[0.5])?;
    /// assert_eq!(xor.predict::<i32>(&[[0, 1], [1, 1]])?.values(), [1, -1]);
    /// # Ok::<(), shallownn::Error>(())
    /// ```
    pub fn set_layer<'a>(
        &mut self,
        index: usize,
        weights: impl Into<Matrix<'a>>,
        biases: impl Into<Matrix<'a>>,
    ) -> Result<()> {
        let (weights, biases) = (weights.into(), biases.into());
        // SAFETY: the views outlive the call.
        check(unsafe {
            sys::nn_set_layer(self.as_mut_ptr(), size(index), &weights.raw, &biases.raw)
        })
    }

    /// Replaces a classifier's labels by as many others, in increasing order. A network of given
    /// layers starts with -1 and +1 for one output, and with 0, 1, 2... for three or more.
    pub fn set_labels<'a>(&mut self, labels: impl Into<Matrix<'a>>) -> Result<()> {
        // SAFETY: the view outlives the call.
        check(unsafe { sys::nn_set_labels(self.as_mut_ptr(), &labels.into().raw) })
    }
}
