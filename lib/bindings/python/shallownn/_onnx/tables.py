"""The encoder's tables. Those of one kind and width share their nodes."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .._fitted import Fitted
from .graph import FLOAT64, INT64, ML, Graph

GAP, NUMBER, CATEGORY = range(3)


class Table(NamedTuple):
    column: int
    kind: int
    keys: Array
    values: Array  # for each row, the column's value and then the learnt ones
    flags: Array
    missing: float
    learnt_slots: Array


def read_tables(fitted: Fitted) -> list[Table]:
    keys, cells = fitted.array("table_keys"), fitted.array("table_rows")
    slot = fitted.model.get_int("n_shared")
    tables = []
    for *sizes, missing in fitted.array("table_shapes").reshape(-1, 6):
        column, kind, n_keys, n_rows, width = map(int, sizes)
        rows = cells[: n_rows * (2 + width)].reshape(n_rows, -1)
        values, flags = np.delete(rows, 1, axis=1), rows[:, 1].astype(INT64)
        tables.append(
            Table(column, kind, keys[:n_keys], values, flags, missing, slot + np.arange(width))
        )
        keys, cells, slot = keys[n_keys:], cells[rows.size :], slot + width
    return tables


def alike(tables: list[Table]) -> list[list[Table]]:
    groups = defaultdict(list)
    for table in tables:
        groups[table.kind, len(table.learnt_slots)].append(table)
    return list(groups.values())


def locate_level(graph: Graph, table: Table, levels: list[bytes], texts: str) -> str:
    """The position of each text in a category's table. Levels past its keys are unseen."""
    positions = {b"": table.missing} | dict.fromkeys(levels, 0.0)
    positions.update(zip(levels, table.keys, strict=False))
    position = graph(
        "LabelEncoder",
        graph.columns(texts, table.column, table.column + 1),
        domain=ML,
        keys_strings=list(positions),
        values_floats=[float(position) for position in positions.values()],
        default_float=0.0,
    )
    return graph.cast(position, FLOAT64)


def locate_numbers(graph: Graph, tables: list[Table], numbers: str) -> str:
    """The position of each number in its column's table."""
    x = graph("Gather", numbers, np.array([table.column for table in tables], INT64), axis=1)
    known = _among_knots(graph, tables, x) if tables[0].kind == NUMBER else 0.0
    return graph("Where", graph("IsNaN", x), np.array([table.missing for table in tables]), known)


def _starts(arrays: list[Array]) -> Array:
    return np.cumsum([0, *map(len, arrays[:-1])], dtype=INT64)


def _among_knots(graph: Graph, tables: list[Table], x: str) -> str:
    knots = [table.keys for table in tables]
    inner = np.full((len(knots), max(map(len, knots)) - 1), np.nan)  # which no number reaches
    for padded, own in zip(inner, knots, strict=True):
        padded[: len(own) - 2] = own[1:-1]
    last_axis = np.array([2], INT64)
    reached = graph("GreaterOrEqual", graph("Unsqueeze", x, last_axis), inner)
    row = graph("ReduceSum", graph.cast(reached, INT64), last_axis, keepdims=0)

    lows = [own[:-1] for own in knots]
    index = graph("Add", row, _starts(lows))
    low = graph("Gather", np.concatenate(lows), index)
    step = graph("Gather", np.concatenate([np.diff(own) for own in knots]), index)
    share = graph("Clip", graph("Div", graph("Sub", x, low), step), 0.0, 1.0)
    return graph("Add", graph.cast(row, FLOAT64), share)


def look_up(
    graph: Graph, tables: list[Table], position: str, dtype: np.dtype[Any]
) -> tuple[str, str]:
    """The values at the positions, one table's after another's, and each table's flag."""
    starts = _starts([table.values for table in tables])
    floor = graph("Floor", position)
    row = graph("Add", graph.cast(floor, INT64), starts)
    share = graph("Sub", position, floor)
    next_row = graph("Add", row, graph.cast(graph("Greater", share, 0.0), INT64))

    rows = graph.constant(np.concatenate([table.values for table in tables]).astype(dtype))
    low = graph("Gather", rows, row)
    rise = graph("Sub", graph("Gather", rows, next_row), low)
    share = graph("Unsqueeze", graph.cast(share, dtype), np.array([2], INT64))
    values = graph("Flatten", graph("Add", low, graph("Mul", share, rise)))
    return values, graph("Gather", np.concatenate([table.flags for table in tables]), row)
