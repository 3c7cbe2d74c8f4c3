"""A fitted model as an ONNX graph (docs/export.md)."""

import json
from typing import TYPE_CHECKING

import numpy as np

from .. import _core
from .._estimator import Estimator
from .encoder import encode
from .graph import FLOAT64, Graph
from .layers import forward
from .outputs import add_outputs

if TYPE_CHECKING:
    import onnx


def to_onnx(estimator: Estimator) -> "onnx.ModelProto":
    """A graph from `features` to `scores` and a classifier's `label` and `probabilities`."""
    # The copy refuses a model that cannot predict, and holds still while others train on.
    fitted = estimator._require_fitted().clone(_core.CLONE_SERVING)
    precision = np.dtype(fitted.model.get_text("fitted_precision"))
    graph = Graph()
    values, zero_or_nan = encode(graph, fitted, precision)
    scores = graph.cast(forward(graph, fitted, values, precision), FLOAT64)
    add_outputs(graph, fitted, graph("Add", scores, zero_or_nan))

    model = graph.model(
        type(estimator).__name__, producer_name="shallownn", producer_version=_core.VERSION
    )
    if fitted.feature_names is not None:
        model.metadata_props.add(key="features", value=json.dumps(fitted.feature_names.tolist()))
    return model
