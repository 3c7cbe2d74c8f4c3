"""The multi-layer perceptron."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from . import _core
from ._errors import warn
from ._fitted import Fitted, Layer
from ._options import ACTIVATION, COMMON, FLAG, PATIENCE, Option, Seed, set_option
from ._tables import CategoricalFeatures
from ._tasks import Classifier, ClassWeight, Iterative, Layered, Regressor

# A linear model is a layer of identity units, whose number bounds its rank and sets its cost.
_LINEAR_UNITS = 64


def _rows_per_penalty(batch_size: int | str, n_rows: int | None) -> int:
    """scikit-learn adds `alpha` to the summed loss of a batch, of 200 rows by default."""
    rows = 200 if batch_size == "auto" else int(batch_size)
    return min(rows, n_rows or rows)


class _Sizes(Option):
    def text(self, value: object) -> str:
        return super().text(value) or str(_LINEAR_UNITS)


class _MLP(Layered, Iterative):
    _KIND = _core.MLP
    _OPTIONS: ClassVar = COMMON | {
        "hidden_layer_sizes": _Sizes("hidden"),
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
        "n_iter_no_change": PATIENCE,
        "n_members": Option("members"),
        "tol": Option("tolerance", {None: "0"}),
    }

    solver: str
    alpha: float | str
    batch_size: int | str
    early_stopping: bool
    validation_fraction: float
    tol: float | None
    hidden_layer_sizes: int | Sequence[int] | str
    max_iter: int | str
    n_iter_no_change: float | str
    n_members: int | str = "auto"  # for pickles of version 1.0.0

    def _configure(self, model: _core.Model, n_rows: int | None) -> None:
        super()._configure(model, n_rows)
        decay: Any = self.alpha
        if isinstance(decay, Real) and not decay < 0:
            decay = float(decay) / _rows_per_penalty(self.batch_size, n_rows)
        set_option(model, "alpha", "weight_decay", str(decay))
        is_obeyed = self.early_stopping or self.validation_fraction == 0
        held_out = self.validation_fraction if is_obeyed else "auto"
        set_option(model, "validation_fraction", "validation_fraction", str(held_out))
        # C runs all the epochs that it is given, unless it is given a patience too. The schedule
        # gains most near its end, so a short patience would end fits too soon.
        if self.n_iter_no_change == "auto" and isinstance(self.max_iter, Integral):
            model.set("patience", str(max(10, int(self.max_iter) // 3)))
        if np.size(self.hidden_layer_sizes) == 0:
            model.set("activation", "identity")

        if self.solver == "lbfgs":
            warn("shallownn has no solver='lbfgs', and uses 'adam'")

    def _check_result(self, fitted: Fitted) -> None:
        has_criterion = self.n_iter_no_change != 0 and (
            self.n_iter_no_change != "auto" or self.tol is not None
        )
        if has_criterion and fitted.model.get_int("epochs_run") == self.max_iter:
            warn(
                f"all {self.max_iter} epochs of max_iter ran before n_iter_no_change ended the fit",
                ConvergenceWarning,
            )

    @classmethod
    def _parameters_of(cls, model: _core.Model) -> dict[str, Any]:
        parameters = super()._parameters_of(model)
        if (sizes := model.get_text("hidden")) != "auto":
            parameters["hidden_layer_sizes"] = tuple(map(int, sizes.split(",")))
        if (decay := model.get_text("weight_decay")) != "auto":
            parameters["alpha"] = float(decay) * _rows_per_penalty(parameters["batch_size"], None)
        if (held_out := model.get_text("validation_fraction")) not in ("auto", "0"):
            parameters.update(early_stopping=True, validation_fraction=float(held_out))
        return parameters

    def _is_linear(self) -> bool:
        model = self._require_fitted().model
        shape = model.get_int("n_layers"), model.get_text("fitted_activation")
        return np.size(self.hidden_layer_sizes) == 0 and shape == (2, "identity")

    def _layers(self) -> list[Layer]:
        if not self._is_linear():
            return super()._layers()
        (first, first_biases), (last, last_biases) = super()._layers()
        weights, biases = first @ last, first_biases @ last + last_biases
        weights.flags.writeable = biases.flags.writeable = False
        return [(weights, biases)]

    @property
    def n_members_(self) -> int:
        """The networks that are averaged."""
        return self._require_fitted().model.get_int("n_members")

    @property
    def out_activation_(self) -> str:
        """What turns the scores into probabilities, or into values."""
        task = self._require_fitted().coding.task
        if task == "regress":
            return "identity"
        return "softmax" if task == "classify" and self.n_outputs_ > 1 else "logistic"

    @property
    def n_layers_(self) -> int:
        """As scikit-learn counts them, with the input as a layer."""
        return self._require_fitted().model.get_int("n_layers") + (not self._is_linear())

    @property
    def loss_(self) -> float:
        """The mean loss in the last epoch, without the penalty."""
        return (self.loss_curve_ or [float("nan")])[-1]

    @property
    def validation_curve_(self) -> list[float]:
        """The validation loss after each epoch. Empty with no validation."""
        return self._curve("validation_curve")

    @property
    def validation_scores_(self) -> list[float] | None:
        """The accuracy or R² after each epoch, under `early_stopping` or `X_val`."""
        return self._curve("validation_scores") or None

    @property
    def best_validation_score_(self) -> float | None:
        return max(self._curve("validation_scores"), default=None)

    @property
    def best_loss_(self) -> float | None:
        """The least of `loss_curve_`, or None if there are `validation_scores_`."""
        return None if self.validation_scores_ else min(self.loss_curve_, default=None)

    @property
    def weight_decay_(self) -> float:
        """The factor of half the squared weights, beside the mean loss."""
        return self._require_fitted().model.get_real("fitted_weight_decay")


class MLPClassifier(Classifier, _MLP):
    """A network trained by back-propagation, for classes or several labels at once.

    Parameters
    ----------
    hidden_layer_sizes : int, sequence of int or "auto"
        Named layers give one plain network. "auto" averages several, on learnt column tables.
    activation : {"relu", "tanh", "logistic", "sign", "identity"}
    n_members : int or "auto"
        The networks that are averaged. More than one needs `hidden_layer_sizes="auto"`.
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
        The most epochs.
    shuffle : bool
    early_stopping : bool
        Hold out `validation_fraction` of the rows, end after `n_iter_no_change` epochs with no
        better loss on them, and keep the best weights.
    validation_fraction : float
        Without `early_stopping` the model holds out what it sees fit, or nothing if this is 0.
    n_iter_no_change : int, inf or "auto"
        End after this many epochs with no gain. 0 and inf run all the epochs.
    tol : float or None
        The least fall of the loss that counts as a gain.
    warm_start : bool
        `fit` continues the fitted model, with its scaler and its classes.

    The other parameters are common to the estimators: see `help(shallownn)`.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | str = "auto",
        activation: str = "relu",
        *,
        n_members: int | str = "auto",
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
        n_iter_no_change: float | str = "auto",
        tol: float | None = None,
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


class MLPRegressor(Regressor, _MLP):
    """A network trained by back-propagation, for one target or many.

    It has the parameters of `MLPClassifier`, but for `class_weight`, and also:

    loss : {"squared_error"}
    """

    _OPTIONS: ClassVar = _MLP._OPTIONS | {"loss": Option("loss")}

    loss: str = "squared_error"  # for pickles of version 1.0.0

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] | str = "auto",
        activation: str = "relu",
        *,
        loss: str = "squared_error",
        n_members: int | str = "auto",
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
        n_iter_no_change: float | str = "auto",
        tol: float | None = None,
        warm_start: bool = False,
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
