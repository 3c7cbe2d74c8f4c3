"""Features in any form, as the one matrix of numbers and codes that C reads."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from scipy.sparse import issparse

from ._arrays import Array, Data, as_array, convert_features, is_plain
from ._columns import Column, split_frame
from ._errors import warn
from ._levels import UNSEEN, Categories, encode

CategoricalFeatures: TypeAlias = Iterable[str] | Iterable[int] | Array | None


class Coded(NamedTuple):
    """A plain matrix, and the levels that its codes stand for."""

    x: Data
    categories: Categories


class Table:
    """The caller's X. `names` are a frame's, and otherwise None."""

    def __init__(self, X: Data, estimator: object = None) -> None:
        self.names: list[Any] | None = None
        self._columns: Sequence[Column] = ()
        frame = split_frame(X)
        if frame and 0 not in X.shape:
            self.names, self._columns = frame
        elif not is_plain(X):
            X = as_array(X)
            if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "OUSTmM":
                self._columns = _split_array(X)
            else:
                X = convert_features(X, estimator)
        self._data = X
        self.n_columns: int = len(self._columns) or X.shape[1]

    @property
    def is_numeric_array(self) -> bool:
        return not self._columns

    def _blame(self, index: int, error: Exception) -> Exception:
        kind = TypeError if isinstance(error, TypeError) and self.names is None else ValueError
        return kind(f"The column {self._name(index)} cannot be used: {error}")

    def _name(self, index: int) -> str:
        return repr(self.names[index] if self.names else index)

    def _index(self, feature: object) -> int:
        if isinstance(feature, str) and feature in (self.names or ()):
            return (self.names or []).index(feature)
        if isinstance(feature, Integral) and -self.n_columns <= int(feature) < self.n_columns:
            return int(feature) % self.n_columns
        raise ValueError(f"The 'categorical_features' parameter has {feature!r}, which X lacks")

    def _named(self, features: Any) -> set[int]:
        if features is None or (isinstance(features, str) and features == "from_dtype"):
            return set()
        if isinstance(features, str) or not isinstance(features, Iterable):
            raise ValueError(
                "The 'categorical_features' parameter must list names, indices or a boolean for "
                f"each column, but is {features!r}"
            )
        features = list(features)
        if not features or not all(isinstance(item, bool | np.bool_) for item in features):
            return set(map(self._index, features))
        if len(features) != self.n_columns:
            raise ValueError(
                f"The 'categorical_features' parameter is a mask of {len(features)} columns, "
                f"but X has {self.n_columns}"
            )
        return set(np.flatnonzero(features).tolist())

    def find_categories(self, features: CategoricalFeatures) -> Categories:
        """A frame's text and category columns, and those of `features`, with no levels yet."""
        found = self._named(features)
        if self.names is not None:
            found.update(j for j, column in enumerate(self._columns) if column.is_category())
        return {j: {} for j in sorted(found)}

    def code(self, categories: Categories, *, grows: bool) -> Coded:
        """New levels join a copy of `categories` if it `grows`, and are otherwise unseen."""
        columns = self._columns
        if not categories and (whole := self._whole()) is not None:
            return Coded(whole, categories)
        if not columns:
            if issparse(self._data):
                raise ValueError("a sparse X cannot have categories: give a frame or an array")
            columns = _split_array(self._data)

        j = 0
        try:
            numbers = {}
            for j, column in enumerate(columns):
                if j not in categories:
                    numbers[j] = column.numbers()
            x: Array = np.empty((len(columns), len(self._data)), _common_type(numbers.values()))
            for j, values in numbers.items():
                x[j] = values
            grown = {}
            for j, levels in categories.items():
                grown[j], has_unseen = encode(columns[j], levels, grows, x[j])
                if has_unseen:
                    self._warn_if_mostly_unseen(j, x[j])
        except (TypeError, ValueError) as error:
            raise self._blame(j, error) from None
        return Coded(x.T, grown)

    def _whole(self) -> Data:
        """All the cells as a plain matrix, if that needs no work on each column."""
        if not self._columns:
            return self._data
        if not is_pandas_dataframe(self._data):
            return None
        dtypes = {column.values.dtype for column in self._columns}
        if all(hasattr(dtype, "fill_value") for dtype in dtypes):  # sparse, and to stay so
            return convert_features(self._data, None)
        dtype = dtypes.pop()
        if dtypes or not isinstance(dtype, np.dtype) or dtype.kind not in "fiub":
            return None
        x = self._data.to_numpy()
        return x if is_plain(x) else None

    def _warn_if_mostly_unseen(self, index: int, codes: Array) -> None:
        if (codes == UNSEEN).sum() > max((codes >= 0).sum(), 1):
            warn(
                f"Most values of the column {self._name(index)} are levels that the model has not "
                "seen, and count as rare ones: check that they are spelt as in training",
            )


def _split_array(x: Array) -> list[Column]:
    return [Column(values) for values in (x.astype(object) if x.dtype.kind in "UST" else x).T]


def _common_type(columns: Iterable[Array]) -> type:
    dtypes = {values.dtype for values in columns}
    return np.float32 if dtypes and np.result_type(*dtypes) == np.float32 else np.float64
