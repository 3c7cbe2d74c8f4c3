"""The exported graph, checked by onnx and run by ONNX Runtime."""

import json
import os

import numpy as np
import onnx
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
from sklearn.exceptions import NotFittedError

from shallownn import ELMClassifier

# ONNX Runtime reports to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


def run(model, X):
    graph = model.to_onnx()
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    names = ["scores", "label", "probabilities"][: len(graph.graph.output)]
    features = as_records(X) if model.categories_ else np.asarray(X)
    return Answer(*session.run(names, {"features": features}))


class TestOnnx(ExportContract):
    run = staticmethod(run)


@pytest.mark.parametrize("missing", ["error", "mean"])
@pytest.mark.parametrize("activation", ["sign", "tanh", "relu"])
def test_a_row_that_the_library_refuses_scores_nan(activation, missing):
    X, y = make_data("multiclass")
    model = make_model("elm", activation, "multiclass", missing=missing).fit(X, y)
    X[:3, 0] = np.nan, np.inf, -np.inf
    is_refused = [missing == "error", True, True, False]
    answer = run(model, X[:4])
    assert np.isnan(answer.scores).all(axis=1).tolist() == is_refused
    assert np.isnan(answer.probabilities).all(axis=1).tolist() == is_refused


def test_a_record_that_the_library_refuses_scores_nan():
    X, y, _ = make_table("binary")
    X = X.dropna()
    model = make_default("mlp", "binary").fit(X, y[X.index])
    records = X[:4].assign(tail=[1, np.nan, np.inf, 1], few=["x", "x", "x", None])
    assert np.isnan(run(model, records).scores[:, 0]).tolist() == [False, True, True, False]


@pytest.mark.parametrize("has_categories", [False, True])
def test_only_a_model_with_categories_takes_strings(has_categories):
    X, y, _ = make_table("binary", has_categories)
    graph = make_default("mlp", "binary").fit(X, y).to_onnx()
    (features,) = graph.graph.input
    expected = onnx.TensorProto.STRING if has_categories else onnx.TensorProto.DOUBLE
    assert features.type.tensor_type.elem_type == expected
    assert ("ai.onnx.ml" in [opset.domain for opset in graph.opset_import]) == has_categories


def test_names_stay_text_whatever_they_contain():
    X = pd.DataFrame(np.eye(len(HOSTILE_NAMES)), columns=HOSTILE_NAMES)
    model = ELMClassifier(20, alpha=1e-6, random_state=0).fit(X, np.array(HOSTILE_NAMES))
    assert run(model, X.to_numpy()).labels.tolist() == HOSTILE_NAMES
    (features,) = model.to_onnx().metadata_props
    assert (features.key, json.loads(features.value)) == ("features", HOSTILE_NAMES)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, np.float64])
def test_labels_keep_their_type(dtype):
    X, y = make_data("binary")
    model = make_model("elm", "tanh", "binary").fit(X, (y > 5).astype(dtype))
    assert_array_equal(run(model, X).labels, model.predict(X), strict=True)


def test_a_model_that_cannot_predict_is_refused():
    X, y = make_data("binary")
    model = make_model("elm", "tanh", "binary", defer_solve=True)
    with pytest.raises(NotFittedError):
        model.to_onnx()
    with pytest.raises(ValueError, match="solve"):
        model.fit(X, y).partial_fit(X, y).to_onnx()
