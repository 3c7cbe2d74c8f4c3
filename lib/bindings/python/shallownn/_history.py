"""What the epochs of all the calls so far add up to. C remembers only the last call."""

from collections import deque
from collections.abc import Iterable

# The losses that a stream keeps: more would show a longer past, and make each pickle larger.
_MOST_LOSSES = 10_000


class History:
    def __init__(self, losses: Iterable[float], n_visits: int, at_least: int = 0) -> None:
        self.losses = deque(losses, max(_MOST_LOSSES, at_least))
        self.n_visits = n_visits

    def after_fit(self, losses: list[float], n_rows: int) -> "History":
        return History([*self.losses, *losses], self.n_visits + len(losses) * n_rows, len(losses))

    def add_pass(self, losses: list[float], n_rows: int) -> None:
        """A young stream's refits run several epochs, which count as the one pass of the call."""
        self.losses.extend(losses[-1:])
        self.n_visits += n_rows
