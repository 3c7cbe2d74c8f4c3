"""Targets as C takes them, and predictions as the caller gave the targets."""

from collections.abc import Iterable
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import Array, Data, readable, refuse_masked

Names: TypeAlias = tuple[str, ...]

_INT64 = np.dtype(np.int64)

# Lower values would catch more quantities, and warn of more true classes.
FEW_CLASSES = 20
_FEW_ROWS = 5


def as_targets(y: Data) -> Array:
    if y is None:
        raise ValueError("training requires y to be passed, but the target y is None")
    refuse_masked(y, "y")
    array = np.asarray(y.toarray() if hasattr(y, "toarray") else y)
    if array.ndim not in (1, 2):
        raise ValueError(f"y must have one or two dimensions, but has the shape {array.shape}")
    return array


def column_names(y: Data) -> Names:
    """Those of a frame or an Arrow table, as text. Other targets have none."""
    for attribute in ("column_names", "columns"):
        if hasattr(type(y), attribute):
            return tuple(map(str, getattr(y, attribute)))
    return ()


def check_target_names(known: Names, given: Names) -> None:
    """Columns that have no names, or are only numbered from 0, may stand for any others."""
    if not known or not given or known == given:
        return
    numbered = tuple(map(str, range(len(known))))
    if set(known) == set(given) or numbered not in (known, given):
        raise ValueError(
            f"the targets' columns are {list(given)}, but the model has learnt {list(known)}: "
            "give the same names in the same order"
        )


def as_labels(y: Data, allows_multilabel: bool) -> Array:
    """One label for each row, or a matrix of indicators."""
    labels = as_targets(y)
    if labels.ndim == 2 and (labels.shape[1] == 1 or not allows_multilabel):
        labels = column_or_1d(labels, warn=True)
    return labels


def has_text(labels: Array) -> bool:
    return labels.dtype.kind in "OUT"


def look_like_quantities(y: Array) -> bool:
    """Quantities take many values and thin out at their ends, where classes recur."""
    if y.ndim != 1 or y.dtype.kind not in "iuf" or len(y) <= FEW_CLASSES:
        return False
    if float(y.max()) - float(y.min()) < FEW_CLASSES:  # spares most fits the sort
        return False
    labels, counts = np.unique(y, return_counts=True)
    are_whole = (labels == labels.round()).all()
    return bool(are_whole and len(labels) > FEW_CLASSES and (counts < _FEW_ROWS).mean() >= 0.1)


def _why_not_text(labels: Array) -> str:
    others = [(row, label) for row, label in enumerate(labels) if not isinstance(label, str)]
    for row, label in others:
        if str(label) in ("None", "nan", "<NA>", "NaT"):
            return f"y has the missing label {label} at row {row}"
    return (
        f"Unknown label type: {others[0][1]!r} at row {others[0][0]} is among labels that must "
        "all be strings; give whole numbers in an array of numbers"
    )


class Coding:
    """Turns targets into C's numbers and back. Never changed once made.

    Text goes to C as its position in `names`. These are kept sorted, so that C's order of the
    classes is scikit-learn's.
    """

    def __init__(self, task: str, dtype: np.dtype[Any], names: Iterable[str] = ()) -> None:
        self.task = task
        self.dtype = dtype
        self.codes = {name: code for code, name in enumerate(names)}
        self.names = np.array(list(self.codes), dtype.char) if self.codes else None
        # What C writes predictions as.
        self.output_dtype = dtype if task == "regress" else _INT64

    @classmethod
    def for_values(cls, y: Array) -> Self:
        return cls("regress", np.dtype(np.float32 if y.dtype == np.float32 else np.float64))

    @classmethod
    def for_labels(cls, y: Array) -> "Coding":
        coding = cls("classify" if y.ndim == 1 else "multilabel", y.dtype)
        return coding._including_text(y) if has_text(y) else coding

    def including(self, labels: Array) -> "Coding":
        """This coding, or a wider one if it cannot give `labels` back."""
        if self.codes:
            return self._including_text(labels)
        if self.task == "regress" or labels.dtype == self.dtype or has_text(labels):
            return self
        with np.errstate(invalid="ignore"):
            if (labels.astype(self.dtype) == labels).all():
                return self
        return Coding(self.task, np.promote_types(self.dtype, labels.dtype))

    def _including_text(self, labels: Array) -> "Coding":
        if labels.ndim == 2:
            raise ValueError("y has several columns, but they hold text or objects, not 0 and 1")
        added = set(labels.tolist()).difference(self.codes)
        if not added:
            return self
        if not all(isinstance(label, str) for label in added):
            raise ValueError(_why_not_text(labels))
        known = list(self.codes)
        # A file from C may name its labels in any order, which new ones must not disturb.
        names = sorted([*known, *added]) if known == sorted(known) else known + sorted(added)
        return Coding(self.task, self.dtype, names)

    def encode(self, y: Array) -> Array:
        if self.names is not None:
            try:
                return np.fromiter(map(self.codes.__getitem__, y.tolist()), _INT64, len(y))
            except KeyError as error:
                raise ValueError(f"the label {error} is not among the classes") from None
        kind = y.dtype.kind
        if self.task != "regress" and kind not in "ib":
            if has_text(y):
                raise ValueError("the model's labels are numbers, but these are text or objects")
            if kind == "u" and y.max(initial=0) < 2**63:
                return y.astype(_INT64)
            if kind != "f" or (np.floor(y) < y).any():  # C names the place of a NaN
                check_classification_targets(y)
                raise ValueError(f"Unknown label type: {y.dtype} values that int64 cannot hold")
        return readable(y)

    def decode(self, output: Array) -> Array:
        if self.names is not None:
            return self.names.take(output)
        return output if self.dtype is self.output_dtype else output.astype(self.dtype, copy=False)
