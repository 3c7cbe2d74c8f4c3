"""From the graph's input to the values that the first layer reads."""

from typing import Any

import numpy as np

from .._arrays import Array
from .._fitted import Fitted
from .graph import FLOAT64, INT64, ML, TEXT, Graph
from .tables import CATEGORY, GAP, Table, alike, locate_level, locate_numbers, look_up, read_tables


def _parse(graph: Graph, texts: str, is_category: Array) -> str:
    """The number in each text: NaN if it is empty, and 0 in a category's column."""
    is_empty = graph(
        "LabelEncoder", texts, domain=ML, keys_strings=[b""], values_int64s=[1], default_int64=0
    )
    texts = graph("Where", graph.cast(is_empty, np.dtype(bool)), np.array(b"NaN", TEXT), texts)
    return graph.cast(graph("Where", is_category, np.array(b"0", TEXT), texts), FLOAT64)


def _scale(graph: Graph, fitted: Fitted, x: str) -> str:
    """In float64, so that a feature is centred before it is narrowed."""
    centered = graph("Sub", x, fitted.array("input_center"))
    scaled = graph("Mul", centered, fitted.array("input_gain"))
    return graph.clamp(scaled, fitted.array("input_limit"))


def _arrange(graph: Graph, parts: list[str], slots: Array, n_values: int) -> str:
    """Moves each column of the parts to its slot, or drops it for -1. Other slots hold 0."""
    if np.array_equal(slots, np.arange(n_values)):
        return graph.join(parts)
    sources = np.full(n_values, len(slots), INT64)
    sources[slots[slots >= 0]] = np.flatnonzero(slots >= 0)
    padded = graph("Pad", graph.join(parts), np.array([0, 0, 0, 1], INT64))
    return graph("Gather", padded, sources, axis=1)


def _raise_flags(graph: Graph, values: str, flags: str, dtype: np.dtype[Any]) -> str:
    """The flag -1 adds 0 to the last value."""
    ones = graph.cast(graph("GreaterOrEqual", flags, np.array(0, INT64)), dtype)
    return graph("ScatterElements", values, flags, ones, axis=1, reduction="add")


def _locate(graph: Graph, fitted: Fitted, tables: list[Table], features: str, numbers: str) -> str:
    if tables[0].kind != CATEGORY:
        return locate_numbers(graph, tables, numbers)
    levels = dict(fitted.model.get_categories())
    return graph.join([locate_level(graph, t, levels[t.column], features) for t in tables])


def encode(graph: Graph, fitted: Fitted, dtype: np.dtype[Any]) -> tuple[str, str]:
    """The encoded values, and for each row 0, or NaN if the library refuses it."""
    tables = read_tables(fitted)
    is_category = np.zeros(fitted.n_features, bool)
    is_category[[table.column for table in tables if table.kind == CATEGORY]] = True
    features = graph.input("features", TEXT if is_category.any() else FLOAT64, fitted.n_features)
    filled = numbers = _parse(graph, features, is_category) if is_category.any() else features
    if fitted.model.get_text("fitted_missing") != "error":
        filled = graph("Where", graph("IsNaN", numbers), fitted.array("input_mean"), numbers)

    column_slots = fitted.array("input_slots").astype(INT64)
    parts, slots = [graph.cast(_scale(graph, fitted, filled), dtype)], [column_slots.copy()]
    flags = []
    for group in alike(tables):
        position = _locate(graph, fitted, group, features, numbers)
        values, group_flags = look_up(graph, group, position, dtype)
        if any((table.flags >= 0).any() for table in group):
            flags.append(group_flags)
        if group[0].kind != GAP:
            parts.append(values)
            slots[0][[table.column for table in group]] = -1
            slots += [np.append(column_slots[t.column], t.learnt_slots) for t in group]

    n_values = fitted.model.get_int("n_shared") + sum(len(t.learnt_slots) for t in tables)
    values = _arrange(graph, parts, np.concatenate(slots), n_values)
    if flags:
        values = _raise_flags(graph, values, graph.join(flags), dtype)
    # A graph cannot fail, and clamps and activations hide NaN. x - x is 0 only where x is finite.
    return values, graph("ReduceSum", graph("Sub", filled, filled), np.array([1], INT64))
