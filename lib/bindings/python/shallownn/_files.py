"""What Python adds to a model file: the type of the targets, and parameters as they were spelt."""

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._fitted import Fitted, Path, get_categories, get_names, set_names
from ._targets import Coding

Parameters: TypeAlias = dict[str, Any]

_LIST = "python"
_OF_THE_PROCESS = ("n_jobs", "verbose")


def _plain(value: object) -> object:
    """A parameter as JSON holds it. A generator becomes None."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return {"items": [_plain(item) for item in value.items()]}  # JSON's keys are only text
    if isinstance(value, list | tuple | range | set):
        return [_plain(item) for item in value]
    return value if isinstance(value, str | int | float) else None


def _restored(value: Any) -> object:
    if isinstance(value, dict):
        return dict(value["items"])
    return tuple(value) if isinstance(value, list) else value


def save(fitted: Fitted, spelt: Parameters, implied: Parameters, path: Path) -> None:
    """`implied` are the parameters as the options of the model give them."""
    parameters = {
        name: [_plain(value), _plain(implied.get(name))]
        for name, value in spelt.items()
        if name not in _OF_THE_PROCESS
    }
    notes = {"dtype": fitted.coding.dtype.char, "parameters": parameters}
    set_names(fitted.model, _LIST, [json.dumps(notes)])
    fitted.model.save(os.fsencode(path))


def _read_notes(model: _core.Model, implied: Parameters) -> tuple[str, Parameters]:
    """A file from C has none, and an option that C has changed since outweighs its note."""
    with contextlib.suppress(ValueError, TypeError, LookupError, AttributeError):
        notes = json.loads(model.get_names(_LIST)[0])
        return np.dtype(notes["dtype"]).char, implied | {
            name: _restored(value)
            for name, (value, implied_then) in notes["parameters"].items()
            if implied_then == _plain(implied.get(name))
        }
    return "", implied


def _coding_of(model: _core.Model, task: str, dtype: str) -> Coding:
    if task == "regress":
        return Coding(task, np.dtype("f" if dtype == "f" else "d"))
    labels = np.empty(model.get_array("labels"), np.int64)
    model.get_array("labels", labels)
    names = get_names(model, "labels")
    names_all = len(set(names)) == len(names) and ((labels >= 0) & (labels < len(names))).all()
    if task == "classify" and names and names_all:
        return Coding(task, np.dtype("U" if dtype == "U" else "O"), names)
    holds_labels = np.dtype(dtype or "O").kind in "biuf" and (labels.astype(dtype) == labels).all()
    return Coding(task, np.dtype(dtype if holds_labels else np.int64))


def restore(model: _core.Model, implied: Parameters) -> tuple[Fitted, Parameters]:
    """A loaded model with the meaning of its numbers, and its parameters."""
    task = model.get_text("fitted_task")
    dtype, parameters = _read_notes(model, implied)
    n_features = model.get_int("n_features")
    names = get_names(model, "features")
    features = np.array(names, object) if len(names) == n_features else None
    targets = tuple(get_names(model, "targets"))
    if len(targets) != (1 if task == "classify" else model.get_int("n_outputs")):
        targets = ()
    coding = _coding_of(model, task, dtype)
    return Fitted(model, coding, n_features, features, targets, get_categories(model)), parameters
