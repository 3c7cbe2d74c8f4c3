"""The library's statuses as exceptions, and warnings."""

import inspect
import os
import warnings
from typing import NoReturn

from sklearn.exceptions import NotFittedError

from . import _core

_EXCEPTIONS: dict[int, type[Exception]] = {
    _core.ERROR_MEMORY: MemoryError,
    _core.ERROR_NUMERIC: ArithmeticError,
    _core.ERROR_DIVERGED: FloatingPointError,
}

_PYTHON_WORDS = {
    "nn_fit": "fit()",
    "nn_partial_fit": "partial_fit()",
    "nn_solve": "solve()",
    "NN_CLONE_EMPTY": "empty_clone()",
    "set task = regress": "use a regressor",
    "set hidden": "set hidden_layer_sizes",
    "hidden = auto": "hidden_layer_sizes='auto'",
    "members = ": "n_members=",
    "init = normal": "init='normal'",
    "missing = mean": "missing='mean'",
    "missing = auto": "missing='auto'",
    "validation_fraction leaves": "The validation set is too small: validation_fraction leaves",
}


def raise_status(status: int, text: bytes, errno: int, path: bytes | None) -> NoReturn:
    """Called by `_core` for every failure."""
    if status == _core.ERROR_IO and path is not None:
        raise OSError(errno, os.strerror(errno), os.fsdecode(path))
    message = text.decode(errors="replace")
    for c_word, python_word in _PYTHON_WORDS.items():
        message = message.replace(c_word, python_word)
    if message.startswith("the model is not fitted"):
        raise NotFittedError(message)
    if message.startswith("the model has no plain weights"):
        raise AttributeError(message)
    raise _EXCEPTIONS.get(status, ValueError)(message)


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
