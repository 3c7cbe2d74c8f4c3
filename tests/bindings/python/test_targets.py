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
