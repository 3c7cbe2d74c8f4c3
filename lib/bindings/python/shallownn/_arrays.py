"""The caller's data as arrays that C reads in place.

C checks all values as it reads them, so nothing here makes a pass over plain arrays.
"""

from collections.abc import Iterable
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix
from sklearn.utils import check_array

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Array | tuple[Array, Array, Array, int]
Data: TypeAlias = Any  # whatever scikit-learn takes: an array, a list, a frame, a sparse matrix

# Other types are converted to the first.
_TYPES = [np.dtype(name) for name in ("float64", "float32", "int64", "int32", "uint8", "bool")]
_READABLE = frozenset(_TYPES)
_CSR = (csr_array, csr_matrix)


class ReadOnlyList(list[Array]):
    """Refuses changes, which would not reach the model. Its slices, sums and copies are lists."""

    def _refuse(self, *args: object, **keywords: object) -> NoReturn:
        raise TypeError("this list of weights is read-only: call set_layers(), or copy it")

    __setitem__ = __delitem__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __iadd__(self, others: Iterable[Array]) -> list[Array]:  # type: ignore[override,misc]
        return [*self, *others]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def is_plain(X: Data) -> bool:
    """Whether X is a matrix that needs neither conversion nor scikit-learn's validation."""
    if type(X) is np.ndarray:
        return X.ndim == 2 and X.size > 0 and X.dtype in _READABLE and X.flags.aligned
    return type(X) in _CSR and X.ndim == 2 and 0 not in X.shape and X.dtype in _READABLE


def _masked(values: Data) -> Data:
    """`values` as a masked array if any of them is masked, and otherwise None."""
    if isinstance(values, list | tuple) and any(
        issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, values))
    ):
        values = np.ma.stack(values)
    return values if isinstance(values, np.ma.MaskedArray) and values.mask.any() else None


def refuse_masked(values: Data, name: str) -> None:
    if (masked := _masked(values)) is not None:
        row = np.atleast_1d(masked.mask).nonzero()[0][0]
        raise ValueError(f"{name} is masked at row {row}, but only cells of X may be missing")


def refuse_times(subject: str = "it") -> NoReturn:
    raise ValueError(
        f"{subject} is not numeric, and dates and durations have no unit here: convert it to "
        "numbers, such as days since a fixed date, or to parts such as the month and the weekday"
    )


def as_array(X: Data) -> Data:
    """A dense X as an array, with NaN in its masked cells. A list's cells keep their types."""
    if (masked := _masked(X)) is not None:
        if masked.dtype.kind in "mM":
            refuse_times("X")
        cells = masked.data.astype(object) if masked.dtype.kind in "US" else masked.data
        return np.where(masked.mask, np.nan, cells)
    if isinstance(X, list | tuple):
        array = np.asarray(X)
        return np.array(X, object) if array.dtype.kind in "US" else array
    if hasattr(X, "__array__") and not isinstance(X, np.matrix):
        array = np.asarray(X)
        return array if array.ndim == 2 else X  # scikit-learn's refusal goes by the type
    return X


def convert_features(X: Data, estimator: object) -> Data:
    """Numbers as a plain matrix."""
    X = check_array(
        X, "csr", dtype=_TYPES, ensure_all_finite=False, estimator=estimator, input_name="X"
    )
    return readable(X) if isinstance(X, np.ndarray) else X


def view(X: Data) -> Matrix:
    """A plain matrix as `_core` takes it."""
    if isinstance(X, np.ndarray):
        return X
    contiguous = np.ascontiguousarray
    return contiguous(X.data), contiguous(X.indices), contiguous(X.indptr), X.shape[1]


def readable(values: Data) -> Array:
    """Dense numbers, copied only if C cannot read their type."""
    array = np.asarray(values)
    if array.dtype not in _READABLE:
        if array.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        if array.dtype.kind in "mM":
            refuse_times(str(array.dtype))
        return array.astype(np.int64 if array.dtype.kind == "i" else np.float64)
    return array if array.flags.aligned else array.copy()


def row_weights(sample_weight: Data, n_rows: int) -> Array:
    refuse_masked(sample_weight, "sample_weight")
    weights = readable(sample_weight)
    if weights.ndim == 0:
        return np.broadcast_to(weights, n_rows)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {n_rows} rows")
    return weights


def row_groups(groups: Data, n_rows: int) -> Array:
    """A whole number for each row's group, which may have a label of any type."""
    refuse_masked(groups, "groups")
    labels = np.asarray(groups)
    if labels.shape != (n_rows,):
        raise ValueError(f"groups has the shape {labels.shape}, but X has {n_rows} rows")
    try:
        if (labels == labels).all():
            return np.unique(labels, return_inverse=True)[1]
    except TypeError:
        pass
    raise ValueError("groups must have no missing values, and be all numbers or all text")
