"""The columns of a frame or an array, each read as numbers or as distinct values."""

import datetime
import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, is_pandas_dataframe

from ._arrays import Array, Data, refuse_times

# Values, and the place of each row's among them, or None if there is a value for each row.
Distinct: TypeAlias = tuple[list[Any], Array | None]

# Up to this many rows, looking each one up costs less than finding the distinct ones.
_FEW_ROWS = 128

_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


def is_missing(value: Any) -> bool:
    return value is None or value is getattr(get_pandas(), "NA", None) or bool(value != value)


def check_types(values: Any) -> set[type]:
    """The types among these objects, none of which may be a date or a duration."""
    types = set(map(type, values))
    if any(issubclass(kind, _TIMES) or kind.__name__ == "Period" for kind in types):
        refuse_times()
    return types


class Column:
    """A vector of NumPy's. Reading one of dates or durations raises."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def is_category(self) -> bool:
        return self.values.dtype.kind == "O" and any(
            issubclass(kind, str | bytes) for kind in check_types(self.values)
        )

    def numbers(self) -> Array:
        values: Array = self.values
        kind = values.dtype.kind
        if kind in "fiub":
            return values
        if kind in "mM":
            refuse_times()
        if kind == "c":
            raise ValueError("Complex data not supported")
        if not check_types(values) <= {float, int, bool}:
            values = np.fromiter((None if is_missing(value) else value for value in values), object)
        try:
            return values.astype(np.float64)
        except ValueError as error:
            raise ValueError(
                f"{error}. If it is a category, name it in categorical_features for a new fit"
            ) from None

    def distinct(self) -> Distinct:
        if self.values.dtype.kind in "mM":
            refuse_times()
        if len(self.values) <= _FEW_ROWS:
            return self.values.tolist(), None
        if self.values.dtype.kind != "O":
            values, places = np.unique(self.values, return_inverse=True)
            return values.tolist(), places
        place_of: dict[Any, int] = defaultdict(itertools.count().__next__)
        places = np.fromiter(map(place_of.__getitem__, self.values.tolist()), np.intp)
        return list(place_of), places


class _PandasColumn(Column):
    """An extension array: text, a category, or numbers that may be missing."""

    def is_category(self) -> bool:
        name: str = self.values.dtype.name
        return name.startswith(("category", "dictionary", "str", "large_string"))

    def numbers(self) -> Array:
        kind = self.values.dtype.kind
        if kind in "mM":
            refuse_times()
        if kind not in "fiub":
            return Column(np.asarray(self.values, object)).numbers()
        is_single = kind == "f" and getattr(self.values.dtype, "itemsize", 8) == 4
        numbers: Array = self.values.to_numpy("f" if is_single else "d", na_value=np.nan)
        return numbers

    def distinct(self) -> Distinct:
        if len(self.values) <= _FEW_ROWS:
            return _listed(self.values), None
        places, values = self.values.factorize()
        return [*_listed(values), None], places  # a missing value has the place -1


class _NarwhalsColumn(Column):
    def is_category(self) -> bool:
        return self.values.dtype in (nw.String, nw.Categorical, nw.Enum)

    def numbers(self) -> Array:
        series, dtype = self.values, self.values.dtype
        if dtype.is_temporal():
            refuse_times()
        if not dtype.is_numeric() and dtype != nw.Boolean:
            return Column(np.fromiter(series.to_list(), object)).numbers()
        numbers: Array = series.to_numpy()
        return series.cast(nw.Float64).to_numpy() if numbers.dtype.kind == "O" else numbers

    def distinct(self) -> Distinct:
        series = self.values
        if len(series) <= _FEW_ROWS:
            return series.to_list(), None
        if not self.is_category():
            return Column(np.fromiter(series.to_list(), object)).distinct()
        series = series.cast(nw.String)
        values = series.unique().to_list()
        places = series.replace_strict(values, range(len(values)), return_dtype=nw.Int64)
        return values, places.to_numpy()


def _listed(values: Any) -> list[Any]:
    """The values of an array of pandas', which is ten times slower than Arrow at listing them."""
    levels = getattr(values.dtype, "categories", None)
    if levels is not None and levels.dtype.kind == "O" and len(levels) <= _FEW_ROWS:
        names = [*_listed(levels.values), None]
        return [names[code] for code in values.codes.tolist()]
    is_arrow = getattr(values.dtype, "storage", None) == "pyarrow"
    listed: list[Any] = values.__arrow_array__().to_pylist() if is_arrow else values.tolist()
    return listed


def _pandas_columns(frame: Data) -> list[Column]:
    """A Series for each column, as narwhals makes, would cost ten times a row's prediction."""
    if hasattr(frame, "_iter_column_arrays"):
        arrays = frame._iter_column_arrays()
    else:
        arrays = (series.values for _, series in frame.items())
    return [Column(a) if type(a) is np.ndarray else _PandasColumn(a) for a in arrays]


def split_frame(X: Data) -> tuple[list[Any], Sequence[Column]] | None:
    """The names and the columns of X, if it is a frame."""
    if is_pandas_dataframe(X):
        return _listed(X.columns.values), _pandas_columns(X)
    if isinstance(X, np.ndarray | list | tuple):
        return None
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return None
    return frame.columns, [_NarwhalsColumn(series) for series in frame.iter_columns()]
