"""The perceptron."""

from collections.abc import Iterable
from typing import ClassVar, Self

import numpy as np

from . import _core
from ._arrays import Array, Data
from ._options import COMMON, FLAG, PATIENCE, Option, Seed
from ._progress import Progress
from ._tables import CategoricalFeatures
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

    The other parameters are common to the estimators: see `help(shallownn)`.
    """

    _KIND = _core.PERCEPTRON
    _ALLOWS_MULTILABEL = False
    _OPTIONS: ClassVar = COMMON | {
        "max_iter": Option("epochs"),
        "eta0": Option("learning_rate"),
        "shuffle": Option("shuffle", FLAG),
        "average": Option("average", FLAG),
        "n_iter_no_change": PATIENCE,
    }

    tol: float | None

    def __init__(
        self,
        *,
        max_iter: int | str = "auto",
        eta0: float = 1.0,
        shuffle: bool = True,
        average: bool = True,
        n_iter_no_change: float | str = "auto",
        tol: float | None = 0.0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        scale: bool = True,
        precision: str = "auto",
        categorical_features: CategoricalFeatures = None,
        missing: str = "auto",
        series: bool | str = "auto",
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

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        coef_init: Data = None,
        intercept_init: Data = None,
        groups: Data = None,
        layers: Iterable[tuple[Data, Data]] | None = None,
        progress: Progress | None = None,
        **validation: Data,
    ) -> Self:
        """Train afresh, unless `warm_start` is set. A failure or an interrupt changes nothing.

        `coef_init` and `intercept_init` are a starting point, in the shapes of `coef_` and
        `intercept_`. The other arguments are those of `MLPClassifier.fit`.
        """
        if coef_init is not None or intercept_init is not None:
            if layers is not None:
                raise ValueError("give layers, or coef_init and intercept_init, but not both")
            if coef_init is None:
                coef_init = np.zeros((np.size(intercept_init), np.shape(X)[1]))
            weights = np.atleast_2d(coef_init).T
            biases = np.zeros(weights.shape[1]) if intercept_init is None else intercept_init
            layers = [(weights, biases)]
        return super().fit(
            X, y, sample_weight, groups=groups, layers=layers, progress=progress, **validation
        )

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
