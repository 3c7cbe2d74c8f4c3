"""Targets that are not what the model takes them for."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import shallownn
from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=[["u", "v", "w"], [0, 1, 2]], ids=["named", "numbered"])
def indicators(request, blobs):
    return blobs[0], pd.DataFrame(np.eye(3, dtype=int)[blobs[1]], columns=request.param)


def swapped(Y):
    return Y.iloc[:, ::-1]


def refusal():
    return pytest.raises(ValueError, match="same names in the same order")


@pytest.mark.parametrize("start", ["fit", "partial_fit"])
@pytest.mark.parametrize("kind", [ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor])
def test_swapped_columns_are_refused_by_a_model_and_its_copies(kind, start, indicators, tmp_path):
    X, Y = indicators
    model = getattr(kind(8, random_state=0), start)(X, Y)
    model.save(tmp_path / "model")
    for each in (shallownn.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), model):
        for method in (each.partial_fit, each.score):
            with refusal():
                method(X, swapped(Y))
        assert each.partial_fit(X, Y).partial_fit(X, Y.to_numpy()).n_samples_seen_ == 900
    model.fit(X, swapped(Y)).partial_fit(X, swapped(Y))


def test_other_names_are_refused_but_default_numbers_are_not(blobs):
    X = blobs[0]
    model = ELMRegressor(8).fit(X, pd.DataFrame(X, columns=list("abcd")))
    with refusal():
        model.score(X, pd.DataFrame(X, columns=list("abce")))
    assert model.score(X, pd.DataFrame(X)) == model.score(X, X)


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_swapped_validation_columns_are_refused(kind, indicators):
    X, Y = indicators
    model = kind(8, max_iter=2).fit(X, Y, X_val=X, y_val=Y)
    with refusal():
        model.fit(X, Y, X_val=X, y_val=swapped(Y))


@pytest.mark.parametrize("kind", [ELMClassifier, ELMRegressor])
def test_swapped_columns_do_not_merge(kind, indicators, tmp_path):
    X, Y = indicators
    model = kind(8, alpha=1, init="normal", random_state=0).fit(X, Y)
    with refusal():
        model.merge(clone(model).fit(X, swapped(Y)))
    model.empty_clone().save(tmp_path / "empty")
    with refusal():
        shallownn.load(tmp_path / "empty").partial_fit(X, swapped(Y))
    assert model.merge(clone(model).fit(X, Y)).n_samples_seen_ == 600


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize("spread", [10, 1000], ids=["ages", "prices"])
def test_a_fit_warns_of_quantities(classifier, spread, dtype, blobs):
    X = blobs[0]
    with pytest.warns(UserWarning, match="use a regressor") as seen:
        classifier.fit(X, np.round(2 * spread * X[:, 3]).astype(dtype))
    assert [warning.filename for warning in seen] == [__file__]


@pytest.mark.parametrize("batch", [1, 30])
def test_a_stream_warns_of_quantities(batch, blobs):
    X, y, model = blobs[0], 17 * np.arange(30), ELMClassifier(8)
    with pytest.warns(UserWarning, match="use a regressor") as seen:
        for row in range(0, 30, batch):
            model.partial_fit(X[row : row + batch], y[row : row + batch])
    assert seen[0].filename == __file__


def test_true_classes_bring_no_warning(blobs):
    X, rows = blobs[0], np.arange(300)
    for y in (100 * (rows % 60), 100 * np.minimum(rows, 19), (rows // 2).astype(str)):
        ELMClassifier(8).fit(X, y)
        ELMClassifier(8).partial_fit(X, y)
    ELMClassifier(8).partial_fit(X[:9], rows[:9], classes=rows).partial_fit(X, rows)
