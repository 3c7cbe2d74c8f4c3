"""The default ELM on rows that fool leave-one-out, and its link, ridges and units."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.sparse import csr_array
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.metrics import root_mean_squared_error as rmse

from shallownn import ELMClassifier, ELMRegressor, MLPRegressor, Perceptron


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def elm(**parameters):
    return ELMRegressor(**{"random_state": 0} | parameters)


def noisy_wave(rng, n_rows):
    X = rng.normal(size=(n_rows, 8))
    return X, np.cos(2 * X[:, 0]) - X[:, 1] + rng.normal(size=n_rows)


# ---- Validation


def test_a_series_is_judged_by_blocks(rng):
    walks = lfilter([0.15], [1, -0.99], rng.normal(size=(6000, 7)), axis=0)[2000:]
    X, y = walks[:, :6], walks[:, 0] - walks[:, 1] + 0.7 * walks[:, 6]
    model = elm().fit(X[:2400], y[:2400])
    error = rmse(y[2400:], model.predict(X[2400:]))
    assert model.validation_ == "blocks"
    assert error < 1.15 * rmse(y[2400:], RidgeCV().fit(X[:2400], y[:2400]).predict(X[2400:]))
    assert 0.5 < model.validation_error_ / error < 2
    assert elm(series=False).fit(X[:2400], y[:2400]).validation_error_ < error / 2


@pytest.mark.parametrize(
    ("n_copies", "jitter", "is_numbered"),
    [(5, 0, False), (4, 1e-6, False), (5, 0.1, False), (3, 0, True), (250, 0, False)],
)
def test_copies_in_any_order_are_held_out_together(rng, n_copies, jitter, is_numbered):
    X, y = noisy_wave(rng, 2800)
    rows = rng.permutation(np.tile(np.arange(800), n_copies))
    A = X[rows] + rng.normal(0, jitter, (len(rows), 8))
    b, T = y[rows] + rng.normal(0, 0.03, len(rows)), X[800:]
    if is_numbered:
        A, T = np.c_[A, np.arange(len(A))], np.c_[T, np.arange(len(T))]
    model = elm().fit(A, b)
    assert model.validation_ == "copies"
    assert model.score(T, y[800:]) > RidgeCV().fit(A, b).score(T, y[800:]) - 0.02


def test_groups_keep_their_levels_from_looking_useful(rng):
    subjects = rng.permutation(np.arange(2000) % 100)
    X = pd.DataFrame({"subject": subjects.astype(str), "x": rng.normal(size=2000)})
    y = rng.normal(size=100)[subjects] + rng.normal(0, 0.1, 2000)
    assert elm().fit(X, y).validation_error_ < 0.3
    model = elm().fit(X, y, groups=subjects)
    assert model.validation_ == "groups"
    assert model.validation_error_ > 0.8 * y.std()


@pytest.mark.parametrize(("n_columns", "n_rare"), [(5, 100), (10, 60), (20, 200)])
def test_interpolated_rows_of_a_rare_class_are_not_learnt_by_heart(rng, n_columns, n_rare):
    shift = np.arange(n_columns) < 3
    rare = rng.normal(size=(n_rare, n_columns)) + 0.8 * shift
    nearest = ((rare[:, None] - rare) ** 2).sum(axis=2).argsort(axis=1)[:, 1:6]
    starts = rng.integers(n_rare, size=1500 - n_rare)
    ends = nearest[starts, rng.integers(5, size=len(starts))]
    between = rare[starts] + rng.random((len(starts), 1)) * (rare[ends] - rare[starts])
    X, y = np.r_[rng.normal(size=(1500, n_columns)), rare, between], np.arange(3000) >= 1500
    truth = np.arange(4000) % 2
    T = rng.normal(size=(4000, n_columns)) + 0.8 * np.outer(truth, shift)
    ours, linear = (
        roc_auc_score(truth, model.fit(X, y).decision_function(T))
        for model in (ELMClassifier(random_state=0), LogisticRegression())
    )
    assert ours > linear - 0.05


@pytest.mark.parametrize("kind", [ELMRegressor, MLPRegressor])
@pytest.mark.parametrize("shape", [(300,), (18, 18)])
def test_a_sorted_grid_is_fitted_as_well_as_a_shuffled_one(kind, shape):
    X = np.stack(np.meshgrid(*(np.linspace(-1, 1, n) for n in shape)), -1).reshape(-1, len(shape))
    truth, errors = np.sin(4 * X + 1).prod(axis=1), np.zeros(2)
    for seed in range(10):
        rng = np.random.default_rng(seed)
        y = truth + rng.normal(0, 0.2, len(X))
        for k, rows in enumerate([np.arange(len(X)), rng.permutation(len(X))]):
            errors[k] += rmse(truth, kind(random_state=seed).fit(X[rows], y[rows]).predict(X))
    assert errors[0] < 1.1 * errors[1]


@pytest.mark.parametrize("is_multilabel", [False, True])
def test_a_rare_class_is_not_erased(rng, is_multilabel):
    X, T = rng.normal(size=(40_000, 6)), rng.normal(size=(300, 6))
    T[:, :3] += 4
    y = np.arange(40_000) % 2000 == 7
    X[y, :3] += 4
    Y = np.c_[y, rng.random(len(y)) < 0.01] if is_multilabel else y
    for seed in range(3):
        found = ELMClassifier(random_state=seed).fit(X, Y).predict(T)
        assert found.reshape(len(T), -1)[:, 0].mean() > 0.6


@pytest.mark.parametrize("n_copies", [1, 60])
def test_a_perceptron_is_not_sure_of_coin_flips(rng, n_copies):
    X, y = rng.normal(size=(1200, 200)), rng.random(1200) < 0.5
    rows = rng.permutation(np.tile(np.arange(200), n_copies))
    model = Perceptron(random_state=0).fit(X[rows], y[rows])
    assert model.score(X[:200], y[:200]) > 0.95
    assert model.validation_ == ("rows" if n_copies == 1 else "copies")
    assert model.predict_proba(X[200:]).max(axis=1).mean() < 0.65


# ---- The link


@pytest.mark.parametrize("n_hidden", ["auto", 50])
def test_a_trend_goes_on_beyond_the_training_range(rng, n_hidden):
    X, T = rng.uniform(0, 10, (500, 1)), rng.uniform(10, 15, (1000, 1))
    model = elm(n_hidden=n_hidden).fit(X, 7 - 3 * X[:, 0] + rng.normal(0, 0.4, 500))
    assert rmse(7 - 3 * T[:, 0], model.predict(T)) < 0.5
    y, (low, high) = 7 - 3 * T[:, 0] + rng.normal(0, 0.4, 1000), model.predict_interval(T)
    assert np.mean((low < y) & (y < high)) > 0.85


@pytest.mark.parametrize(("n_columns", "density"), [(100, 1), (700, 1), (1500, 0.02)])
def test_a_wide_linear_target_is_fitted_as_by_ridge_regression(rng, n_columns, density):
    X = rng.normal(size=(5000, n_columns)) * (rng.random((5000, n_columns)) < density)
    y = X @ rng.normal(size=n_columns)
    y, X = y / y.std() + rng.normal(0, 0.2, 5000), csr_array(X) if density < 1 else X
    model, linear = elm().fit(X[:4000], y[:4000]), Ridge().fit(X[:4000], y[:4000])
    assert model.score(X[4000:], y[4000:]) > linear.score(X[4000:], y[4000:]) - 0.03
    assert 0.8 < model.validation_error_ / rmse(y[4000:], model.predict(X[4000:])) < 1.5


def test_many_small_levels_do_not_give_away_their_targets(rng):
    codes = rng.integers(1500, size=8000)
    X = pd.DataFrame({"shop": codes.astype(str), "id": rng.integers(1500, size=8000).astype(str)})
    truth = rng.normal(size=1500)[codes]
    y = truth + rng.normal(size=8000)
    model = elm().fit(X[:6000], y[:6000])
    assert rmse(truth[6000:], model.predict(X[6000:])) < 0.6  # 0.5 is the best that can be done
    assert model.validation_error_ == pytest.approx(rmse(y[6000:], model.predict(X[6000:])), 0.1)


def test_one_interaction_is_found_among_a_hundred_columns(rng):
    X = rng.normal(size=(4000, 100))
    y = X[:, 0] * X[:, 1] + X[:, 2]
    assert elm().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) > 0.85


# ---- A ridge for each target


def clean_and_noisy(rng, n_rows):
    X = rng.normal(size=(n_rows, 3))
    return X, np.c_[np.sin(X[:, 0]) * X[:, 1], rng.normal(size=n_rows), X[:, 2] + X[:, 0] ** 2]


def test_a_noisy_target_does_not_spoil_a_clean_one(rng):
    X, Y = clean_and_noisy(rng, 1600)
    together, alone = elm().fit(X[:600], Y[:600]), elm().fit(X[:600], Y[:600, 0])
    error = rmse(Y[600:, 0], together.predict(X[600:])[:, 0])
    assert error < 2 * rmse(Y[600:, 0], alone.predict(X[600:]))
    assert together.predict(X[600:])[:, 1].std() < 0.2
    assert together.alpha_ == together.alphas_.min() < 1e-3 * together.alphas_[1]


def ridge_solution(model, X, Y, T, weights=None):
    """scikit-learn's, on a plain network's hidden values."""
    ridge = Ridge(model.alphas_, solver="svd").fit(model.transform(X), Y, weights)
    return ridge.predict(model.transform(T))


@pytest.mark.parametrize("solver", ["svd", "gram"])
def test_each_target_keeps_its_ridge_in_streams_files_and_merges(rng, solver):
    X, Y = clean_and_noisy(rng, 500)
    Y[:, ::2] += rng.normal(0, 0.01, (500, 2))
    model = elm(n_hidden=40, init="normal", solver=solver).fit(X[:300], Y[:300])
    assert len(set(model.alphas_)) > 1
    assert_allclose(model.predict(X), ridge_solution(model, X[:300], Y[:300], X), atol=1e-6)

    halves = [model.empty_clone().partial_fit(X[k::2], Y[k::2]) for k in range(2)]
    merged = halves[0].merge(halves[1])
    restarted = pickle.loads(pickle.dumps(model))
    for rows in [slice(300, 301), slice(301, 306), slice(306, 500)]:
        model.partial_fit(X[rows], Y[rows])
        restarted = pickle.loads(pickle.dumps(restarted.partial_fit(X[rows], Y[rows])))
        expected = ridge_solution(model, X[: rows.stop], Y[: rows.stop], X)
        assert_allclose(model.predict(X), expected, atol=1e-6)
        assert_array_equal(restarted.predict(X), model.predict(X))
    assert_allclose(merged.predict(X), model.predict(X), atol=1e-6)

    model.set_params(alpha=2.0).partial_fit(X[:1], Y[:1])
    assert_array_equal(model.alphas_, [2, 2, 2])
    expected = ridge_solution(model, X, Y, X, weights=1 + (np.arange(500) == 0))
    assert_allclose(model.predict(X), expected, atol=1e-6)


# ---- Units


def test_an_easy_table_gets_a_small_model(tmp_path):
    for seed in range(5):
        model = ELMClassifier(random_state=seed).fit(*load_iris(return_X_y=True))
        model.export_c(tmp_path / "iris.c", "iris")
        assert (tmp_path / "iris.c").stat().st_size < 15_000


def test_a_flat_validation_curve_keeps_every_seed_on_the_8_bit_route(rng):
    X = rng.normal(size=(30_000, 12)).astype(np.float32)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(size=len(X)) > 0
    for seed in range(8):
        assert ELMClassifier(64, solver="gram8", random_state=seed).fit(X, y).solver_ == "gram8"


def test_a_radial_unit_is_a_gaussian_around_a_point_that_is_no_row(rng):
    X = rng.integers(3, size=(200, 2)).astype(float)
    model = elm(n_hidden=30, activation="rbf").fit(X, X[:, 0] * X[:, 1])
    T = rng.uniform(0, 2, (50, 2))
    terms = np.c_[np.ones(50), T, T**2]
    c, residuals, *_ = np.linalg.lstsq(terms, np.log(model.transform(T)), rcond=None)
    assert residuals.max() < 1e-9
    assert (c[3:] < 0).all()
    centres = -c[1:3] / (2 * c[3:])
    assert abs(centres - centres.round()).max(axis=0).min() > 1e-4
    with pytest.raises(AttributeError, match="radial"):
        _ = model.coefs_


@pytest.mark.parametrize("activation", ["tanh", "rbf", "sine"])
def test_kept_units_beat_drawn_ones_in_fits_and_streams(rng, activation):
    X = rng.uniform(-2, 2, (3000, 4))
    y = np.sin(2 * X[:, 0]) * X[:, 1] + np.abs(X[:, 2])
    errors = []
    for size in ({"n_hidden": 20}, {"n_hidden": 400, "n_keep": 20}):
        stream = elm(activation=activation, warmup_rows=1000, **size)
        for rows in np.split(np.arange(2000), 8):
            stream.partial_fit(X[rows], y[rows])
        models = [elm(activation=activation, **size).fit(X[:2000], y[:2000]), stream]
        assert [model.transform(X).shape[1] for model in models] == [20, 20]
        errors.append([rmse(y[2000:], model.predict(X[2000:])) for model in models])
    assert (np.divide(errors[1], errors[0]) < 0.9).all()


def test_more_units_cannot_be_kept_than_are_drawn(rng):
    with pytest.raises(ValueError, match="only 5 hidden units"):
        elm(n_hidden=5, n_keep=6).fit(*noisy_wave(rng, 50))
