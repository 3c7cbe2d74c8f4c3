"""The progress bar of `verbose`."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = Callable[[float, int, float], object]

_WIDTH = 30
_SECONDS_BETWEEN_DRAWS = 0.1


@contextmanager
def progress_bar(title: str, progress: Progress | None) -> Iterator[Progress]:
    """Gives a callback that draws on stderr, and passes each report on to `progress`."""
    start = time.monotonic()
    next_draw = start
    line = ""

    def report(fraction: float, epochs: int, loss: float) -> object:
        nonlocal next_draw, line
        now = time.monotonic()
        if now >= next_draw or fraction == 1:
            next_draw = now + _SECONDS_BETWEEN_DRAWS
            bar = "#" * int(fraction * _WIDTH)
            text = f"{title} [{bar:{_WIDTH}}] {fraction:4.0%} {now - start:.1f} s"
            if not math.isnan(loss):
                text += f", epoch {epochs}, loss {loss:.4g}"
            line = text.ljust(len(line))
            print("\r" + line, end="", file=sys.stderr, flush=True)
        return progress(fraction, epochs, loss) if progress else None

    try:
        yield report
    finally:
        if line:
            print(file=sys.stderr)
