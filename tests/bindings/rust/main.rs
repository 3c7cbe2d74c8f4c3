//! Tests of the Rust crate, as one program so that the C library is linked once.

mod categories;
mod files;
mod header;
mod keys;
mod predict;
mod train;
mod views;

use shallownn::{ErrorKind, Kind, Model, Result};
use std::fmt::Debug;

/// Points that fill the square from -1 to 1 evenly, by the R2 sequence.
fn square(count: usize) -> Vec<[f64; 2]> {
    let steps = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    (1..=count).map(|i| steps.map(|step: f64| 2.0 * (i as f64 * step).fract() - 1.0)).collect()
}

/// The label 7 where the two coordinates have the same sign, and otherwise 3.
fn quadrants(x: &[[f64; 2]]) -> Vec<i32> {
    x.iter().map(|[a, b]| if a * b > 0.0 { 7 } else { 3 }).collect()
}

/// A regression model that computes `(a + 10 b + 100, 2 a + 20 b + 200)`.
fn linear() -> Result<Model> {
    let mut model =
        Model::new(Kind::Mlp)?.with("task", "regress")?.with("activation", "identity")?;
    model.set_layer(0, &[[1, 0], [0, 1]], &[0, 0])?;
    model.set_layer(1, &[[1, 2], [10, 20]], &[100, 200])?;
    Ok(model)
}

fn fitted(kind: Kind) -> Result<Model> {
    let x = square(300);
    let mut model = Model::new(kind)?;
    if kind != Kind::Elm {
        model.set("epochs", 5)?;
    }
    model.fit(&x, &quadrants(&x))?;
    Ok(model)
}

#[track_caller]
fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}
