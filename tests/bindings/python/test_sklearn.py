"""The estimators among scikit-learn's tools, and in place of its own."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import scores
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, neural_network
from sklearn.base import clone
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor, Perceptron

EXCUSED = dict.fromkeys(
    [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")],
    "random draws and the order of the steps depend on the number of rows",
)


def test_check_estimator(estimator):
    estimator_checks.check_estimator(
        type(estimator)(), expected_failed_checks=EXCUSED, on_skip=None
    )


def test_column_names_are_checked_as_scikit_learn_does(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_grid_search_over_a_pipeline_in_two_processes(blobs):
    pipeline = make_pipeline(StandardScaler(), ELMClassifier(init="normal", random_state=0))
    search = GridSearchCV(pipeline, {"elmclassifier__n_hidden": [1, 30]}, cv=3, n_jobs=2)
    assert search.fit(*blobs).best_params_ == {"elmclassifier__n_hidden": 30}
    assert search.best_score_ > 0.99


def test_decision_boundary_display(classifier, blobs):
    X, y = blobs[0][:, :2], blobs[1]
    display = DecisionBoundaryDisplay.from_estimator(
        classifier.fit(X, y), X, response_method="predict", ax=Figure().subplots()
    )
    assert set(display.response.ravel()) == {0, 1, 2}


def test_transform_gives_named_columns(blobs):
    X, y = blobs
    hidden = ELMClassifier(2).set_output(transform="pandas").fit_transform(pd.DataFrame(X), y)
    assert list(hidden.columns) == ["elmclassifier0", "elmclassifier1"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:Got `batch_size`")
@pytest.mark.parametrize(("n_rows", "batch_size"), [(150, 200), (300, 50)])
@pytest.mark.parametrize("ours", [MLPClassifier, MLPRegressor])
def test_the_same_parameters_take_the_same_steps_as_scikit_learn(ours, n_rows, batch_size, blobs):
    X, y = (part[:n_rows] for part in blobs)
    parameters = {
        "hidden_layer_sizes": (5, 3),
        "activation": "logistic",
        "solver": "sgd",
        "alpha": 3.0,
        "batch_size": batch_size,
        "learning_rate": "constant",
        "learning_rate_init": 0.05,
        "momentum": 0.0,
        "max_iter": 4,
        "shuffle": False,
        "random_state": 0,
    }
    theirs = getattr(neural_network, ours.__name__)(**parameters, warm_start=True).fit(X, y)
    model = ours(**parameters, scale=False)
    model.fit(X, y, layers=zip(theirs.coefs_, theirs.intercepts_, strict=True))
    theirs.fit(X, y)
    for got, wanted in zip(model.coefs_, theirs.coefs_, strict=True):
        assert_allclose(got, wanted, atol=1e-10)
    assert (model.n_layers_, model.n_outputs_) == (theirs.n_layers_, theirs.n_outputs_)
    assert model.n_iter_ == len(model.loss_curve_) == 4


@pytest.mark.parametrize(("n_rows", "decay"), [(100, 0.02), (300, 0.01)])
def test_alpha_is_for_a_batch_of_200_rows_by_default(n_rows, decay, blobs):
    X, y = blobs
    assert MLPRegressor(alpha=2, max_iter=1).fit(X[:n_rows], y[:n_rows]).weight_decay_ == decay


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_textbook_perceptron_is_scikit_learns(blobs):
    X, y = blobs[0], blobs[0][:, 3] > 0.1 * blobs[0][:, 0]
    y[0] = True  # the first score is 0, which scikit-learn takes as wrong for either class
    parameters = {"eta0": 0.5, "max_iter": 3, "shuffle": False, "tol": None}
    ours = Perceptron(**parameters, scale=False, average=False).fit(X, y)
    theirs = linear_model.Perceptron(**parameters).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_)
    assert_allclose(ours.intercept_, theirs.intercept_)
    assert_allclose(ours.accuracy_curve_, 1 - np.array(ours.update_curve_) / len(y))


def test_an_elm_is_ridge_regression_on_its_hidden_layer(blobs):
    X, y = blobs
    rng = np.random.default_rng(1)
    weights, biases, row_weights = rng.normal(size=(4, 9)), rng.normal(size=9), rng.random(len(y))
    model = ELMRegressor(alpha=0.7, scale=False)
    model.fit(X, y, row_weights, layers=[(weights, biases)])
    hidden = np.tanh(X @ weights + biases)
    design = np.column_stack([np.ones(len(y)), hidden])
    ridge = linear_model.Ridge(0.7, fit_intercept=False).fit(design, y, row_weights)
    assert_allclose(model.transform(X), hidden, atol=1e-12)
    assert_allclose(model.predict(X), ridge.predict(design), atol=1e-7)
    assert (model.alpha_, model.n_hidden_, model.rank_) == (0.7, 9, 10)


def test_lbfgs_trains_with_a_warning(blobs):
    with pytest.warns(UserWarning, match="solver"):
        assert MLPClassifier(solver="lbfgs", random_state=0).fit(*blobs).score(*blobs) > 0.99


def test_warm_start_goes_on_from_the_present_weights(blobs):
    parameters = {"solver": "sgd", "momentum": 0, "learning_rate": "constant", "shuffle": False}
    model = MLPRegressor(8, **parameters, learning_rate_init=0.01, alpha=0, random_state=0)
    once = clone(model).set_params(max_iter=4).fit(*blobs)
    twice = model.set_params(max_iter=2, warm_start=True).fit(*blobs).fit(*blobs)
    assert_allclose(twice.predict(blobs[0]), once.predict(blobs[0]), atol=1e-9)


def test_random_state(estimator, blobs):
    def weights(random_state):
        return scores(clone(estimator).set_params(random_state=random_state).fit(*blobs), blobs[0])

    for make in (int, np.random.RandomState, np.random.default_rng):
        assert_array_equal(weights(make(1)), weights(make(1)))
        assert not np.array_equal(weights(make(1)), weights(make(2)))

    np.random.seed(3)  # noqa: NPY002
    first, second = weights(None), weights(None)
    np.random.seed(3)  # noqa: NPY002
    assert_array_equal(weights(None), first)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    "model",
    [
        ELMClassifier(alpha=-1),
        ELMClassifier(n_hidden=0),
        ELMClassifier(class_weight="equal"),
        MLPClassifier(activation="swish"),
        MLPClassifier(hidden_layer_sizes=(8, 0)),
        MLPClassifier(alpha="none"),
        MLPClassifier(n_members=0),
        MLPClassifier(tol=-1),
        MLPRegressor(loss="huber"),
        Perceptron(series="maybe"),
        Perceptron(max_iter=2.5),
        Perceptron(n_jobs=0),
        Perceptron(random_state=-1),
    ],
    ids=repr,
)
def test_a_bad_parameter_is_named(model, blobs):
    name = repr(model).partition("(")[2].partition("=")[0]
    with pytest.raises(ValueError, match=f"'{name}' parameter"):
        model.fit(*blobs)


@pytest.mark.parametrize("name", ["coefs_", "intercepts_"])
def test_lists_of_weights_refuse_changes_and_are_otherwise_lists(name, blobs):
    values = getattr(MLPRegressor(3, max_iter=1).fit(*blobs), name)
    first, last = values
    with pytest.raises(TypeError, match="set_layers"):
        values[0] = 0 * first
    with pytest.raises(TypeError, match="set_layers"):
        values[:] = [first, last]
    with pytest.raises(TypeError, match="set_layers"):
        values.pop()

    grown = values
    grown += [first]
    assert grown == values + values[:1] == [first, last, first]
    assert isinstance(values, list) and len(values) == 2
    for own in (
        values[:],
        values.copy(),
        copy.deepcopy(values),
        pickle.loads(pickle.dumps(values)),
    ):
        own[0] = None
        assert_array_equal(own[1], last)


def test_a_notebook_shows_a_model_without_its_rank_or_weights(estimator, blobs, monkeypatch):
    estimator.fit(*blobs)
    read = []
    for name in ("rank_", "coefs_", "intercepts_"):
        if hasattr(estimator, name):
            monkeypatch.setattr(type(estimator), name, property(lambda _, n=name: read.append(n)))
    assert type(estimator).__name__ in estimator._repr_html_()
    assert "text/html" in make_pipeline(estimator)._repr_mimebundle_()
    assert read == []
    assert "n_samples_seen_" in dir(estimator)
