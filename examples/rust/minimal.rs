//! Learns which points lie in a circle, saves the model, and predicts with the saved copy.
//!
//! In `lib/bindings/rust`: `cargo run --example minimal`

use shallownn::{metrics, Kind, Model};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let steps = || (-20..=20).map(|i| i as f32 / 10.0);
    let x: Vec<[f32; 2]> = steps().flat_map(|a| steps().map(move |b| [a, b])).collect();
    let y: Vec<i32> = x.iter().map(|[a, b]| (a * a + b * b < 2.0).into()).collect();

    let mut model = Model::new(Kind::Elm)?.with("hidden", 128)?;
    model.fit(&x, &y)?;
    let accuracy = metrics::accuracy(&y, &model.predict::<i32>(&x)?)?;
    println!("training accuracy {accuracy:.3}");

    let path = std::env::temp_dir().join(format!("circle-{}.snn", std::process::id()));
    model.save(&path)?;
    let loaded = Model::load(&path)?;
    std::fs::remove_file(path)?;

    assert_eq!(loaded.predict_row(&[0.25, -0.55])?, 1);
    assert_eq!(loaded.predict_row(&[1.55, 1.25])?, 0);
    Ok(())
}
