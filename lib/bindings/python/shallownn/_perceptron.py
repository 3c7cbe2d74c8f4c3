"""The perceptron."""

from typing import ClassVar

from . import _core
from ._arrays import Array
from ._options import COMMON, FLAG, Option, Seed
from ._tasks import Classifier, ClassWeight, Iterative


class Perceptron(Classifier, Iterative):
    """A linear classifier, trained by the perceptron rule on all classes at once.

    The textbook rule is `Perceptron(scale=False, shuffle=False, average=False, tol=None)`.

    Parameters
    ----------
    max_iter : int or "auto"
        The most epochs. One with no update is always the last.
    eta0 : float
        The size of an update.
    shuffle : bool
        Visit the rows in a new order each epoch.
    average : bool
        Predict with the mean of the weights over all steps.
    n_iter_no_change : int or "auto"
        End after this many epochs with no better accuracy.
    tol : float or None
        None turns that end off. A number has no effect.
    warm_start : bool
        `fit` continues the fitted model, with its scaler and its classes.
    class_weight, scale, precision, missing, warmup_rows, random_state, n_jobs, verbose
        Common to the estimators: see `help(shallownn)`.
    """

    _KIND = _core.PERCEPTRON
    _ALLOWS_MULTILABEL = False
    _OPTIONS: ClassVar = COMMON | {
        "max_iter": Option("epochs"),
        "eta0": Option("learning_rate"),
        "shuffle": Option("shuffle", FLAG),
        "average": Option("average", FLAG),
        "n_iter_no_change": Option("patience"),
    }

    tol: float | None

    def __init__(
        self,
        *,
        max_iter: int | str = "auto",
        eta0: float = 1.0,
        shuffle: bool = True,
        average: bool = True,
        n_iter_no_change: int | str = "auto",
        tol: float | None = 0.0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        scale: bool = True,
        precision: str = "auto",
        missing: str = "error",
        warmup_rows: int = 4096,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def _configure(self, model: _core.Model, n_rows: int | None) -> None:
        super()._configure(model, n_rows)
        if self.tol is None:
            model.set("patience", "0")

    @property
    def coef_(self) -> Array:
        """The weights in the caller's units: a row for each class, or one row for two classes."""
        return self.coefs_[0].T

    @property
    def intercept_(self) -> Array:
        return self.intercepts_[0]

    @property
    def accuracy_curve_(self) -> list[float]:
        """The share of rows that were right during each epoch."""
        return self._curve("accuracy_curve")

    @property
    def update_curve_(self) -> list[int]:
        """The updates of each epoch."""
        return [int(count) for count in self._curve("update_curve")]
