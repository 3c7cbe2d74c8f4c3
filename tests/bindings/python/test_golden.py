"""Pickles and a model file that version 1.0.0 wrote. They are never written again.

Each was fitted on golden/rows.csv, and its .txt holds what it then gave for the first six rows. The
pickles spell arrays as calls of `numpy.array`, which every version of NumPy reads.
"""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier

import shallownn
from shallownn import ELMClassifier, MLPClassifier, MLPRegressor, Perceptron

FOLDER = Path(__file__).with_name("golden")
ROWS = pd.read_csv(FOLDER / "rows.csv")
FRAME = ROWS[["wing", "leg", "tail"]]
GOLDEN = {
    "v1_elm_classifier.pickle": (ELMClassifier(8, random_state=1), FRAME, ROWS["animal"]),
    "v1_mlp_regressor.pickle": (
        MLPRegressor((6,), "tanh", max_iter=300, learning_rate_init=0.01, random_state=2),
        FRAME.to_numpy(),
        ROWS[["sum", "difference"]],
    ),
    "v1_perceptron.pickle": (
        Perceptron(max_iter=5, random_state=3),
        FRAME.to_numpy(),
        ROWS["count"].astype(np.int8),
    ),
    "v1_mlp_classifier.snn": (
        MLPClassifier(
            (5,),
            "logistic",
            alpha=0.01,
            max_iter=100,
            learning_rate_init=0.03,
            class_weight={"ant": 2.0},
            random_state=4,
        ),
        FRAME,
        ROWS["animal"],
    ),
}

pytestmark = [pytest.mark.parametrize("name", GOLDEN), pytest.mark.filterwarnings("error")]


def opened(name):
    path = FOLDER / name
    return shallownn.load(path) if path.suffix == ".snn" else pickle.loads(path.read_bytes())


def test_it_opens_whole(name):
    model, (wanted, X, y) = opened(name), GOLDEN[name]
    assert repr(model) == repr(wanted.set_params(missing="error"))  # the default then
    assert (model.n_samples_seen_, model.n_features_in_) == X.shape
    assert list(getattr(model, "feature_names_in_", [])) == list(getattr(X, "columns", []))
    if is_classifier(model):
        assert_array_equal(model.classes_, np.unique(y), strict=True)


def test_it_predicts_as_it_did(name):
    model, (_, X, _) = opened(name), GOLDEN[name]
    values = getattr(model, "predict_proba", model.predict)(X[:6])
    assert_allclose(values, np.loadtxt((FOLDER / name).with_suffix(".txt")), rtol=1e-9)


def test_it_goes_on_learning(name):
    model, (_, X, y) = opened(name), GOLDEN[name]
    before = model.coefs_[-1]
    model.partial_fit(X[:3], y[1:4])  # wrong answers, since a perceptron learns from no others
    assert not np.array_equal(model.coefs_[-1], before)
    assert model.partial_fit(X, y).score(X, y) > 0.95
    assert model.n_samples_seen_ == 123
