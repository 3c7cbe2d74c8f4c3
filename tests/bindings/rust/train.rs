use crate::{assert_close, assert_fails, fitted, quadrants, square};
use shallownn::{metrics, Control, ErrorKind, FitContext, Kind, Model, Parts, Result};
use std::panic::{self, AssertUnwindSafe};
use std::thread;

#[test]
fn hidden_layers_learn_what_a_line_cannot() -> Result<()> {
    let x = square(1000);
    let y = quadrants(&x);
    for (kind, range) in
        [(Kind::Perceptron, 0.0..0.75), (Kind::Mlp, 0.9..1.1), (Kind::Elm, 0.9..1.1)]
    {
        let mut model = Model::new(kind)?;
        model.fit(&x[..500], &y[..500])?;
        let accuracy = metrics::accuracy(&y[500..], &model.predict::<i32>(&x[500..])?)?;
        assert!(range.contains(&accuracy), "{kind:?}: {accuracy}");
    }
    Ok(())
}

#[test]
fn a_multilabel_model_has_a_column_for_each_label() -> Result<()> {
    let x = square(300);
    let y: Vec<_> = x.iter().map(|&[a, b]| [a > 0.0, b > 0.0, a > b].map(u8::from)).collect();
    let mut model = Model::new(Kind::Elm)?.with("task", "multilabel")?;
    model.fit(&x, &y)?;
    assert_eq!(model.predict::<u8>(&[[0.3, 0.8]])?[0], [1, 1, 0]);
    assert_eq!(model.predict_proba::<f32>(&x)?.cols(), 3);
    Ok(())
}

#[test]
fn weights_decide_between_rows_that_disagree() -> Result<()> {
    let (x, y) = ([0.0, 0.0, 1.0, 1.0], [3, 7, 3, 7]);
    for (context, expected) in [
        (FitContext::new().weights(&[9, 1, 1, 9]), [3, 7]),
        (FitContext::new().weights(&[1, 9, 9, 1]), [7, 3]),
        (FitContext::new().class_weights(&[7], &[9.0]), [7, 7]),
    ] {
        let mut model = Model::new(Kind::Elm)?.with("ridge", 1e-3)?;
        model.fit_with(&x, &y, context)?;
        assert_eq!(model.predict::<i32>(&[0.0, 1.0])?.values(), expected);
    }
    Ok(())
}

#[test]
fn groups_keep_a_fit_from_validating_on_what_it_has_learnt() -> Result<()> {
    // Each of 40 patients has a target of noise, and 10 visits that are much alike.
    let (patients, jitter) = (square(40), square(400));
    let groups: Vec<_> = (0..400).map(|i| i % 40).collect();
    let x: Vec<_> =
        (0..400).map(|i| [0, 1].map(|j| patients[i % 40][j] + jitter[i][j] / 50.0)).collect();
    let y: Vec<_> = groups.iter().map(|&i| f64::sin(f64::from(i * i))).collect();
    let mut model = Model::new(Kind::Mlp)?.with("task", "regress")?;
    model.fit_with(&x, &y, FitContext::new().groups(&groups))?;
    assert_eq!(model.get_text("fitted_validation")?, "groups");
    assert!(model.get_real("validation_error")? > 0.2); // half the noise's variance is 0.25
    assert_fails(
        model.fit_with(&x, &y, FitContext::new().groups(&[1, 2])),
        ErrorKind::Argument,
        "groups",
    );
    Ok(())
}

#[test]
fn progress_and_validation_follow_the_epochs() -> Result<()> {
    let x = square(200);
    let y = quadrants(&x);
    let mut losses = [f64::NAN; 4];
    let context = FitContext::new().validation(&x[100..], &y[100..]).progress(|now| {
        assert!((0.0..=1.0).contains(&now.fraction));
        if let Some(loss) = now.loss {
            losses[now.epochs as usize - 1] = loss;
        }
        Control::Continue
    });
    let mut model = Model::new(Kind::Mlp)?.with("epochs", 4)?.with("patience", 0)?;
    model.fit_with(&x[..100], &y[..100], context)?;
    assert_eq!(model.get_array::<f64>("loss_curve")?, losses);
    assert_eq!(model.get_array::<f64>("validation_curve")?.len(), 4);
    Ok(())
}

#[test]
fn a_cancel_and_a_panic_leave_the_model_as_it_was() -> Result<()> {
    let x = square(50);
    let y = quadrants(&x);
    for kind in [Kind::Perceptron, Kind::Mlp, Kind::Elm] {
        let mut model = fitted(kind)?;
        let before = model.to_bytes()?;
        let cancel = || FitContext::new().progress(|_| Control::Cancel);
        assert_fails(model.fit_with(&x, &y, cancel()), ErrorKind::Cancelled, "cancel");
        assert_fails(model.partial_fit_with(&x, &y, cancel()), ErrorKind::Cancelled, "cancel");

        let context = FitContext::new().progress(|_| panic::panic_any(42));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| model.fit_with(&x, &y, context)));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&42));
        assert!(model.to_bytes()? == before, "{kind:?}");
    }
    Ok(())
}

#[test]
fn merging_from_another_thread_equals_streaming() -> Result<()> {
    let x = square(400);
    let y = quadrants(&x);
    let mut streamed =
        Model::new(Kind::Elm)?.with("ridge", 0.1)?.with("warmup_rows", 0)?.with("solver", "svd")?;
    streamed.fit(&x[..200], &y[..200])?;
    let mut merged = streamed.clone().with("defer_solve", true)?;
    let mut part = streamed.try_clone(Parts::Empty)?;

    streamed.partial_fit(&x[200..], &y[200..])?;
    thread::scope(|scope| scope.spawn(|| part.partial_fit(&x[200..], &y[200..])).join().unwrap())?;
    merged.merge(&part)?;
    assert_fails(merged.predict_row(&x[0]), ErrorKind::State, "solve");
    merged.solve()?;

    assert_eq!(merged.get_int("rows_seen")?, 400);
    assert_close(merged.predict_scores(&x)?.values(), streamed.predict_scores(&x)?.values(), 1e-8);
    Ok(())
}

#[test]
fn intervals_cover_new_targets() -> Result<()> {
    let x = square(2000);
    let noise = |i: usize| 0.1 * f64::sin((i * i) as f64);
    let y: Vec<_> =
        x.iter().enumerate().map(|(i, [a, b])| a * b + noise(i) + noise(3 * i)).collect();
    let mut model = Model::new(Kind::Elm)?.with("task", "regress")?.with("hidden", 64)?;
    model.fit(&x[..1000], &y[..1000])?;

    let bounds = model.predict_interval::<f64>(&x[1000..], 0.9)?;
    let is_covered = |&i: &usize| (bounds.lower[i][0]..bounds.upper[i][0]).contains(&y[1000 + i]);
    let covered = (0..1000).filter(is_covered).count();
    assert!((850..950).contains(&covered), "{covered}");
    Ok(())
}
