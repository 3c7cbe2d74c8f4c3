"""What must hold of every export. A test class derives from `ExportContract` and runs its own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import is_classifier

from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor, Perceptron

ACTIVATIONS = ["identity", "sign", "tanh", "logistic", "relu"]
PRECISIONS = ["float32", "float64"]
TASKS = ["binary", "multiclass", "multilabel", "regress"]
NETWORKS = [("perceptron", None, task) for task in TASKS[:2]] + [
    (kind, activation, task)
    for kind in ("mlp", "elm")
    for activation in ACTIVATIONS
    for task in TASKS
]
NETWORKS += [("elm", activation, task) for activation in ("sine", "rbf") for task in TASKS[1::2]]
KINDS = ["perceptron", "mlp", "elm"]
DEFAULTS = list(dict.fromkeys((kind, task) for kind, _, task in NETWORKS))
HOSTILE_NAMES = [
    '"}; int injected; const char *rest[] = {"',
    "*/ #error comment /*",
    "line\n#error newline",
    "backslash\\",
    "trigraph??/",
    "%s%n@_predict",
    "\x017 \x7f é 温度",
    "",
]


class Answer(NamedTuple):
    scores: np.ndarray
    labels: np.ndarray | None = None
    probabilities: np.ndarray | None = None


def make_data(task, n_features=5):
    """Columns of many sizes and offsets, the last of them constant."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(200, n_features))
    values = np.column_stack([z[:, 0] + z[:, 1] * z[:, 2], z[:, 1] - z[:, 0], np.sin(z[:, 3])])
    y = {
        "binary": np.where(values[:, 0] > 0, 1_000_000, 5),
        "multiclass": np.array([-3, 7, 2**40])[values.argmax(axis=1)],
        "multilabel": (values > 0).astype(int),
        "regress": values * [1, 1e3, 1e-3] + [0, 50, -1],
    }[task]
    X = (z + rng.normal(size=n_features)) * 10.0 ** rng.integers(-6, 6, n_features)
    X[:, -1] = 14.62
    return X, y


def make_model(kind, activation, task, **parameters):
    parameters = {"random_state": 0, "n_jobs": 1} | parameters
    if kind == "perceptron":
        return Perceptron(max_iter=5, **parameters)
    if kind == "mlp":
        mlp = MLPRegressor if task == "regress" else MLPClassifier
        return mlp((7, 19), activation, max_iter=10, **parameters)
    elm = ELMRegressor if task == "regress" else ELMClassifier
    init = "normal" if activation == "sign" else "data"  # only plain weights show a sign's margin
    return elm(20, activation, init=init, **{"alpha": 0.01} | parameters)


def make_default(kind, task, **parameters):
    """A model that chooses its own encoder and layers."""
    parameters = {"random_state": 0, "n_jobs": 1} | parameters
    if kind == "perceptron":
        return Perceptron(**parameters)
    if kind == "mlp":
        return (MLPRegressor if task == "regress" else MLPClassifier)(max_iter=10, **parameters)
    return (ELMRegressor if task == "regress" else ELMClassifier)(40, alpha=0.01, **parameters)


def make_table(task, has_categories=True):
    """Rows to train on, with gaps, a tail and a sentinel; their targets; and stranger rows."""
    rng = np.random.default_rng(2)
    X, y = make_data(task)
    X = pd.DataFrame(X, columns=list("abcde"))
    X["tail"] = np.exp(3 * rng.normal(size=len(X)))
    X["sentinel"] = np.where(rng.random(len(X)) < 0.1, -9999, rng.random(len(X)))
    X.loc[::7, ["a", "tail"]] = np.nan
    new = pd.concat([X[:20], X[:5] * 1.5, X[:5] * 1e9, X[:5] * -1e9, X[:1] * np.nan])
    if has_categories:
        levels = {"few": ["x", "y", None], "many": [f"level {k}" for k in range(60)]}
        for place, (name, known) in enumerate(levels.items()):
            X.insert(3 * place, name, rng.choice(np.array(known, object), len(X)))
            new.insert(3 * place, name, np.resize(np.array([None, "new", *known]), len(new)))
    return X, y, new


def as_records(frame):
    """The cells as a CSV file holds them."""
    return (
        frame.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell)).to_numpy(object)
    )


def rounding(model):
    return 100 * np.finfo(model.precision_).eps


