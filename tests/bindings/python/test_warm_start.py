"""A fit that continues the fitted model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shallownn import MLPClassifier, MLPRegressor, Perceptron


@pytest.fixture(params=[MLPClassifier, Perceptron], ids=lambda kind: kind.__name__)
def warm(request):
    return request.param(max_iter=200, warm_start=True, random_state=0)


@pytest.fixture(params=[[30, 10, 20], ["moth", "ant", "bee"]], ids=["numbers", "text"])
def labelled(request, blobs):
    return blobs[0], np.array(request.param)[blobs[1]]


def standing_still(model):
    rate = "eta0" if isinstance(model, Perceptron) else "learning_rate_init"
    return model.set_params(max_iter=1, **{rate: 1e-12})


def test_a_column_that_is_constant_in_the_new_rows_keeps_its_effect(blobs):
    X = np.column_stack([blobs[0], np.arange(300) % 2])
    y = X[:, 0] + 5 * X[:, 4]
    model = MLPRegressor(16, max_iter=100, warm_start=True, random_state=0)
    before = model.fit(X, y).predict(X)
    standing_still(model).fit(X[1::2], y[1::2])
    assert_allclose(model.predict(X), before, atol=1e-6)


def test_classes_that_the_new_rows_lack_keep_their_outputs(warm, labelled):
    X, y = labelled
    before = warm.set_params(precision="float64").fit(X, y).decision_function(X)
    rows = y != y[1]
    warm.set_params(class_weight={y[0]: 2, y[1]: 3})
    standing_still(warm).fit(X[rows], y[rows])
    assert_array_equal(warm.classes_, np.unique(y))
    assert_allclose(warm.decision_function(X), before, atol=1e-6)


def test_a_new_class_takes_its_place_among_the_others(warm, labelled):
    X, y = labelled
    old = y != y[1]  # the new label sorts first
    warm.fit(X[old], y[old])
    standing_still(warm).fit(X[y != y[0]], y[y != y[0]])
    assert_array_equal(warm.classes_, np.unique(y))
    scores = warm.decision_function(X[old])[:, 1:]
    assert_array_equal(warm.classes_[1:][scores.argmax(axis=1)], y[old])


def test_a_new_class_is_learnt(warm, labelled):
    X, y = labelled
    old = y != y[1]
    assert warm.fit(X[old], y[old]).fit(X, y).score(X, y) > 0.99


def test_a_refused_or_cancelled_fit_changes_nothing(blobs):
    X = pd.DataFrame(blobs[0], columns=list("abcd"))
    Y = X[["a", "b"]]
    model = MLPRegressor(8, max_iter=5, warm_start=True).fit(X, Y)
    before = model.predict(X)
    with pytest.raises(ValueError, match="feature names"):
        model.fit(X[list("bacd")], Y)
    with pytest.raises(ValueError, match="targets' columns"):
        model.fit(X, Y[["b", "a"]])
    with pytest.raises(ZeroDivisionError):
        model.fit(X, Y, progress=lambda *report: 1 / 0)
    with pytest.raises(ValueError):
        model.set_params(hidden_layer_sizes=9).fit(X, Y)
    assert_array_equal(model.predict(X), before)


def test_given_layers_outweigh_a_warm_start(blobs):
    X, y = blobs
    model = standing_still(Perceptron(warm_start=True).fit(X, y))
    model.fit(X[:, :2], y == 0, layers=[([[1.0], [-2.0]], [0.5])])
    assert_allclose(model.coef_, [[1, -2]], atol=1e-6)
