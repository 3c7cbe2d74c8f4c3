"""From the encoded values to the last layer's."""

from typing import Any

import numpy as np

from .._arrays import Array
from .._fitted import Fitted
from .graph import Graph

_OPERATORS = {
    "identity": "Identity",
    "sign": "Sign",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "relu": "Relu",
    "sine": "Sin",
    "rbf": "Exp",
}


def _inputs_of_groups(
    graph: Graph, x: str, n_inputs: int, n_groups: int, n_shared: int
) -> list[str]:
    if n_groups == 1:
        return [x]
    if n_shared == 0:
        return [graph.columns(x, g * n_inputs, (g + 1) * n_inputs) for g in range(n_groups)]
    shared, end = graph.columns(x, 0, n_shared), n_shared + (n_inputs - n_shared) * n_groups
    own = (graph.columns(x, n_shared + g, end, n_groups) for g in range(n_groups))
    return [graph.join([shared, values]) for values in own]


def _affine(graph: Graph, x: str, units: Array) -> str:
    return graph("Gemm", x, units[:, :-1].T, units[:, -1])


def _activate(graph: Graph, fitted: Fitted, z: str, inputs: str, dtype: np.dtype[Any]) -> str:
    """`inputs` are those of the layer whose sums are `z`."""
    model = fitted.model
    activation, n_hidden = model.get_text("fitted_activation"), model.get_int("n_hidden")
    n_links = model.get_int("n_links") if model.get_text("kind") == "elm" else 0
    links = [graph.columns(z, n_hidden, n_hidden + n_links)] if n_links else []
    if links:
        z = graph.columns(z, 0, n_hidden)
    if activation == "rbf":
        square = graph("ReduceSumSquare", inputs, axes=[1])
        z = graph("Sub", z, graph("Mul", square, fitted.array("unit_sharpness").astype(dtype)))
    return graph.join([graph(_OPERATORS[activation], z), *links])


def forward(graph: Graph, fitted: Fitted, x: str, dtype: np.dtype[Any]) -> str:
    weights = fitted.array("layer_weights").astype(dtype)
    shapes = fitted.array("layer_shapes").astype(int).reshape(-1, 4)
    for index, (n_inputs, n_units, n_groups, n_shared) in enumerate(shapes):
        own, weights = np.split(weights, [n_units * (n_inputs + 1)])
        inputs = _inputs_of_groups(graph, x, n_inputs, n_groups, n_shared)
        groups = zip(inputs, own.reshape(n_groups, -1, n_inputs + 1), strict=True)
        z = graph.join([_affine(graph, values, units) for values, units in groups])
        x = z if index == len(shapes) - 1 else _activate(graph, fitted, z, x, dtype)
    return x
