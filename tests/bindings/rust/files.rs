use crate::{assert_fails, fitted, square};
use shallownn::{ErrorKind, Kind, Model, Parts, Result};
use std::path::{Path, PathBuf};
use std::{fs, io};

fn scratch(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::remove_file(&path).ok();
    path
}

#[test]
fn copies_outlive_the_model_and_score_as_it_did() -> Result<()> {
    for kind in [Kind::Perceptron, Kind::Mlp, Kind::Elm] {
        let (model, x, path) = (fitted(kind)?, square(20), scratch("model.snn"));
        let (scores, bytes) = (model.predict_scores::<f64>(&x)?, model.to_bytes()?);
        model.save(&path)?;
        assert_eq!(fs::read(&path).unwrap(), bytes);

        let copies = [
            model.clone(),
            model.try_clone(Parts::Serving)?,
            Model::load(&path)?,
            Model::from_bytes(&bytes)?,
        ];
        drop(model);
        for copy in copies {
            assert_eq!(copy.predict_scores::<f64>(&x)?, scores);
        }
    }
    Ok(())
}

#[test]
fn missing_and_damaged_files_are_told_apart() -> Result<()> {
    let not_found = ErrorKind::Io(io::ErrorKind::NotFound);
    let model = fitted(Kind::Perceptron)?;
    assert_fails(Model::load(scratch("absent.snn")), not_found, "absent.snn");
    assert_fails(model.save(scratch("absent/model.snn")), not_found, "model.snn");
    let bytes = model.to_bytes()?;
    for length in [0, bytes.len() - 1] {
        assert_eq!(Model::from_bytes(&bytes[..length]).unwrap_err().kind(), ErrorKind::Format);
    }
    Ok(())
}

#[test]
fn the_export_takes_its_prefix() -> Result<()> {
    let (model, path) = (fitted(Kind::Perceptron)?, scratch("exported.c"));
    assert_fails(model.export_c("2fast", &path), ErrorKind::Argument, "2fast");
    model.export_c("quadrant", &path)?;
    assert!(fs::read_to_string(path).unwrap().contains("quadrant_predict"));
    Ok(())
}
