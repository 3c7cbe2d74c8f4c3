"""A fitted model as an ONNX graph (docs/export.md)."""

import json
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array
from ._estimator import Estimator
from ._fitted import Fitted

try:
    import onnx
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError("to_onnx needs the onnx package: pip install 'shallownn[onnx]'") from error

# Pinned, since the newest that the onnx package can write is often ahead of the runtimes.
_OPSET = 17
_IR_VERSION = 8

_OPERATORS = {
    "identity": "Identity",
    "sign": "Sign",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "relu": "Relu",
}
_FLOAT64 = np.dtype(np.float64)


class _Graph:
    """Collects nodes. A value is known by its name."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *inputs: str | Array | float, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        name = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Array | float) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def cast(self, value: str, dtype: np.dtype[Any]) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(dtype))

    def clamp(self, value: str, limit: Array | float) -> str:
        return self("Max", self("Min", value, limit), -limit)

    def output(self, name: str, value: str, dtype: np.dtype[Any], *shape: int) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(_rows_of(name, dtype, *shape))


def _rows_of(name: str, dtype: np.dtype[Any], *shape: int) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(dtype)
    return helper.make_tensor_value_info(name, element, ["rows", *shape])


def _scale(graph: _Graph, fitted: Fitted, x: str) -> str:
    """In float64, so that a feature is centred before it is narrowed."""
    centered = graph("Sub", x, fitted.array("input_center"))
    scaled = graph("Mul", centered, fitted.array("input_gain"))
    return graph.clamp(scaled, fitted.array("input_limit"))


def _layers(fitted: Fitted) -> list[tuple[Array, Array]]:
    """The first reads scaled features, and the last gives scores in the caller's units."""
    (weights, _), *rest = fitted.layers()
    gain = fitted.array("input_gain")[:, None]
    weights = np.divide(weights, gain, out=np.zeros_like(weights), where=gain != 0)
    return [(weights, fitted.array("input_biases")), *rest]


def _affine(graph: _Graph, x: str, layer: tuple[Array, Array], dtype: np.dtype[Any]) -> str:
    weights, biases = layer
    return graph("Gemm", graph.cast(x, dtype), weights.astype(dtype), biases.astype(dtype))


def _scores(graph: _Graph, fitted: Fitted) -> str:
    model = fitted.model
    precision = np.dtype(model.get_text("fitted_precision"))
    x = "features"
    if model.get_text("fitted_missing") == "mean":
        x = graph("Where", graph("IsNaN", x), fitted.array("input_mean"), x)

    *hidden, last = _layers(fitted)
    values = _scale(graph, fitted, x)
    for layer in hidden:
        activation = _OPERATORS[model.get_text("fitted_activation")]
        values = graph(activation, _affine(graph, values, layer, precision))
    # A regressor's last layer holds the targets' offset and size, which float32 may not.
    scores = _affine(
        graph, values, last, _FLOAT64 if fitted.coding.task == "regress" else precision
    )

    # A graph cannot fail, and clamps and activations hide NaN. x - x is 0 only where x is finite.
    zero_or_nan = graph("ReduceSum", graph("Sub", x, x), np.array([1], np.int64))
    return graph("Add", graph.cast(scores, _FLOAT64), zero_or_nan)


def _logits(graph: _Graph, fitted: Fitted, scores: str) -> str:
    linear, quadratic = fitted.array("calibration")
    slope = graph("Add", graph("Mul", graph("Abs", scores), quadratic), linear)
    return graph("Mul", graph.clamp(slope, 1e150), graph.clamp(scores, 1e150))


def _add_labels(graph: _Graph, fitted: Fitted, scores: str) -> None:
    n_labels = fitted.model.get_int("n_outputs")
    labels = np.dtype(np.int64)
    graph.output("label", graph.cast(graph("Greater", scores, 0.0), labels), labels, n_labels)
    probabilities = graph("Sigmoid", _logits(graph, fitted, scores))
    graph.output("probabilities", probabilities, _FLOAT64, n_labels)


def _add_classes(graph: _Graph, fitted: Fitted, scores: str) -> None:
    classes = fitted.classes()
    if fitted.coding.codes:
        classes = np.array([name.encode(errors="surrogateescape") for name in classes], object)
    logits = _logits(graph, fitted, scores)
    if len(classes) == 2:
        # The one score is the second class's, against 0 for the first.
        scores, logits = (graph("Mul", value, np.array([0.0, 1.0])) for value in (scores, logits))
    best = graph("ArgMax", scores, axis=1, keepdims=0)  # the first of equal scores
    graph.output("label", graph("Gather", classes, best), classes.dtype)
    graph.output("probabilities", graph("Softmax", logits, axis=1), _FLOAT64, len(classes))


def to_onnx(estimator: Estimator) -> onnx.ModelProto:
    """A graph from float64 `features` to `scores` and a classifier's `label`, `probabilities`."""
    # The copy refuses a model that cannot predict, and holds still while others train on.
    fitted = estimator._require_fitted().clone(_core.CLONE_SERVING)
    graph = _Graph()
    scores = _scores(graph, fitted)
    graph.output("scores", scores, _FLOAT64, fitted.model.get_int("n_outputs"))
    if fitted.coding.task == "classify":
        _add_classes(graph, fitted, scores)
    elif fitted.coding.task == "multilabel":
        _add_labels(graph, fitted, scores)

    inputs = [_rows_of("features", _FLOAT64, fitted.n_features)]
    model = helper.make_model(
        helper.make_graph(
            graph.nodes, type(estimator).__name__, inputs, graph.outputs, graph.constants
        ),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        producer_name="shallownn",
        producer_version=_core.VERSION,
    )
    if fitted.feature_names is not None:
        helper.set_model_props(model, {"features": json.dumps(fitted.feature_names.tolist())})
    return model
