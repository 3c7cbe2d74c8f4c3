use crate::{assert_fails, fitted};
use shallownn::{ErrorKind, Kind, Model, Result};

#[test]
fn options_read_back_as_they_were_set() -> Result<()> {
    let model = Model::new(Kind::Mlp)?
        .with("hidden", "8,4")?
        .with("seed", u64::MAX / 2)?
        .with("shuffle", false)?
        .with("momentum", 0.25)?;
    assert_eq!(model.get_text("hidden")?, "8,4");
    assert_eq!(model.get_text("epochs")?, "auto");
    assert_eq!(model.get_int("seed")?, i64::MAX);
    assert_eq!(model.get_int("shuffle")?, 0);
    assert_eq!(model.get_real("momentum")?, 0.25);
    Ok(())
}

#[test]
fn bad_keys_and_values_are_named() -> Result<()> {
    let mut model = Model::new(Kind::Elm)?;
    assert_fails(model.set("hiden", 3), ErrorKind::Option, "hiden");
    assert_fails(model.set("seed", u64::MAX), ErrorKind::Option, "seed");
    assert_fails(model.set("activation", "tanh\0"), ErrorKind::Argument, "NUL");
    assert_fails(model.get_int("n_features"), ErrorKind::State, "fit");
    Ok(())
}

#[test]
fn the_listed_options_are_those_that_can_be_set() -> Result<()> {
    for kind in [Kind::Perceptron, Kind::Mlp, Kind::Elm] {
        let mut model = Model::new(kind)?;
        assert!(kind.keys().any(|key| key.name == "labels" && !key.help.is_empty()));
        for key in kind.keys() {
            let value = model.get_text(&key.name).unwrap_or_default();
            assert_eq!(model.set(&key.name, value).is_ok(), key.is_option, "{key:?}");
        }
    }
    Ok(())
}

#[test]
fn arrays_have_their_own_lengths() -> Result<()> {
    let model = fitted(Kind::Mlp)?;
    assert_eq!(model.get_array::<u8>("labels")?, [3, 7]);
    assert_eq!(model.get_array::<f32>("loss_curve")?.len(), 5);
    assert!(model.get_array::<f64>("validation_curve")?.is_empty());
    assert!(format!("{model:?}").starts_with("Model { kind: mlp, fitted: 1, n_features: 2"));
    Ok(())
}

#[test]
fn names_are_stored_and_removed() -> Result<()> {
    let mut model = Model::new(Kind::Elm)?;
    model.set_names("features", &["größe", ""])?;
    assert_eq!(model.names("features")?, ["größe", ""]);
    model.set_names("features", &[""; 0])?;
    assert!(model.names("features")?.is_empty());
    Ok(())
}
