"""When training ends and what it reports, in scikit-learn's terms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, neural_network
from sklearn.exceptions import ConvergenceWarning

from shallownn import MLPClassifier, MLPRegressor, Perceptron

pytestmark = pytest.mark.filterwarnings("error")
both_tasks = pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])


@both_tasks
def test_max_iter_is_a_cap(kind, blobs):
    noise = np.random.default_rng(0).integers(2, size=300)
    assert kind(32, max_iter=600, random_state=0).fit(blobs[0], noise).n_iter_ < 600


@pytest.mark.parametrize("held_out", [0, 0.1])
def test_tol_is_the_least_gain_that_counts(held_out, blobs):
    model = MLPClassifier(8, tol=1e9, n_iter_no_change=4, validation_fraction=held_out)
    theirs = neural_network.MLPClassifier(8, tol=1e9, n_iter_no_change=4)
    assert model.fit(*blobs).n_iter_ == pytest.approx(theirs.fit(*blobs).n_iter_, abs=1)
    assert model.validation_ == ("rows" if held_out else "none")


def test_endless_patience_runs_every_epoch_and_says_so(blobs):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model = MLPClassifier(8, tol=1e9, n_iter_no_change=np.inf, max_iter=40).fit(*blobs)
    assert model.n_iter_ == 40
    assert model.set_params(n_iter_no_change=0).fit(*blobs).n_iter_ == 40


@both_tasks
def test_validation_scores_are_those_of_score(kind, blobs):
    X, y = blobs[0], 100 * blobs[1]
    X_val, y_val = X[:60] * 0.7, y[:60]
    model = kind(8, max_iter=8, random_state=0).fit(X, y, X_val=X_val, y_val=y_val)
    assert len(model.validation_scores_) == model.n_iter_
    kept = model.validation_scores_[np.argmin(model.validation_curve_)]
    assert kept == pytest.approx(model.score(X_val, y_val), abs=1e-4)
    assert (model.best_validation_score_, model.best_loss_) == (max(model.validation_scores_), None)

    model.fit(X, y)
    assert (model.validation_scores_, model.best_validation_score_) == (None, None)
    assert model.best_loss_ == min(model.loss_curve_)
    assert model.set_params(early_stopping=True).fit(X, y).validation_scores_


def test_the_output_activation(blobs):
    X, y = blobs
    for kind, targets, name in [
        (MLPClassifier, y, "softmax"),
        (MLPClassifier, y > 0, "logistic"),
        (MLPClassifier, np.eye(3)[y], "logistic"),
        (MLPRegressor, y, "identity"),
    ]:
        assert kind(2, max_iter=1).fit(X, targets).out_activation_ == name


@both_tasks
def test_the_loss_curve_grows_across_calls(kind, blobs):
    model = kind(4, max_iter=3, warm_start=True)
    for _ in range(5):
        model.partial_fit(*blobs)
    streamed = model.loss_curve_
    assert (len(streamed), model.t_) == (5, 1500)
    assert model.fit(*blobs).loss_curve_[:5] == streamed
    assert (len(model.loss_curve_), model.t_, model.n_iter_) == (8, 2400, 3)
    assert len(model.set_params(warm_start=False).fit(*blobs).loss_curve_) == 3


def test_the_loss_curve_of_a_stream_is_bounded():
    model, row = MLPRegressor(1, warmup_rows=0), np.ones((1, 1))
    for _ in range(10_005):
        model.partial_fit(row, row[0])
    assert (len(model.loss_curve_), model.t_) == (10_000, 10_005)


def test_no_hidden_layer_is_a_linear_model(blobs):
    X, y = blobs[0], blobs[0] @ [1, -2, 0, 3] + 5
    model = MLPRegressor((), random_state=0).fit(X, y)
    (weights,), (bias,) = model.coefs_, model.intercepts_
    assert_allclose([*weights[:, 0], *bias], [1, -2, 0, 3, 5], atol=0.05)
    assert model.n_layers_ == 2


def test_a_perceptron_starts_from_coef_init(blobs):
    X, y = blobs[0], blobs[0][:, 3] > 0
    parameters = {"max_iter": 2, "shuffle": False, "tol": None}
    ours = Perceptron(**parameters, scale=False, average=False)
    ours.fit(X, y, coef_init=[[1, 2, 3, 4]], intercept_init=[-1])
    theirs = linear_model.Perceptron(**parameters)
    theirs.fit(X, y, coef_init=np.array([[1.0, 2, 3, 4]]), intercept_init=np.array([-1.0]))
    assert_allclose(ours.coef_, theirs.coef_)


def test_members_groups_and_series_reach_the_library(blobs):
    X, y = blobs
    model = MLPRegressor(n_members=2, max_iter=3, loss="squared_error", random_state=0)
    by_number = model.fit(X, y, groups=np.arange(300) // 30).predict(X)
    assert (model.n_members_, model.validation_) == (2, "groups")
    assert_array_equal(model.fit(X, y, groups=np.repeat([*"abcdefghij"], 30)).predict(X), by_number)
    assert model.set_params(series=True).fit(X, y).validation_ == "blocks"
    for groups in ([1, 2], np.full(300, np.nan), ["a", None] * 150):
        with pytest.raises(ValueError, match="groups"):
            model.fit(X, y, groups=groups)
    with pytest.raises(ValueError, match="n_members=2 needs hidden_layer_sizes"):
        model.set_params(hidden_layer_sizes=4).fit(X, y)
