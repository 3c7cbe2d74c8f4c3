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


def forward(graph: Graph, fitted: Fitted, x: str, dtype: np.dtype[Any]) -> str:
    weights = fitted.array("layer_weights").astype(dtype)
    shapes = fitted.array("layer_shapes").astype(int).reshape(-1, 4)
    for index, (n_inputs, n_units, n_groups, n_shared) in enumerate(shapes):
        if index > 0:
            x = graph(_OPERATORS[fitted.model.get_text("fitted_activation")], x)
        own, weights = np.split(weights, [n_units * (n_inputs + 1)])
        inputs = _inputs_of_groups(graph, x, n_inputs, n_groups, n_shared)
        groups = zip(inputs, own.reshape(n_groups, -1, n_inputs + 1), strict=True)
        x = graph.join([_affine(graph, values, units) for values, units in groups])
    return x
