use crate::{assert_close, assert_fails};
use shallownn::{ErrorKind, Kind, Model, Result, UNSEEN};

const COLOURS: [&str; 3] = ["red", "grün", ""];

/// The target is 5, 1 or 9 by the colour, in which no line through the codes would find it.
fn colours() -> Result<Model> {
    let x: Vec<_> = (0..90).map(|i| i % 3).collect();
    let y: Vec<_> = x.iter().map(|&code| [5, 1, 9][code as usize]).collect();
    let mut model =
        Model::new(Kind::Elm)?.with("task", "regress")?.with("activation", "identity")?;
    model.set_categories(0, &COLOURS)?;
    model.fit(&x, &y)?;
    Ok(model)
}

#[test]
fn a_saved_model_predicts_from_the_codes_of_texts() -> Result<()> {
    let model = Model::from_bytes(&colours()?.to_bytes()?)?;
    assert_eq!(model.categories(0)?.unwrap(), COLOURS);
    let codes = ["", "red", "grün"].map(|level| model.category_code(0, level).unwrap().unwrap());
    assert_close(model.predict(&codes)?.values(), &[9.0, 5.0, 1.0], 0.1);

    assert_eq!(model.category_code(0, "Red")?, None);
    assert!((1.0..9.0).contains(&model.predict::<f64>(&[UNSEEN])?[0][0]));
    Ok(())
}

#[test]
fn a_fitted_model_only_gains_levels() -> Result<()> {
    let mut model = colours()?;
    assert_fails(model.set_categories(0, &["blue"]), ErrorKind::State, "gain levels");
    assert_fails(model.clear_categories(0), ErrorKind::State, "gain levels");
    model.set_categories(0, &["red", "grün", "", "blue"])?;
    assert_eq!(model.category_code(0, "blue")?, Some(3));
    Ok(())
}

#[test]
fn a_category_of_no_levels_is_not_a_column_of_numbers() -> Result<()> {
    let mut model = Model::new(Kind::Mlp)?;
    model.set_categories(2, &[""; 0])?;
    assert_eq!(model.categories(2)?, Some(vec![]));
    model.clear_categories(2)?;
    assert_eq!(model.categories(2)?, None);
    assert_fails(model.category_code(2, "red"), ErrorKind::Argument, "no category");
    Ok(())
}

#[test]
fn a_model_with_categories_has_no_plain_layers() -> Result<()> {
    assert_fails(colours()?.layer::<f64>(0), ErrorKind::State, "categor");
    Ok(())
}
