"""The exported C, compiled strictly and called through ctypes."""

import ctypes
import itertools
import subprocess

import numpy as np
import pandas as pd
import pytest
from exports import (
    HOSTILE_NAMES,
    Answer,
    ExportContract,
    as_records,
    make_data,
    make_default,
    make_model,
    make_table,
)
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier

from shallownn import ELMClassifier, MLPClassifier, MLPRegressor

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Wshadow", "-Wconversion"]


def compile_model(model, path, *flags, prefix="model"):
    source = path.with_suffix(".c")
    model.export_c(source, prefix)
    subprocess.run(["cc", *STRICT, source, *flags, "-o", path], check=True)
    return path


def load(model, path):
    return ctypes.CDLL(str(compile_model(model, path, "-shared", "-fPIC", "-lm")))


def symbols(path, *flags):
    listing = subprocess.run(["nm", "-P", *flags, path], check=True, capture_output=True, text=True)
    return {line.split()[0] for line in listing.stdout.splitlines()}


def predict(library, *arrays):
    pointers = [None if a is None else ctypes.c_void_p(a.ctypes.data) for a in arrays]
    return library.model_predict(*pointers)


def code_of(library, column, level):
    function = library.model_category_code
    function.argtypes, function.restype = [ctypes.c_long, ctypes.c_char_p], ctypes.c_double
    return function(column, None if level is None else level.encode())


def features_of(library, model, X):
    if not model.categories_:
        return np.ascontiguousarray(X)

    def read(column, text):
        return code_of(library, column, text) if column in model.categories_ else text or "nan"

    return np.array([[float(read(*cell)) for cell in enumerate(row)] for row in as_records(X)])


class TestExportedC(ExportContract):
    @pytest.fixture(autouse=True)
    def _name_libraries(self, tmp_path):
        self.paths = (tmp_path / f"model{i}.so" for i in itertools.count())

    def run(self, model, X):
        library = load(model, next(self.paths))
        n_classes = len(model.classes_) if is_classifier(model) else 1
        labels = np.zeros((len(X), 1), np.int64)
        scores = np.full((len(X), model.n_outputs_), np.nan)
        probabilities = np.full((len(X), n_classes), np.nan)
        for row in zip(features_of(library, model, X), labels, scores, probabilities, strict=True):
            assert predict(library, *row) == 0
        is_multilabel = is_classifier(model) and model.predict(X[:1]).ndim == 2
        return Answer(scores, scores > 0 if is_multilabel else labels[:, 0], probabilities)


@pytest.mark.parametrize(("missing", "status_of_nan"), [("error", 1), ("mean", 0)])
def test_features_that_are_not_finite_are_refused(tmp_path, missing, status_of_nan):
    X, y = make_data("binary")
    model = make_model("elm", "sign", "binary", missing=missing).fit(X, y)
    library = load(model, tmp_path / "model.so")
    for value, status in [(1.0, 0), (np.nan, status_of_nan), (np.inf, 1), (-np.inf, 1)]:
        X[0, -1] = value
        assert predict(library, X[0], None, None, None) == status


def test_a_text_gives_the_code_of_its_level_in_its_own_column(tmp_path):
    X, y, _ = make_table("binary")
    model = make_default("elm", "binary").fit(X, y)
    library = load(model, tmp_path / "model.so")
    for column, levels in model.categories_.items():
        assert [code_of(library, column, level) for level in levels] == list(range(len(levels)))
    assert [code_of(library, 0, level) for level in ("level 1", "xx", "X", "é")] == [-1] * 4
    assert np.isnan([code_of(library, 0, ""), code_of(library, 0, None)]).all()
    assert [code_of(library, column, "x") for column in (-1, 1, 99)] == [np.inf] * 3


