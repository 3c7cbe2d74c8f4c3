"""Partial fits, intervals and merges."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from shallownn import ELMClassifier, ELMRegressor, MLPClassifier

NAMES = np.array(["moth", "zebra", "ant"])


def test_a_stream_from_a_single_row(estimator, blobs):
    X, y = blobs
    for row in range(len(y)):
        estimator.partial_fit(X[row : row + 1], y[row : row + 1])
    assert estimator.n_samples_seen_ == len(y)
    assert estimator.score(X, y) > 0.9


@pytest.mark.parametrize("labels", [NAMES, np.array([7, 1000, -3])], ids=str)
def test_new_classes_take_their_place_in_order(classifier, labels, blobs):
    X, y = blobs[0], labels[blobs[1]]
    for count, label in enumerate(labels, 1):
        classifier.partial_fit(X[y == label][:5], [label] * 5)
        assert_array_equal(classifier.classes_, sorted(labels[:count]))
    classifier.partial_fit(X, y)
    assert_array_equal(classifier.predict(X), y)
    assert_array_equal(classifier.classes_[classifier.decision_function(X).argmax(axis=1)], y)


def test_a_new_label_widens_the_type_of_the_labels(blobs):
    X, y = blobs
    model = ELMClassifier().fit(X[y < 2], y[y < 2].astype(np.int8))
    assert model.partial_fit(X[:2], y[:2]).classes_.dtype == np.int8
    assert model.partial_fit(X[y == 2], 150 * y[y == 2]).predict(X[:3]).tolist() == [0, 1, 300]


@pytest.mark.parametrize("labels", [NAMES, np.array([7, 1000, -3])], ids=str)
def test_listed_classes_join_at_once(classifier, labels, blobs):
    X, y = blobs[0], labels[blobs[1]]
    classifier.partial_fit(X[:1], y[:1], classes=labels)
    assert_array_equal(classifier.classes_, sorted(labels))
    assert classifier.predict_proba(X).shape == (300, 3)
    assert classifier.partial_fit(X, y, classes=labels).score(X, y) > 0.99


def test_a_refused_update_adds_no_class(classifier, blobs):
    X, y = blobs[0], NAMES[blobs[1]]
    before = classifier.set_params(missing="error").fit(X, y).predict_proba(X)
    with pytest.raises(ValueError, match="NaN"):
        classifier.partial_fit(X[:1] * np.nan, ["bee"])
    with pytest.raises(ValueError, match="strings"):
        classifier.partial_fit(X[:1], [1])
    assert_array_equal(classifier.classes_, sorted(NAMES))
    assert_array_equal(classifier.predict_proba(X), before)


def test_a_stream_follows_its_parameters(blobs):
    X, y = blobs
    model = MLPClassifier(8).fit(X, y)
    before = model.coefs_[0]
    model.learning_rate_init = 1e-30
    assert_allclose(model.partial_fit(X, y).coefs_[0], before, rtol=1e-12)
    with pytest.raises(ValueError, match="hidden has changed"):
        model.set_params(hidden_layer_sizes=9).partial_fit(X, y)


def test_forgetting_weighs_each_row_by_its_age(blobs):
    X, y = blobs[0], blobs[0][:, 3] ** 2
    model = ELMRegressor(8, alpha=0.5, forgetting=0.98, scale=False, warmup_rows=0)
    for row in range(len(y)):
        model.partial_fit(X[row : row + 1], y[row : row + 1])
    design = np.column_stack([np.ones(len(y)), model.transform(X)])
    weighted = design.T * 0.98 ** np.arange(len(y))[::-1]
    solution = np.linalg.solve(weighted @ design + 0.5 * np.eye(9), weighted @ y)
    assert_allclose(model.predict(X), design @ solution, atol=1e-2)


def test_a_deferred_solve_gives_the_same_model(blobs):
    X, y = blobs
    prompt = ELMRegressor(20, alpha=1).fit(X, y).empty_clone()
    deferred = prompt.empty_clone().set_params(defer_solve=True)
    for rows in np.split(np.arange(len(y)), 3):
        prompt.partial_fit(X[rows], y[rows])
        deferred.partial_fit(X[rows], y[rows])
    with pytest.raises(ValueError, match=r"call solve\(\)"):
        deferred.predict(X)
    assert_allclose(deferred.solve().predict(X), prompt.predict(X), atol=1e-9)


def test_intervals_cover_as_many_targets_as_asked():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (6000, 2))
    y = np.sin(3 * X) + rng.normal(size=X.shape) * [0.1, 0.5]
    model = ELMRegressor(40, random_state=0).fit(X[:2000], y[:2000])
    lower, upper = model.predict_interval(X[2000:], level=0.8)
    assert_allclose(((lower < y[2000:]) & (y[2000:] < upper)).mean(axis=0), 0.8, atol=0.03)


@pytest.mark.parametrize("labels", [NAMES, np.array([7, 1000, -3])], ids=str)
def test_merged_clones_equal_one_fit_and_unite_their_classes(labels, blobs):
    X, y = blobs[0], labels[blobs[1]]
    template = ELMClassifier(20, alpha=1).fit(X[:2], y[:2])
    whole = template.empty_clone().partial_fit(X, y)
    merged = template.empty_clone()
    with pytest.raises(NotFittedError):
        merged.predict(X)
    parts = [template.empty_clone().partial_fit(X[y == k], y[y == k]) for k in labels[::-1]]
    for part in parts:
        merged.merge(part)
    assert_array_equal(merged.classes_, sorted(labels))
    assert_allclose(merged.decision_function(X), whole.decision_function(X), atol=1e-8)
    assert_array_equal(parts[1].classes_, labels[1:2])


def test_wrong_merges_are_refused(blobs):
    X, y = blobs
    model = ELMClassifier(random_state=0).fit(pd.DataFrame(X, columns=list("abcd")), y)
    for other, message in [
        (model, "itself"),
        (ELMClassifier(random_state=1).fit(X, y), "different hidden layers"),
        (ELMRegressor(random_state=0).fit(X, y), "different tasks"),
        (ELMClassifier(random_state=0).fit(X, y.astype(str)), "text"),
        (ELMClassifier(random_state=0).fit(pd.DataFrame(X, columns=list("dcba")), y), "names"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.merge(other)
    with pytest.raises(TypeError, match="only ELMs"):
        model.merge(MLPClassifier())