def scores_of(model, X):
    scores = model.decision_function(X) if is_classifier(model) else model.predict(X)
    return scores.reshape(len(X), -1)


def size_of_terms(model, X):
    """What each score's rounding goes by: the products that it sums, but not its offset."""
    if not hasattr(model, "coefs_"):  # its terms are hidden, but go by the spread of its scores
        return 10 * np.ptp(scores_of(model, X), axis=0)
    inputs = X - np.nanmean(X, axis=0) if isinstance(model, Perceptron) else model.transform(X)
    return np.nanmax(abs(inputs) @ abs(model.coefs_[-1]), axis=0)


def clear_of_sign_changes(model, X):
    """The rows in which no sign unit is within rounding of zero."""
    is_clear = np.ones(len(X), bool)
    if getattr(model, "activation", None) == "sign":
        for weights, biases in zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True):
            X = X @ weights + biases
            is_clear &= (abs(X) > rounding(model)).all(axis=1)
            X = np.sign(X)
    assert is_clear.mean() > 0.9
    return is_clear


class ExportContract:
    def run(self, model, X) -> Answer:
        """X is an array of numbers, or a frame, which goes in as text if it has categories."""
        raise NotImplementedError

    def assert_matches(self, model, X):
        X = X[clear_of_sign_changes(model, X)]
        answer = self.run(model, X)
        scores = scores_of(model, X)
        assert answer.scores.shape == scores.shape
        error = abs(answer.scores - scores) - 2 * np.spacing(abs(scores))
        assert (error / size_of_terms(model, X)).max() <= rounding(model)
        if is_classifier(model):
            assert_array_equal(answer.labels, model.predict(X))
            assert_allclose(answer.probabilities, model.predict_proba(X), 0, 10 * rounding(model))

    @pytest.mark.parametrize("precision", PRECISIONS)
    @pytest.mark.parametrize(("kind", "activation", "task"), NETWORKS)
    def test_every_network_matches_the_library(self, kind, activation, task, precision):
        X, y = make_data(task)
        model = make_model(kind, activation, task, precision=precision).fit(X[:150], y[:150])
        assert model.precision_ == precision
        self.assert_matches(model, X)

    @pytest.mark.parametrize("has_categories", [False, True])
    @pytest.mark.parametrize("precision", PRECISIONS)
    @pytest.mark.parametrize(("kind", "task"), DEFAULTS)
    def test_raw_tables_match_the_library(self, kind, task, precision, has_categories):
        X, y, new = make_table(task, has_categories)
        model = make_default(kind, task, precision=precision).fit(X, y)
        assert not hasattr(model, "coefs_")
        self.assert_matches(model, X)
        self.assert_matches(model, new)

    @pytest.mark.parametrize("kind", KINDS)
    def test_tables_under_missing_mean(self, kind):
        X, y, new = make_table("binary")
        self.assert_matches(make_default(kind, "binary", missing="mean").fit(X, y), new)

    @pytest.mark.parametrize("kind", KINDS)
    def test_levels_stay_text_and_may_be_missing_where_numbers_may_not(self, kind):
        X = pd.DataFrame({"name": HOSTILE_NAMES * 10})
        model = make_default(kind, "multiclass").fit(X, np.arange(len(X)) % len(HOSTILE_NAMES))
        self.assert_matches(model, pd.DataFrame({"name": [*HOSTILE_NAMES, "line", "é"]}))
        X = X[X["name"] != ""]
        model.fit(X, np.arange(len(X)) % 7)
        self.assert_matches(model, pd.DataFrame({"name": [None, *X["name"][:7]]}))

    @pytest.mark.parametrize("kind", KINDS)
    def test_levels_that_a_stream_met_later(self, kind):
        X, y, new = make_table("binary")
        model = make_default(kind, "binary").fit(X, y)
        X.loc[:50, ["few", "many"]] = "new"
        self.assert_matches(model.partial_fit(X, y), new)

    @pytest.mark.parametrize("is_plain", [False, True])
    def test_sparse_rows_with_columns_that_were_never_used(self, is_plain):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(200, 300)) * (rng.random((200, 300)) < 0.01)
        X[:, 100:200] = 0
        X[::9, 7] = 0 if is_plain else np.nan
        model = make_model("mlp", "relu", "binary") if is_plain else make_default("mlp", "binary")
        model.fit(csr_array(X), np.arange(200) % 2)
        X[:20, 100:200] = 1
        self.assert_matches(model, X)

    @pytest.mark.parametrize("precision", PRECISIONS)
    def test_a_sparse_hidden_layer(self, precision):
        X, y = make_data("multiclass", n_features=400)
        model = make_model("elm", "tanh", "multiclass", precision=precision).fit(X, y)
        assert (model.set_params(scale=False).fit(X, y).coefs_[0] != 0).mean() < 0.25
        model.set_params(scale=True).fit(X, y)
        self.assert_matches(model, X)

    @pytest.mark.parametrize("activation", ["tanh", "rbf"])
    def test_kept_units_and_a_layer_of_the_librarys_own_size(self, activation):
        X, y, new = make_table("regress")
        for size in ({"n_hidden": 60, "n_keep": 7}, {}):
            model = ELMRegressor(activation=activation, random_state=0, **size).fit(X, y[:, 0])
            self.assert_matches(model, new)

    @pytest.mark.parametrize("kind", KINDS)
    def test_missing_features_take_the_mean(self, kind):
        X, y = make_data("binary")
        X[np.random.default_rng(1).random(X.shape) < 0.2] = np.nan
        X[0] = np.nan
        self.assert_matches(make_model(kind, "tanh", "binary", missing="mean").fit(X, y), X)

    @pytest.mark.parametrize("precision", PRECISIONS)
    @pytest.mark.parametrize(
        ("kind", "task"), [("perceptron", "binary"), ("mlp", "regress"), ("elm", "regress")]
    )
    def test_timestamps_lose_no_accuracy(self, kind, task, precision):
        X, y = make_data(task)
        X[:, 0] = 1.7e9 + X[:, 0] / X[:, 0].std()
        y = y + 1e6
        self.assert_matches(make_model(kind, "tanh", task, precision=precision).fit(X, y), X)

    @pytest.mark.parametrize("precision", PRECISIONS)
    def test_far_rows_and_wild_values_are_limited_as_in_the_library(self, precision):
        X, y = make_data("multiclass")
        X[0, 1] *= 1e9
        model = make_model("mlp", "relu", "multiclass", precision=precision).fit(X, y)
        self.assert_matches(model, X)
        self.assert_matches(model, X * 1e300 / abs(X).max())

    def test_an_unscaled_model(self):
        X, y = make_data("regress")
        X = X / abs(X).max(axis=0)
        self.assert_matches(make_model("elm", "tanh", "regress", scale=False).fit(X, y), X)

    def test_a_stream_that_has_seen_one_class(self):
        X, _ = make_data("binary")
        answer = self.run(ELMClassifier(5).partial_fit(X[:3], [7, 7, 7]), X)
        assert_array_equal(answer.labels, np.full(len(X), 7))
        assert_array_equal(answer.probabilities, np.ones((len(X), 1)))

    def test_the_extreme_labels(self):
        labels = np.array([-(2**63), 2**63 - 1])
        model = Perceptron().set_layers([([[1.0]], [0.0])], labels)
        assert_array_equal(self.run(model, np.array([[-1.0], [1.0]])).labels, labels)

    @pytest.mark.parametrize("precision", PRECISIONS)
    def test_a_score_of_exactly_zero_has_the_lower_label_everywhere(self, precision):
        model = Perceptron(precision=precision).set_layers([([[0.5], [-0.25]], [-1.0])], [3, 8])
        X = np.array([[3.0, 2.0], [4.0, 2.0], [2.0, 2.0]])
        answer = self.run(model, X)
        assert_array_equal(answer.scores, [[0], [0.5], [-0.5]])
        assert answer.labels.tolist() == model.predict(X).tolist() == [3, 8, 3]
        assert model.predict(X[:1]) == 3
        assert_array_equal(answer.probabilities[0], [0.5, 0.5])

    def test_the_sign_of_zero_is_zero_and_a_tie_goes_to_the_lower_label(self):
        layers = [([[1.0]], [-2.0]), ([[-4.0, 0.0, 4.0]], [0.0, 1.0, 1.0])]
        model = MLPClassifier((1,), "sign").set_layers(layers)
        X = np.array([[1.0], [2.0], [3.0]])
        answer = self.run(model, X)
        assert_array_equal(answer.scores[1], [0, 1, 1])
        assert answer.labels.tolist() == model.predict(X).tolist() == [0, 1, 2]
