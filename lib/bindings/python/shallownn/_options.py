"""Parameters in scikit-learn's spelling, as the text of the library's options and back."""

import contextlib
import math
import os
from collections.abc import Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from joblib import cpu_count
from sklearn.utils import check_random_state

from . import _core

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None


class Option:
    """The option behind a parameter, and the values that it spells in another way."""

    def __init__(self, key: str, spellings: Mapping[Any, str] | None = None) -> None:
        self.key = key
        self.spellings = spellings or {}

    def text(self, value: object) -> str:
        if isinstance(value, list | tuple | np.ndarray):
            return ",".join(map(str, value))
        return self.spellings.get(value, str(value))

    def value(self, text: str) -> Any:
        for value, spelling in self.spellings.items():
            if spelling == text:
                return value
        for number in (int, float):
            with contextlib.suppress(ValueError):
                return number(text)
        return text


FLAG = {True: "1", False: "0"}
ACTIVATION = Option("activation", {"logistic": "sigmoid"})
PATIENCE = Option("patience", {0: "0", math.inf: "0"})
COMMON = {
    "scale": Option("scale", {True: "standard", False: "none"}),
    "precision": Option("precision"),
    "missing": Option("missing"),
    "series": Option("series", {True: "yes", False: "no"}),
    "warmup_rows": Option("warmup_rows"),
}


def set_option(model: _core.Model, parameter: str, key: str, text: str) -> None:
    try:
        model.set(key, text)
    except ValueError as error:
        raise ValueError(f"The '{parameter}' parameter is invalid: {error}") from None


def seed_from(random_state: Seed) -> int:
    """An integer is the C seed itself. None draws from NumPy's global generator."""
    if isinstance(random_state, Integral):
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**63))
    return int(check_random_state(random_state).randint(2**63, dtype=np.int64))


def threads_from(n_jobs: int | None) -> str:
    if n_jobs is None:
        # joblib and Dask set this in their workers, to keep them from crowding the CPUs.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return limit if limit.isdecimal() and int(limit) > 0 else "auto"
    if n_jobs == -1:
        return "auto"
    counts_back = isinstance(n_jobs, Integral) and n_jobs < 0
    return str(max(cpu_count() + 1 + n_jobs, 1) if counts_back else n_jobs)
