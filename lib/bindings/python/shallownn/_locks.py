"""Calls that train one estimator take turns.

C's lock covers one call on one model, but a stream's first rows or a new label make a new model,
and two threads would each make their own. The locks live outside the estimators, so copies and
pickles hold none. Predictions need none.
"""

import functools
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])

_locks: dict[int, "threading.RLock"] = {}  # by id, since a subclass may not be hashable

# A forked child inherits locks, but not the threads that would release them.
os.register_at_fork(after_in_child=_locks.clear)


def exclusive(method: _Method) -> _Method:
    """Runs the method under its estimator's lock, which a callback may take again."""

    @functools.wraps(method)
    def locked(self: object, *args: Any, **keywords: Any) -> Any:
        key = id(self)
        if key not in _locks:
            _locks.setdefault(key, threading.RLock())
            weakref.finalize(self, _locks.pop, key, None)
        with _locks[key]:
            return method(self, *args, **keywords)

    return cast(_Method, locked)
