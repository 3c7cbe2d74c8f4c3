"""An ELM fitted on a Dask array or frame (docs/streaming.md).

A sample from all the partitions fixes the scaler, the hidden layer and the ridge. Each partition
then goes into an empty clone where it lies, and the clones merge up a tree.
"""

import copy
import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.utils import check_consistent_length

from ._arrays import Array, Data, readable, refuse_masked
from ._elm import _ELM
from ._fitted import Fitted
from ._levels import Categories, extended
from ._options import seed_from
from ._tables import CategoricalFeatures, Coded, Table
from ._targets import as_targets, column_names

try:
    import dask.array as da
    from dask.base import compute, is_dask_collection
    from dask.delayed import delayed
except ImportError as error:
    raise ImportError("shallownn.dask needs Dask: pip install 'shallownn[dask]'") from error

__all__ = ["fit"]

_Model = TypeVar("_Model", bound=_ELM)


class _Rows(NamedTuple):
    x: Array
    y: Array
    weights: Array

    def take(self, rows: Array) -> "_Rows":
        return _Rows(*(values[rows] for values in self))


# ---- Steps. None changes its arguments, since Dask may run it again.


def _levels(features: CategoricalFeatures, x: Data) -> Categories:
    if not x.shape[0]:
        return {}
    table = Table(x)
    categories = table.find_categories(features)
    return categories and table.code(categories, grows=True).categories


def _read(categories: Categories, x: Data, y: Data, weights: Data = None) -> _Rows | None:
    """The rows of a partition that have a weight, or None if there are none."""
    if issparse(x):
        raise TypeError("the blocks of X must be dense")
    check_consistent_length(x, y, weights)
    refuse_masked(weights, "sample_weight")
    weights = np.ones(len(x)) if weights is None else np.asarray(weights)
    if not weights.any():
        return None
    rows = _Rows(Table(x).code(categories, grows=False).x, as_targets(y), weights)
    return rows if weights.all() else rows.take(weights != 0)


def _count(rows: _Rows | None) -> int:
    return 0 if rows is None else len(rows.x)


def _sample(rows: _Rows, share: float, seed: tuple[int, int]) -> _Rows:
    """That share of the rows, and one more for each column that would seem constant without it.

    A column that began to vary after the sample would get another scale in each clone, and a
    classifier cannot start from one class.
    """
    n_rows = len(rows.x)
    chosen = np.random.default_rng(seed).choice(n_rows, math.ceil(share * n_rows), replace=False)
    witnesses = []
    for column in (*rows.x.T, *rows.y.reshape(n_rows, -1).T):
        seen = column[chosen]
        seen = seen[seen == seen]  # not NaN
        if (seen == seen[:1]).all():
            values, first_rows = np.unique(column, return_index=True)
            witnesses.extend(first_rows[(values == values) & ~np.isin(values, seen[:1])][:2])
    return rows.take(np.union1d(chosen, np.array(witnesses, int)))


def _fit_empty(estimator: _Model, categories: Categories, samples: Iterable[_Rows]) -> _Model:
    x, y, weights = (np.concatenate(values) for values in zip(*samples, strict=True))
    model: _Model = clone(estimator).set_params(defer_solve=True, verbose=0)
    return model.fit(Coded(x, categories), y, weights).empty_clone()


def _learn(empty: Any, rows: _Rows) -> Any:
    coded = Coded(readable(rows.x), {})  # rows from another worker may not be aligned
    return copy.deepcopy(empty).partial_fit(coded, rows.y, sample_weight=rows.weights)


def _merge(model: _Model, other: _Model) -> _Model:
    return copy.deepcopy(model).merge(other)


# ---- The graph


def _blocks(collection: Data, like: Data) -> list[Any]:
    """Whole rows in each block and, where the sizes are known, as many as in those of `like`."""
    if not is_dask_collection(collection):
        raise TypeError(f"expected a Dask array or frame, not a {type(collection).__name__}")
    if not isinstance(collection, da.Array):
        return list(collection.to_delayed())
    chunks: dict[int, Any] = dict.fromkeys(range(1, collection.ndim), -1)
    if isinstance(like, da.Array) and like.shape[0] == collection.shape[0]:
        chunks[0] = like.chunks[0]
    aligned = da.rechunk(collection, chunks)  # type: ignore[no-untyped-call]
    return list(aligned.to_delayed().ravel())


