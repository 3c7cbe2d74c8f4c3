"""The library's statuses as exceptions."""

import os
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
    raise _EXCEPTIONS.get(status, ValueError)(message)
