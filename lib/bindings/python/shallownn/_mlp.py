"""The multi-layer perceptron."""

import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar

from . import _core
from ._options import ACTIVATION, COMMON, FLAG, Option, Seed, set_option
from ._tasks import Classifier, ClassWeight, Iterative, Layered, Regressor


def _rows_per_penalty(batch_size: int | str, n_rows: int | None) -> int:
    """scikit-learn adds `alpha` to the summed loss of a batch, of 200 rows by default."""
    rows = 200 if batch_size == "auto" else int(batch_size)
    return min(rows, n_rows or rows)


class _MLP(Layered, Iterative):
    _KIND = _core.MLP
    _OPTIONS: ClassVar = COMMON | {
        "hidden_layer_sizes": Option("hidden"),
        "activation": ACTIVATION,
        "solver": Option("optimizer", {"adam": "adam", "lbfgs": "adam"}),
        "batch_size": Option("batch_size"),
        "learning_rate": Option(
            "schedule", dict.fromkeys(["cosine", "adaptive", "invscaling"], "cosine")
        ),
        "learning_rate_init": Option("learning_rate"),
        "momentum": Option("momentum"),
        "max_iter": Option("epochs"),
        "shuffle": Option("shuffle", FLAG),
        "n_iter_no_change": Option("patience"),
    }

    solver: str
    alpha: float | str
    batch_size: int | str
    early_stopping: bool
    validation_fraction: float
    tol: float | None

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | str = "auto",
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: str = "cosine",
        learning_rate_init: float | str = "auto",
        momentum: float = 0.9,
        max_iter: int | str = "auto",
        shuffle: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | str = "auto",
        tol: float | None = None,
        warm_start: bool = False,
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
        decay: Any = self.alpha
        if isinstance(decay, Real) and not decay < 0:
            decay = float(decay) / _rows_per_penalty(self.batch_size, n_rows)
        set_option(model, "alpha", "weight_decay", str(decay))
        held_out = self.validation_fraction if self.early_stopping else 0
        set_option(model, "validation_fraction", "validation_fraction", str(held_out))

        if self.solver == "lbfgs":
            warnings.warn("shallownn has no solver='lbfgs', and uses 'adam'", stacklevel=2)
        if self.tol is not None:
            warnings.warn("tol has no effect: set early_stopping or max_iter", stacklevel=2)

    @classmethod
    def _parameters_of(cls, model: _core.Model) -> dict[str, Any]:
        parameters = super()._parameters_of(model)
        if (sizes := model.get_text("hidden")) != "auto":
            parameters["hidden_layer_sizes"] = tuple(map(int, sizes.split(",")))
        if (decay := model.get_text("weight_decay")) != "auto":
            parameters["alpha"] = float(decay) * _rows_per_penalty(parameters["batch_size"], None)
        if held_out := model.get_real("validation_fraction"):
            parameters.update(early_stopping=True, validation_fraction=held_out)
        return parameters

    @property
    def n_layers_(self) -> int:
        """As scikit-learn counts them, with the input as a layer."""
        return self._require_fitted().model.get_int("n_layers") + 1

    @property
    def loss_(self) -> float:
        """The mean loss in the last epoch, without the penalty."""
        return (self.loss_curve_ or [float("nan")])[-1]

    @property
    def validation_curve_(self) -> list[float]:
        """The validation loss after each epoch. Empty with no validation."""
        return self._curve("validation_curve")

    @property
    def weight_decay_(self) -> float:
        """The factor of half the squared weights, beside the mean loss."""
        return self._require_fitted().model.get_real("fitted_weight_decay")


class MLPClassifier(Classifier, _MLP):
    """A network trained by back-propagation, for classes or several labels at once.

    Parameters
    ----------
    hidden_layer_sizes : int, sequence of int or "auto"
    activation : {"relu", "tanh", "logistic", "sign", "identity"}
    solver : {"adam", "sgd"}
    alpha : float or "auto"
        The L2 penalty, on scikit-learn's scale.
    batch_size : int or "auto"
    learning_rate : {"cosine", "constant"}
        The schedule. "adaptive" and "invscaling" mean "cosine", our falling rate.
    learning_rate_init : float or "auto"
        The size of a step, at the top of the schedule.
    momentum : float
        SGD's momentum, and Adam's beta 1.
    max_iter : int or "auto"
        The epochs.
    shuffle : bool
    early_stopping : bool
        Hold out `validation_fraction` of the rows, end after `n_iter_no_change` epochs with no
        better loss on them, and keep the best weights.
    validation_fraction : float
    n_iter_no_change : int or "auto"
    tol : None
        A number is accepted with a warning, and has no effect.
    warm_start : bool
        `fit` continues the fitted model, with its scaler and its classes.
    class_weight, scale, precision, missing, warmup_rows, random_state, n_jobs, verbose
        Common to the estimators: see `help(shallownn)`.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | str = "auto",
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: str = "cosine",
        learning_rate_init: float | str = "auto",
        momentum: float = 0.9,
        max_iter: int | str = "auto",
        shuffle: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | str = "auto",
        tol: float | None = None,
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


class MLPRegressor(Regressor, _MLP):
    """A network trained by back-propagation, for one target or many.

    It has the parameters of `MLPClassifier`, but for `class_weight`.
    """
