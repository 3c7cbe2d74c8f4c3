use crate::{assert_close, assert_fails, fitted, linear, square};
use shallownn::{metrics, ErrorKind, Kind, Model, Result};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::thread;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: by the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: by the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn xor() -> Result<Model> {
    let mut model = Model::new(Kind::Mlp)?.with("activation", "tanh")?;
    model.set_layer(0, &[[-1, 1], [1, -1]], &[0.5, 0.5])?;
    model.set_layer(1, &[-0.9, -0.9], &[0.75])?;
    model.set_labels(&[10, 1000])?;
    Ok(model)
}

#[test]
fn each_output_follows_its_formula() -> Result<()> {
    let (model, x) = (xor()?, [[0.9, 0.1]]);
    let hidden = [f64::tanh(-0.3), f64::tanh(1.3)];
    let score = 0.75 - 0.9 * (hidden[0] + hidden[1]);
    let odds = f64::exp(score);
    let probabilities = [1.0 / (1.0 + odds), odds / (1.0 + odds)];
    assert_close(model.transform(&x)?.values(), &hidden, 1e-12);
    assert_close(model.predict_scores(&x)?.values(), &[score], 1e-12);
    assert_close(&model.predict_proba(&x)?[0], &probabilities, 1e-12);
    assert_eq!(model.predict::<i32>(&x)?.values(), [1000]);

    let mut out = [-1.0; 3];
    model.transform_into(&x, &mut out)?;
    assert_close(&out, &[hidden[0], hidden[1], -1.0], 1e-12);
    model.predict_proba_into(&x, &mut out)?;
    assert_close(&out[..2], &probabilities, 1e-12);
    model.predict_scores_into(&x, &mut out)?;
    assert_close(&out[..1], &[score], 1e-12);
    model.predict_into(&x, &mut out)?;
    assert_eq!(out[0], 1000.0);
    assert_eq!(model.predict_row_with_scores(&x[0], &mut out)?, 1000);
    assert_close(&out[..1], &[score], 1e-12);
    Ok(())
}

#[test]
fn one_row_allocates_nothing() -> Result<()> {
    let (classifier, regression, mut scores) = (xor()?, linear()?, [0.0f32; 2]);
    let before = ALLOCATIONS.get();
    assert!(before > 0);
    assert_eq!(classifier.predict_row(&[1.0f32, 1.0])?, 10);
    assert_eq!(classifier.predict_row(&[0.0f64, 1.0])?, 1000);
    regression.predict_row_scores(&[1.0, 2.0], &mut scores)?;
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(scores, [121.0, 242.0]);
    Ok(())
}

#[test]
fn wrong_sizes_types_and_values_are_errors() -> Result<()> {
    let (model, argument, x) = (linear()?, ErrorKind::Argument, [[1.0, 2.0]; 2]);
    assert_fails(model.predict_row_scores(&[1.0], &mut [0.0; 2]), argument, "1 columns");
    assert_fails(model.predict_row_scores(&x[0], &mut [0.0]), argument, "2 outputs");
    assert_fails(model.predict_row(&x[0]), argument, "no label");
    assert_fails(model.predict_into(&x, &mut [0.0; 3]), argument, "needs 2 x 2");
    assert_fails(xor()?.predict::<u8>(&x), argument, "1000");
    assert_fails(model.predict::<f64>(&[[0.0, f64::NAN]]), ErrorKind::Data, "column 1");
    assert_fails(Model::new(Kind::Elm)?.predict::<i32>(&x), ErrorKind::State, "fit");
    assert_fails(fitted(Kind::Perceptron)?.transform::<f64>(&x), ErrorKind::State, "no hidden");
    Ok(())
}

#[test]
fn threads_share_a_model() -> Result<()> {
    let (model, x) = (fitted(Kind::Elm)?, square(400));
    let labels = model.predict::<i64>(&x)?;
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for (row, label) in x.iter().zip(labels.values()) {
                    assert_eq!(model.predict_row(row), Ok(*label));
                }
            });
        }
    });
    Ok(())
}

#[test]
fn layers_read_back_as_they_were_set() -> Result<()> {
    let layer = linear()?.layer::<f32>(1)?;
    assert!(layer.weights.iter().eq([[1.0, 2.0], [10.0, 20.0]]));
    assert_eq!(layer.biases, [100.0, 200.0]);
    assert_eq!(xor()?.layer_shape(1)?, (2, 1));
    assert_fails(xor()?.layer::<f64>(2), ErrorKind::Argument, "no layer 2");
    Ok(())
}

#[test]
fn regression_metrics_follow_their_formulas() -> Result<()> {
    let (truth, predicted) = ([0, 0, 4, 4], [0.0, 0.0, 4.0, 5.0]);
    assert_eq!(metrics::rmse(&truth, &predicted)?, 0.5);
    assert_eq!(metrics::r2(&truth, &predicted)?, 1.0 - 1.0 / 16.0);
    Ok(())
}
