"""What Python adds to a model file: the type of the targets, and parameters as they were spelt."""

import contextlib
import json
import os
from typing import Any

import numpy as np

from . import _core
from ._fitted import Fitted, Path, get_names, set_names
from ._targets import Coding

_LIST = "python"
_OF_THE_PROCESS = ("n_jobs", "verbose")


def _plain(value: object) -> object:
    """A parameter as JSON can hold it. A generator becomes None."""
    if isinstance(value, dict):
        return {"items": list(value.items())}  # JSON's keys are only text
    return value


def _from_numpy(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else None


def _restored(value: Any) -> object:
    if isinstance(value, dict):
        return dict(value["items"])
    return tuple(value) if isinstance(value, list) else value


def save(fitted: Fitted, parameters: dict[str, Any], path: Path) -> None:
    kept = {name: _plain(v) for name, v in parameters.items() if name not in _OF_THE_PROCESS}
    notes = {"task": fitted.coding.task, "dtype": fitted.coding.dtype.char, "parameters": kept}
    set_names(fitted.model, _LIST, [json.dumps(notes, default=_from_numpy)])
    fitted.model.save(os.fsencode(path))


def _read_notes(model: _core.Model, task: str) -> tuple[str, dict[str, Any]]:
    """A file from C has none, and C may have trained a file from Python for another task."""
    with contextlib.suppress(ValueError, TypeError, LookupError, AttributeError):
        notes = json.loads(model.get_names(_LIST)[0])
        if notes["task"] == task:
            parameters = {name: _restored(value) for name, value in notes["parameters"].items()}
            return np.dtype(notes["dtype"]).char, parameters
    return "", {}


def _coding_of(model: _core.Model, task: str, dtype: str) -> Coding:
    if task == "regress":
        return Coding(task, np.dtype("f" if dtype == "f" else "d"))
    labels = np.empty(model.get_array("labels"), np.int64)
    model.get_array("labels", labels)
    names = get_names(model, "labels")
    if labels.size and labels[0] >= 0 and labels[-1] < len(names) == len(set(names)):
        return Coding(task, np.dtype("U" if dtype == "U" else "O"), names)
    holds_labels = np.dtype(dtype or "O").kind in "biuf" and (labels.astype(dtype) == labels).all()
    return Coding(task, np.dtype(dtype if holds_labels else np.int64))


def restore(model: _core.Model) -> tuple[Fitted, dict[str, Any]]:
    """A loaded model with the meaning of its numbers, and any parameters saved with it."""
    task = model.get_text("fitted_task")
    dtype, parameters = _read_notes(model, task)
    n_features = model.get_int("n_features")
    names = get_names(model, "features")
    features = np.array(names, object) if len(names) == n_features else None
    return Fitted(model, _coding_of(model, task, dtype), n_features, features), parameters
