"""Fits on Dask collections, against one process that has all the rows."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import shallownn.dask
from shallownn import ELMClassifier, ELMRegressor, MLPRegressor

N_ROWS = 6000


@pytest.fixture(autouse=True)
def _in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module")
def client():
    # Schedulers and workers serve HTTP even with no dashboard, so that gets an address too.
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def data():
    """Sorted by the first column, so that no partition is typical."""
    X = np.random.default_rng(0).normal(size=(N_ROWS, 3))
    X = X[X[:, 0].argsort()]
    return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2]


def fit_arrays(estimator, *arrays, **options):
    arrays = [da.from_array(array, chunks={0: 900}) for array in arrays]
    return shallownn.dask.fit(estimator, *arrays, **{"sample_rows": 500} | options)


def ridge_predictions(model, X, y, weights=1.0):
    """NumPy's weighted ridge regression on the model's hidden values, with a free bias."""
    H = np.column_stack([np.ones(len(X)), model.transform(X)])
    penalty = model.alpha_ * np.diag(np.arange(H.shape[1]) > 0)
    return H @ np.linalg.solve((H.T * weights) @ H + penalty, (H.T * weights) @ y)


def test_two_workers_give_the_predictions_of_one_process(client, data):
    X, y = data
    estimator = ELMRegressor(60, random_state=0)
    alone = fit_arrays(estimator, X, y)
    with dask.config.set(scheduler=client.get):
        model = fit_arrays(estimator, X, y)
    executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(executed) == 2 and all(executed.values())

    assert model.n_samples_seen_ == N_ROWS and model.score(X, y) > 0.9
    assert_allclose(model.predict(X), alone.predict(X), 0, 1e-8)
    assert_allclose(model.predict(X), model.empty_clone().partial_fit(X, y).predict(X), 0, 1e-8)


def test_two_workers_unite_the_text_labels_of_a_frame(client, data):
    X = pd.DataFrame(data[0], columns=["a", "b", "c"])
    names = np.array(["low", "middle", "high"], object)[np.digitize(X["a"], [-0.5, 0.5])]
    names[3000] = "rare"
    frame = dd.from_pandas(X.assign(name=names), npartitions=5)
    estimator = ELMClassifier(30, alpha=0.1, init="normal", random_state=0)
    with dask.config.set(scheduler=client.get):
        model = shallownn.dask.fit(estimator, frame[list(X)], frame["name"], sample_rows=300)

    assert model.feature_names_in_.tolist() == ["a", "b", "c"]
    assert model.classes_.tolist() == ["high", "low", "middle", "rare"]
    targets = np.where(names[:, None] == model.classes_, 1.0, -1.0)
    assert_allclose(model.decision_function(X), ridge_predictions(model, X, targets), 0, 1e-8)


def test_weights_and_several_targets_give_numpys_solution(data):
    X, y = data
    Y = np.column_stack([y, X[:, 1] ** 2])
    weights = np.random.default_rng(1).integers(0, 3, N_ROWS)
    weights[:900] = 0
    model = fit_arrays(ELMRegressor(30, alpha=0.1, init="normal", random_state=0), X, Y, weights)
    assert_allclose(model.predict(X), ridge_predictions(model, X, Y, weights), 0, 1e-8)


def test_the_sample_is_small_and_comes_from_every_partition(data, monkeypatch):
    X, y = data
    samples = []
    fit = ELMRegressor.fit
    monkeypatch.setattr(ELMRegressor, "fit", lambda m, x, *a: samples.append(x.x) or fit(m, x, *a))
    fit_arrays(ELMRegressor(10, random_state=0), X, y, sample_rows=600)
    (sample,) = samples
    partitions = np.searchsorted(X[:, 0], sample[:, 0]) // 900
    assert_allclose(np.bincount(partitions), [90] * 6 + [60], atol=1)


def test_a_column_and_a_class_that_a_sample_would_miss_are_learnt(data):
    X, _ = data
    is_rare = np.isin(np.arange(N_ROWS), [10, 2000, 5000])
    X[:, 2] = 100.0 * is_rare
    X[::7, 1:] = np.nan
    estimator = ELMClassifier(30, alpha=1e-3, missing="mean", random_state=0)
    model = fit_arrays(estimator, X, is_rare, sample_rows=50)
    assert_array_equal(model.predict(X), is_rare)


def test_the_levels_of_all_the_partitions_have_one_meaning(data):
    towns = np.repeat(["Oslo", "Bern", "Lima"], N_ROWS // 3)
    frame = pd.DataFrame({"size": data[0][:, 1], "town": towns, "zone": np.arange(N_ROWS) % 2 * 7})
    y = frame["size"] + 5 * (towns == "Bern") + frame["zone"]
    estimator = ELMRegressor(40, categorical_features=["zone"], random_state=0)
    model = shallownn.dask.fit(estimator, dd.from_pandas(frame, 6), dd.from_pandas(y, 6))
    assert model.categories_ == {1: ["Bern", "Lima", "Oslo"], 2: ["0", "7"]}
    assert model.score(frame, y) > 0.99


def test_the_partitioning_does_not_matter_once_the_sample_is_all_the_rows(data):
    X, y = (values[:600] for values in data)
    estimator = ELMRegressor(20, alpha=0.1, random_state=0)
    expected = shallownn.dask.fit(estimator, da.from_array(X), da.from_array(y)).predict(X)
    blocks = da.from_array(X, chunks=((100, 0, 500), (2, 1)))
    frame = dd.from_pandas(pd.DataFrame(data[0]).assign(y=data[1]), npartitions=12)
    frame = frame[frame[0] <= X[-1, 0]]  # of unknown sizes, and mostly empty
    for features, targets in [
        (blocks, da.from_array(y, chunks=70)),
        (frame[[0, 1, 2]], frame["y"]),
        (frame[[0, 1, 2]].values, frame["y"].values),
    ]:
        model = shallownn.dask.fit(estimator, features, targets)
        assert_allclose(model.predict(X), expected, 0, 1e-8)


def test_the_result_is_an_ordinary_new_estimator(data):
    X, y = data
    estimator = ELMRegressor(10, random_state=0)
    model = fit_arrays(estimator, X.astype(np.float32), y)
    assert not hasattr(estimator, "n_features_in_")
    assert model.get_params() == estimator.get_params() and model.precision_ == np.float32
    before = model.predict(X[:1])
    assert model.partial_fit(X[:1], y[:1] + 100).predict(X[:1]) > before


@pytest.mark.parametrize(
    ("estimator", "error", "words"),
    [
        (MLPRegressor(), TypeError, "only an ELM"),
        (ELMRegressor(forgetting=0.99), ValueError, "forgetting"),
        (ELMClassifier(class_weight="balanced"), ValueError, "balanced"),
    ],
)
def test_models_that_cannot_be_merged_are_refused(data, estimator, error, words):
    with pytest.raises(error, match=words):
        fit_arrays(estimator, *data)


def test_bad_data_is_refused(data):
    X, y = data
    estimator = ELMRegressor(10, random_state=0)
    with pytest.raises(TypeError, match="Dask array or frame"):
        shallownn.dask.fit(estimator, X, y)
    with pytest.raises(ValueError, match="partitioned alike"):
        fit_arrays(estimator, X, y[:1000])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        fit_arrays(estimator, X, y[:-1])
    with pytest.raises(ValueError, match="no rows"):
        fit_arrays(estimator, X, y, np.zeros(N_ROWS))
    with pytest.raises(ValueError, match="sample_rows"):
        fit_arrays(estimator, X, y, sample_rows=0)
    X[4321, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        fit_arrays(estimator, X, y)


def test_the_names_of_the_targets_are_kept(blobs):
    frame = pd.DataFrame(blobs[0], columns=list("abuv"))
    parts = dd.from_pandas(frame, npartitions=2)
    model = shallownn.dask.fit(ELMRegressor(8), parts[["a", "b"]], parts[["u", "v"]])
    with pytest.raises(ValueError, match="same order"):
        model.score(frame[["a", "b"]], frame[["v", "u"]])
