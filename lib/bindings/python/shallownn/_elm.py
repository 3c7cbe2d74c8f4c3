"""The Extreme Learning Machine."""

import copy
from typing import ClassVar, Self

import numpy as np

from . import _core
from ._arrays import Array, Data, view
from ._locks import exclusive
from ._options import ACTIVATION, COMMON, FLAG, Option, Seed
from ._tables import CategoricalFeatures
from ._targets import check_target_names
from ._tasks import Classifier, ClassWeight, Layered, Regressor


class _ELM(Layered):
    _KIND = _core.ELM
    _OPTIONS: ClassVar = COMMON | {
        "n_hidden": Option("hidden"),
        "activation": ACTIVATION,
        "n_keep": Option("keep"),
        "alpha": Option("ridge"),
        "solver": Option("solver"),
        "init": Option("init"),
        "forgetting": Option("forgetting"),
        "defer_solve": Option("defer_solve", FLAG),
    }

    n_keep: int | str = "auto"  # which a pickle of 1.0.0 lacks

    def __init__(
        self,
        n_hidden: int | str = "auto",
        activation: str = "tanh",
        *,
        n_keep: int | str = "auto",
        alpha: float | str = "auto",
        solver: str = "auto",
        init: str = "data",
        forgetting: float = 1.0,
        defer_solve: bool = False,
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

    def empty_clone(self) -> Self:
        """A new estimator with this one's scaler, hidden layer and ridge, and no rows.

        Feed such clones different rows with `partial_fit`, and `merge` them.
        """
        empty = self._require_current().clone(_core.CLONE_EMPTY)
        return copy.copy(self)._adopt(empty)

    @exclusive
    def merge(self, other: Self) -> Self:
        """Add the rows that `other` has learnt, and its classes. `other` does not change."""
        if not isinstance(other, _ELM):
            raise TypeError(f"only ELMs can be merged, not a {type(other).__name__}")
        ours, theirs = self._require_current(), other._require_current()
        if ours is theirs:
            raise ValueError("a model cannot be merged with itself")
        names, others = ours.feature_names, theirs.feature_names
        if names is not None and others is not None and not np.array_equal(names, others):
            raise ValueError("the models have different feature names")
        for column in ours.categories.keys() & theirs.categories.keys():
            pairs = zip(ours.categories[column], theirs.categories[column], strict=False)
            if any(name != other_name for name, other_name in pairs):
                raise ValueError(f"the models have different levels in column {column}")
        check_target_names(ours.target_names, theirs.target_names)
        if bool(ours.coding.codes) != bool(theirs.coding.codes):
            raise ValueError("the labels of one model are text, and those of the other are not")

        if ours.coding.task == theirs.coding.task == "classify":
            ours = ours.recoded(ours.coding.including(theirs.classes()))
            if theirs.coding.codes != ours.coding.codes:
                theirs = theirs.recoded(ours.coding)
        ours.model.merge(theirs.model)
        return self._adopt(ours)

    @exclusive
    def solve(self) -> Self:
        """Do the solve that `defer_solve` has put off, if one is due."""
        self._require_current().model.solve()
        return self

    @property
    def alpha_(self) -> float:
        """The ridge in use, or the smallest of `alphas_`."""
        return self._require_fitted().model.get_real("fitted_ridge")

    @property
    def alphas_(self) -> Array:
        """The ridge of each output. Targets, and several labels, can differ in it."""
        return self._require_fitted().array("fitted_ridges")

    @property
    def solver_(self) -> str:
        """The route taken: "svd", "gram" or "gram8"."""
        return self._require_fitted().model.get_text("fitted_solver")

    @property
    def rank_(self) -> int:
        """The rank of the hidden values with their bias column. Reading it may cost an SVD."""
        return self._require_fitted().model.get_int("rank")


class ELMClassifier(Classifier, _ELM):
    """A random hidden layer under a least-squares output, for classes or several labels at once.

    Parameters
    ----------
    n_hidden : int or "auto"
    activation : {"tanh", "relu", "logistic", "sign", "identity", "sine", "rbf"}
    n_keep : int or "auto"
        Keep only the best of the `n_hidden` units, for a smaller model. "auto" keeps all.
    alpha : float or "auto"
        The ridge, as in scikit-learn's `Ridge`. "auto" goes by validation, and 0 is the plain
        pseudo-inverse.
    solver : {"auto", "svd", "gram", "gram8"}
        "auto" takes the fastest route that agrees with "svd".
    init : {"data", "normal", "uniform"}
        How the hidden weights are drawn.
    forgetting : float
        In `partial_fit`, each new row multiplies the weight of all earlier rows by this.
    defer_solve : bool
        `partial_fit` and `merge` only absorb rows, and predictions wait for `solve`.

    The other parameters are common to the estimators: see `help(shallownn)`.
    """

    def __init__(
        self,
        n_hidden: int | str = "auto",
        activation: str = "tanh",
        *,
        n_keep: int | str = "auto",
        alpha: float | str = "auto",
        solver: str = "auto",
        init: str = "data",
        forgetting: float = 1.0,
        defer_solve: bool = False,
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


class ELMRegressor(Regressor, _ELM):
    """A random hidden layer under a least-squares output, for one target or many.

    It has the parameters of `ELMClassifier`, but for `class_weight`.
    """

    def predict_interval(self, X: Data, level: float = 0.95) -> tuple[Array, Array]:
        """Lower and upper bounds that hold each target with probability `level`."""
        fitted = self._require_fitted()
        x = self._features(fitted, X)
        lower = fitted.empty_targets(x.shape[0])
        upper = np.empty_like(lower)
        fitted.run(fitted.model.predict_interval, view(x), level, lower, upper)
        return lower, upper
