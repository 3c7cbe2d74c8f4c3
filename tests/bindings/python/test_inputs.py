"""Data in every form that people hold it, and data that must be refused."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from conftest import scores
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor, Perceptron


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), X.dtype, offset=1).reshape(X.shape)


VIEWS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "slices": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "frame": pd.DataFrame,
    "csr": sparse.csr_array,
}
CONVERSIONS = {
    "list": np.ndarray.tolist,
    "swapped": lambda X: X.astype(X.dtype.newbyteorder()),
    "unaligned": unaligned,
    "objects": lambda X: X.astype(object),
    "int16": lambda X: X.astype(np.int16),
    "int32": lambda X: X.astype(np.int32),
    "uint8": lambda X: X.astype(np.uint8),
    "coo": sparse.coo_matrix,
    "csr64": lambda X: sparse.csr_array(
        (X.ravel(), np.tile(np.arange(4), len(X)), 4 * np.arange(len(X) + 1))
    ),
}


@pytest.mark.parametrize("form", VIEWS | CONVERSIONS)
def test_every_form_gives_the_same_model(form, blobs):
    X, y = np.abs(np.rint(4 * blobs[0])), blobs[1]
    given = (VIEWS | CONVERSIONS)[form](X)
    model = ELMRegressor(12, alpha=1, init="normal", random_state=0)
    assert_allclose(model.fit(given, y).predict(given), model.fit(X, y).predict(X), atol=1e-8)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("form", VIEWS)
def test_arrays_are_not_copied(form, dtype):
    X = np.random.default_rng(0).normal(size=(2000, 200)).astype(dtype)
    y = (X[:, 0] > 0).astype(int)
    given = VIEWS[form](X)
    model = Perceptron(max_iter=1).fit(given, y)  # whatever is imported on first use

    tracemalloc.start()
    model.fit(given, y).partial_fit(given, y).predict_proba(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 8
    assert model.precision_ == dtype


@pytest.mark.parametrize(
    "labels",
    [
        np.array([-1, 1]),
        np.array([3, 7, 42], np.int8),
        np.array([5, 1000000, 2**62 + 1]),
        np.array([0, 2**63 - 1], np.uint64),
        np.array([-2.0, 0.0, 9.0], np.float32),
        np.array([False, True]),
        np.array(["", "10", "9"]),
        np.array(["zèbre", "猫"], object),
    ],
    ids=str,
)
def test_labels_come_back_as_given(classifier, labels, blobs):
    X, y = blobs[0], labels[::-1][blobs[1] % len(labels)]
    classifier.fit(X, y)
    assert_array_equal(classifier.classes_, labels, strict=True)
    assert_array_equal(classifier.predict(X), y, strict=True)
    assert_array_equal(labels[classifier.predict_proba(X).argmax(axis=1)], y)


@pytest.mark.parametrize("dtype", ["string", "category"])
def test_a_frame_with_text_labels(classifier, dtype, blobs):
    frame = pd.DataFrame(blobs[0], columns=list("abcd"))
    y = pd.Series(np.array(["x", "y", "z"])[blobs[1]], dtype=dtype)
    assert classifier.fit(frame, y).predict(frame).tolist() == y.tolist()
    with pytest.raises(ValueError, match="same order"):
        classifier.predict(frame[list("bacd")])
    assert not hasattr(classifier.fit(*blobs), "feature_names_in_")


@pytest.mark.parametrize("kind", [ELMClassifier, MLPClassifier])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_multilabel(kind, form, blobs):
    X, y = blobs[0], np.column_stack([blobs[1] > 0, blobs[1] < 2])
    model = kind(random_state=0).fit(X, form(y))
    assert_array_equal(model.predict(X), y, strict=True)
    assert_array_equal(model.predict_proba(X) > 0.5, y)


def test_float32_features_do_not_round_float64_targets(blobs):
    X, y = blobs[0].astype(np.float32), np.column_stack([1e9 + blobs[1], -blobs[1]])
    assert ELMRegressor(random_state=0).fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize("labels", [np.array([4, 9]), np.array(["rare", "usual"])], ids=str)
def test_class_weights_are_row_weights(labels):
    rng = np.random.default_rng(0)
    is_usual = np.arange(400) >= 40
    X, y = rng.normal(size=(400, 2)) + is_usual[:, None], labels[is_usual.astype(int)]
    model = ELMClassifier(10, alpha=1, init="normal", random_state=0)
    wanted = clone(model).fit(X, y, np.where(is_usual, 5 / 9, 5)).decision_function(X)
    for class_weight in ("balanced", {labels[0]: 5, labels[1]: 5 / 9}):
        model.set_params(class_weight=class_weight).fit(X, y)
        assert_allclose(model.decision_function(X), wanted, atol=1e-8)


def test_missing_values_take_the_training_mean(estimator, blobs):
    X, y = blobs
    X[::7, 1] = np.nan
    estimator.set_params(missing="mean").fit(X, y)
    filled = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    assert_allclose(estimator.predict(X), estimator.predict(filled), atol=1e-9)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_refused_call_names_the_place_and_changes_nothing(estimator, value, blobs):
    X, y = blobs
    estimator.set_params(missing="error" if np.isnan(value) else "auto")
    before = estimator.fit(X, y).predict(X)
    spoilt = X.copy()
    spoilt[17, 2] = value
    for call in (
        lambda: estimator.fit(spoilt[:, :3], y),
        lambda: estimator.partial_fit(spoilt, y),
        lambda: estimator.predict(spoilt),
    ):
        with pytest.raises(ValueError, match="row 17, column 2"):
            call()
    assert_array_equal(estimator.predict(X), before)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], "only one class"),
        ([0.5, 1, 2], "Unknown label type"),
        ([0, 1, np.nan], "NaN"),
        ([0, 1], "3 rows, but y has 2"),
        (np.array(["a", None, "b"]), "None"),
        (["a", "b\0c", "d"], "null"),
        (np.array([0, 1, 2**63], np.uint64), "int64 cannot hold"),
        (np.zeros((3, 2, 2)), "dimensions"),
    ],
)
def test_bad_labels(classifier, y, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(np.eye(3), y)
    with pytest.raises(NotFittedError):
        classifier.predict(np.eye(3))


def test_a_damaged_csr_matrix_is_refused(blobs):
    model = Perceptron().fit(*blobs)
    X = sparse.csr_array(blobs[0])
    X.indices[5] = 4
    with pytest.raises(ValueError, match="column 4 in row 1"):
        model.predict(X)
    X.indices = X.indices[:9]
    with pytest.raises(ValueError, match="differ in size"):
        model.predict(X)


def test_a_network_of_given_layers_needs_no_training():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    layers = [([[1, 1], [1, 1]], [-0.5, -1.5]), ([[1], [-1]], -1)]
    xor = MLPClassifier(activation="sign")
    assert xor.set_layers(layers).predict(X).tolist() == [-1, 1, 1, -1]
    assert xor.set_layers(layers, ["even", "odd"]).predict(X[:2]).tolist() == ["even", "odd"]
    assert MLPRegressor(activation="relu").set_layers(layers).predict(X[3:]).tolist() == [0]
    with pytest.raises(ValueError, match="whole MLPClassifier"):
        xor.set_layers(layers[:1])


def test_the_weights_are_in_the_callers_units(blobs):
    X, y = 100 + 50 * blobs[0], 1000 * blobs[1]
    model = MLPRegressor(6, "tanh", max_iter=3).fit(X, y)
    (first, second), (first_biases, second_biases) = model.coefs_, model.intercepts_
    wanted = np.tanh(X @ first + first_biases) @ second + second_biases
    assert_allclose(model.predict(X), wanted[:, 0], atol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        first[0, 0] = 0


def test_a_column_that_is_not_numeric_is_named():
    frame = pd.DataFrame({"size": [1.0, 2, 3, 4]})
    dates = pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-04"])
    for column in (dates, dates - dates[0]):
        with pytest.raises(ValueError, match=r"column 'odd'.* is not numeric"):
            ELMClassifier().fit(frame.assign(odd=column), [0, 1, 0, 1])
    with pytest.raises(ValueError, match=r"timedelta64.* is not numeric"):
        ELMRegressor().fit(frame, dates - dates[0])


def test_a_missing_category_or_label_is_reported():
    frame = pd.DataFrame({"size": [1, 2, 3, 4], "grade": pd.Categorical([1, None, 2, 1])})
    with pytest.raises(ValueError, match=r"NaN at row 1, column 1 \('grade'\); to accept it"):
        ELMClassifier(missing="error").fit(frame.astype(float), [0, 1, 0, 1])
    assert ELMClassifier().fit(frame, [0, 1, 0, 1]).categories_ == {1: ["1", "2"]}
    assert frame.dtypes["grade"] == "category"
    with pytest.raises(ValueError, match=r"missing label .* at row 2"):
        ELMClassifier().fit(frame[["size"]], pd.Series(["a", "b", None, "a"]))


def test_a_mistyped_class_weight_is_refused():
    with pytest.raises(ValueError, match="'Yes'"):
        Perceptron(class_weight={"Yes": 9}).fit([[0], [1]], ["no", "yes"])


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int32])
def test_masked_cells_are_missing_values(estimator, dtype, blobs):
    X, y = blobs[0].astype(dtype), blobs[1]
    mask = np.random.default_rng(0).random(X.shape) < 0.1
    masked = np.ma.array(np.where(mask, 999, X), mask=mask)
    holed = X.astype(np.float64 if dtype is np.int32 else dtype)
    holed[mask] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        estimator.set_params(missing="error").fit(masked, y)

    def learnt(x):
        validation = {"X_val": x, "y_val": y} if "MLP" in repr(estimator) else {}
        estimator.set_params(missing="mean").fit(x, y, **validation)
        error = getattr(estimator, "validation_error_", 0)
        estimator.partial_fit(x, y)
        return error, scores(estimator, x), estimator.predict(x), estimator.predict(list(x))

    for got, wanted in zip(learnt(masked), learnt(holed), strict=True):
        assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("method", ["fit", "partial_fit", "score"])
def test_masked_targets_and_weights_are_refused(estimator, method, blobs):
    X, y = blobs
    call, mask = getattr(estimator.fit(X, y), method), np.arange(300) == 7
    with pytest.raises(ValueError, match="y is masked at row 7"):
        call(X, np.ma.array(y, mask=mask))
    with pytest.raises(ValueError, match="sample_weight is masked at row 7"):
        call(X, y, sample_weight=np.ma.array(np.ones(300), mask=mask))
    call(np.ma.array(X), np.ma.array(y, mask=False), sample_weight=np.ma.ones(300))
