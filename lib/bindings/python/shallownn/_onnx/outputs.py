"""From the last layer's values to the graph's outputs."""

import numpy as np

from .._fitted import Fitted
from .graph import FLOAT64, INT64, TEXT, Graph


def _logits(graph: Graph, fitted: Fitted, scores: str) -> str:
    linear, quadratic = fitted.array("calibration")
    slope = graph("Add", graph("Mul", graph("Abs", scores), quadratic), linear)
    return graph("Mul", graph.clamp(slope, 1e150), graph.clamp(scores, 1e150))


def _add_labels(graph: Graph, fitted: Fitted, scores: str) -> None:
    n_labels = fitted.model.get_int("n_outputs")
    graph.output("label", graph.cast(graph("Greater", scores, 0.0), INT64), INT64, n_labels)
    probabilities = graph("Sigmoid", _logits(graph, fitted, scores))
    graph.output("probabilities", probabilities, FLOAT64, n_labels)


def _add_classes(graph: Graph, fitted: Fitted, scores: str) -> None:
    classes = fitted.classes()
    if fitted.coding.codes:
        classes = np.array([name.encode(errors="surrogateescape") for name in classes], TEXT)
    logits = _logits(graph, fitted, scores)
    if len(classes) == 2:
        # The one score is the second class's, against 0 for the first.
        scores, logits = (graph("Mul", value, np.array([0.0, 1.0])) for value in (scores, logits))
    best = graph("ArgMax", scores, axis=1, keepdims=0)  # the first of equal scores
    graph.output("label", graph("Gather", classes, best), classes.dtype)
    graph.output("probabilities", graph("Softmax", logits, axis=1), FLOAT64, len(classes))


def add_outputs(graph: Graph, fitted: Fitted, scores: str) -> None:
    if fitted.coding.task == "regress":
        scaled = graph("Mul", scores, fitted.array("target_scale"))
        scores = graph("Add", scaled, fitted.array("target_center"))
    graph.output("scores", scores, FLOAT64, fitted.model.get_int("n_outputs"))
    if fitted.coding.task == "classify":
        _add_classes(graph, fitted, scores)
    elif fitted.coding.task == "multilabel":
        _add_labels(graph, fitted, scores)
