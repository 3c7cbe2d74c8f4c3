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


def _numeric_frame(frame: Data) -> Data:
    """Converts what scikit-learn would misread, or refuse without naming the column."""
    names = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "biufc"]
    converted = frame.copy(deep=False) if names else frame
    for name in names:
        try:
            if frame.dtypes[name].kind in "mM":
                raise ValueError("dates and durations have no unit here")
            converted[name] = frame[name].astype(np.float64)
        except (TypeError, ValueError) as error:
            message = f"The column {name!r} is not numeric: encode or drop it ({error})"
            raise ValueError(message) from None
    return converted


def convert_features(X: Data, estimator: object) -> Data:
    """X as a plain matrix, with NaN in its masked cells."""
    if (masked := _masked(X)) is not None:
        X = np.where(masked.mask, np.nan, masked.data)
    if hasattr(X, "select_dtypes"):
        X = _numeric_frame(X)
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
            raise ValueError(f"{array.dtype} is not numeric: convert it to numbers in a unit")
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
