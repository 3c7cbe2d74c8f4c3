"""What the default models make of awkward columns, and of few, noisy or sparse rows."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, make_classification
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score

from shallownn import ELMRegressor, MLPClassifier, MLPRegressor

both_regressors = pytest.mark.parametrize("kind", [ELMRegressor, MLPRegressor])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def held_out_score(model, X, y):
    return model.fit(X[::2], y[::2]).score(X[1::2], y[1::2])


def rivals_boosting(kind, X, y):
    boosting = HistGradientBoostingRegressor(max_iter=50)
    return held_out_score(kind(random_state=0), X, y) > held_out_score(boosting, X, y) - 0.1


def test_a_heavy_tail_that_is_the_signal_is_followed(rng):
    X = rng.uniform(1, 50, (5000, 3))
    X[:120, 0] = rng.uniform(1000, 10_000, 120)
    assert held_out_score(MLPRegressor(random_state=0), X, X[:, 0] / 8 + X[:, 2] / 20) > 0.95


@both_regressors
def test_a_gap_is_information(kind, rng):
    X, is_gap = rng.normal(size=(4000, 3)), rng.random(4000) < 0.25
    y = X[:, 2] - 4 * is_gap + rng.normal(0, 0.1, 4000)
    X[is_gap, 0] = np.nan
    assert rivals_boosting(kind, X, y)


@both_regressors
def test_a_sentinel_does_not_crush_its_column(kind, rng):
    X = rng.normal(size=(4000, 3))
    y = X[:, 1] - X[:, 2] + rng.normal(0, 0.1, 4000)
    X[rng.random(X.shape) < 0.07] = -9999
    assert rivals_boosting(kind, X, y)


def test_a_nearly_constant_column_cannot_dominate(rng):
    X = rng.normal([0, 0, 5], [1, 1, 1e-5], (1500, 3))
    y = np.cos(X[:, 0]) + X[:, 1]
    assert MLPRegressor(random_state=0).fit(X, y).score(X + np.array([0, 0, 0.05]), y) > 0


def test_held_out_rows_never_take_a_rare_class_away(rng):
    y = np.array([2, 2] + [0, 1] * 90)
    X = 7 * np.eye(3)[y] + rng.normal(size=(len(y), 3))
    for seed in range(20):
        model = MLPClassifier(12, early_stopping=True, validation_fraction=0.3, random_state=seed)
        assert 2 in model.fit(X, y).predict(X[:2])


@pytest.mark.parametrize("sizes", ["auto", (100,)], ids=str)
def test_a_large_max_iter_does_not_overfit(sizes):
    model = MLPRegressor(sizes, max_iter=1500, random_state=1)
    assert cross_val_score(model, *load_diabetes(return_X_y=True), cv=3).mean() > 0.4


def test_a_deep_narrow_network_does_not_collapse():
    X = np.linspace(-3, 3, 120)[:, None]
    y = np.sin(X[:, 0])
    assert MLPRegressor((16,) * 3, "logistic", random_state=1).fit(X, y).score(X, y) > 0.9


@pytest.mark.parametrize("sizes", ["auto", (100,)], ids=str)
def test_one_more_row_does_not_switch_regularisation_off(sizes):
    X, y = make_classification(10_000, 30, n_informative=5, flip_y=0.2, random_state=1)
    models = (MLPClassifier(sizes, random_state=0).fit(X[:n], y[:n]) for n in (5000, 5001))
    fewer, more = (log_loss(y[5001:], model.predict_proba(X[5001:])) for model in models)
    assert more < 1.05 * fewer and fewer < 0.55


def test_memory_goes_by_the_sparse_columns_in_use():
    program = """
import resource, numpy as np, scipy.sparse, shallownn
columns = 40 * np.random.default_rng(0).integers(1600, size=30_000)
X = scipy.sparse.csr_array((np.ones(30_000), columns, np.arange(0, 30_001, 20)), (1500, 65_536))
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak()
shallownn.MLPClassifier(max_iter=1).fit(X, np.arange(1500) % 2)
print((peak() - before) // 1024)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 400