def _categories(X: Data, features: CategoricalFeatures) -> Categories:
    """The levels of all the partitions. An X of numbers alone is not read for them."""
    steps = [delayed(_levels)(features, x) for x in _blocks(X, X)]
    if features is None and all(dtype.kind in "fiub" for dtype in getattr(X, "dtypes", ())):
        return {}
    names: dict[int, set[str]] = {}
    for found in compute(*steps):  # type: ignore[no-untyped-call]
        for column, levels in found.items():
            names.setdefault(column, set()).update(levels)
    return {column: extended({}, names[column]) for column in sorted(names)}


def _partitions(categories: Categories, X: Data, *others: Data) -> list[Any]:
    blocks = [_blocks(collection, X) for collection in (X, *others) if collection is not None]
    counts = [len(of_one) for of_one in blocks]
    if len(set(counts)) > 1:
        raise ValueError(f"X, y and any weights must be partitioned alike, but have {counts} parts")
    shared = delayed(categories, traverse=False)
    return [delayed(_read)(shared, *parts) for parts in zip(*blocks, strict=True)]


def _merge_tree(models: list[Any]) -> Any:
    if len(models) == 1:
        return models[0]
    half = len(models) // 2
    return delayed(_merge)(_merge_tree(models[:half]), _merge_tree(models[half:]))


def _check_mergeable(estimator: _ELM) -> None:
    if not isinstance(estimator, _ELM):
        raise TypeError(f"only an ELM can be fitted in parts, not a {type(estimator).__name__}")
    parameters = estimator.get_params()
    if parameters["forgetting"] != 1:
        raise ValueError("forgetting must be 1: partitions have no common order in time")
    if parameters.get("class_weight") == "balanced":
        raise ValueError("class_weight='balanced' needs all the rows at once: give a dict instead")


def _feature_names(X: Data) -> Array | None:
    names = list(getattr(X, "columns", ()))
    return np.array(names, object) if names and all(isinstance(n, str) for n in names) else None


def fit(
    estimator: _Model, X: Data, y: Data, sample_weight: Data = None, *, sample_rows: int = 10_000
) -> _Model:
    """A new ELM with the parameters of `estimator`, fitted on all the rows.

    The data is read three times: to count it, to sample it and to learn it. Categories add a
    pass, for their levels. Only the sample, the levels and the models' states travel.

    Parameters
    ----------
    estimator : ELMClassifier or ELMRegressor
    X, y, sample_weight : Dask arrays, frames or series
        Frames and series must be partitioned alike. Arrays are rechunked as needed.
    sample_rows : int
        About how many rows choose the scaler, the hidden layer and the ridge.
    """
    _check_mergeable(estimator)
    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    if sample_rows < 1:
        raise ValueError(f"sample_rows is {sample_rows}, but must be at least 1")

    # Each pass is a graph of its own: in one, every partition would wait in memory for the next.
    categories = _categories(X, estimator.categorical_features)
    partitions = _partitions(categories, X, y, sample_weight)
    counts = compute(*map(delayed(_count), partitions))  # type: ignore[no-untyped-call]
    partitions = [rows for rows, count in zip(partitions, counts, strict=True) if count]
    if not partitions:
        raise ValueError("there are no rows with a weight to learn from")

    share = min(sample_rows / sum(counts), 1)
    seed = seed_from(estimator.random_state)
    samples = [delayed(_sample)(rows, share, (seed, i)) for i, rows in enumerate(partitions)]
    # Fitted here, so that the choice of ridge cannot vary with the workers' BLAS.
    empty = delayed(_fit_empty(estimator, categories, compute(*samples)))  # type: ignore[no-untyped-call]

    merged = _merge_tree([delayed(_learn)(empty, rows) for rows in partitions]).compute()
    fitted = merged.solve()._require_fitted()
    model: _Model = clone(estimator)
    names = _feature_names(X), column_names(y)
    model._adopt(Fitted(fitted.model, fitted.coding, fitted.n_features, *names, categories))
    model._configure(fitted.model, None)
    return model