@pytest.mark.parametrize("has_gaps", [False, True])
def test_cells_that_the_library_refuses_are_refused(tmp_path, has_gaps):
    X, y, _ = make_table("binary")
    X = X if has_gaps else X.dropna()
    model = make_default("mlp", "binary").fit(X, y[X.index])
    library = load(model, tmp_path / "model.so")
    cells = [("few", code, 0) for code in (np.nan, -1, -7, 1e300)]
    cells += [("few", code, 1) for code in (0.5, -0.5, np.inf)]
    cells += [("tail", np.nan, int(not has_gaps)), ("tail", -np.inf, 1)]
    for name, value, status in cells:
        row = np.where(X.columns == name, value, 0.0)
        assert predict(library, row, None, None, None) == status


@pytest.mark.parametrize("has_categories", [False, True])
def test_tables_need_only_libm_and_only_categories_add_a_function(tmp_path, has_categories):
    X, y, _ = make_table("regress", has_categories)
    model = make_default("mlp", "regress").fit(X, y)
    path = compile_model(model, tmp_path / "model.o", "-c", "-O2", "-fno-stack-protector")
    # A compiler may turn any loop that fills an array into memset.
    assert symbols(path, "-u") <= {"floor", "memset"}
    added = symbols(path, "-g", "--defined-only") - {"model_predict", "model_feature_names"}
    assert added == ({"model_category_code"} if has_categories else set())


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_constants_are_exact(tmp_path, precision):
    limits = np.finfo(precision)
    weights = np.array([0.1, -1 / 3, 0, limits.max, limits.smallest_subnormal], precision)
    layers = [([[1.0]], [0.0]), ([weights], np.zeros(5))]
    model = MLPRegressor((1,), "identity", precision=precision).set_layers(layers)
    scores = np.empty(5)
    predict(load(model, tmp_path / "model.so"), np.ones(1), None, scores, None)
    assert_array_equal(scores, weights)


def test_names_stay_text_whatever_they_contain(tmp_path):
    count = len(HOSTILE_NAMES)
    X = pd.DataFrame(np.eye(count), columns=HOSTILE_NAMES)
    model = ELMClassifier(8, random_state=0).fit(X, np.array(HOSTILE_NAMES))
    library = load(model, tmp_path / "model.so")

    def texts(symbol):
        return [name.decode() for name in (ctypes.c_char_p * count).in_dll(library, symbol)]

    assert texts("model_feature_names") == HOSTILE_NAMES
    label = np.zeros(1, np.int64)
    for row, expected in zip(np.eye(count), model.predict(X), strict=True):
        predict(library, row, label, None, None)
        assert texts("model_label_names")[label[0]] == expected
    assert "injected" not in symbols(tmp_path / "model.so")


@pytest.mark.parametrize("optimization", ["-O0", "-O2"])
def test_a_16_64_26_network_is_an_object_under_16_kb_that_needs_only_libm(tmp_path, optimization):
    X = np.random.default_rng(0).normal(size=(260, 16)).astype(np.float32)
    model = MLPClassifier((64,), "tanh", max_iter=2).fit(X, np.arange(260) % 26)
    assert [weights.shape for weights in model.coefs_] == [(16, 64), (64, 26)]
    flags = "-c", optimization, "-fno-stack-protector"
    path = compile_model(model, tmp_path / "letters.o", *flags, prefix="letters")
    assert path.stat().st_size < 16_000
    assert symbols(path, "-u") <= {"exp", "fabs", "tanhf"}
    assert symbols(path, "-g", "--defined-only") == {"letters_predict", "letters_labels"}
    lines = path.with_suffix(".c").read_text().splitlines()
    assert [line for line in lines if "#include" in line] == ["#include <math.h>"]


def test_two_models_share_a_translation_unit(tmp_path):
    X, y, _ = make_table("binary")
    for kind in ("mlp", "elm"):
        make_default(kind, "binary").fit(X, y).export_c(tmp_path / f"{kind}.c", kind)
    (tmp_path / "both.c").write_text('#include "mlp.c"\n#include "elm.c"\n')
    subprocess.run(["cc", *STRICT, "-c", "both.c"], cwd=tmp_path, check=True)
    assert {"mlp_predict", "elm_predict"} <= symbols(tmp_path / "both.o")
