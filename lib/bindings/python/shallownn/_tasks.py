"""What classifiers, regressors and networks with a hidden layer add to an estimator."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)

from . import _core
from ._arrays import Array, Data, readable, row_weights
from ._errors import warn
from ._estimator import Estimator
from ._fitted import Fitted
from ._history import History
from ._locks import exclusive
from ._options import set_option
from ._progress import Progress
from ._targets import (
    FEW_CLASSES,
    Coding,
    as_labels,
    as_targets,
    column_names,
    has_text,
    look_like_quantities,
)

ClassWeight: TypeAlias = Mapping[Any, float] | str | None

_QUANTITIES = (
    "y looks like quantities, but each of its many values becomes a class: use a regressor. "
    "If they are classes, give them as text, or list them in partial_fit's classes"
)


def _with_weightless_rows(x: Data, sample_weight: Data, count: int) -> tuple[Data, Array]:
    """Adds rows of weight 0, from which C learns only that their labels are classes."""
    n_rows = x.shape[0]
    weights = row_weights(1.0 if sample_weight is None else sample_weight, n_rows)
    return x[np.pad(np.arange(n_rows), (0, count))], np.pad(weights, (0, count))


class Classifier(ClassifierMixin, Estimator):
    _ALLOWS_MULTILABEL: ClassVar[bool] = True

    class_weight: ClassWeight

    def _configure(self, model: _core.Model, n_rows: int | None) -> None:
        super()._configure(model, n_rows)
        is_rule = self.class_weight is not None and not isinstance(self.class_weight, Mapping)
        rule = str(self.class_weight) if is_rule else "none"
        set_option(model, "class_weight", "class_weight", rule)

    @classmethod
    def _parameters_of(cls, model: _core.Model) -> dict[str, Any]:
        rule = model.get_text("class_weight")
        return super()._parameters_of(model) | {"class_weight": None if rule == "none" else rule}

    def _targets(self, y: Data) -> Array:
        return as_labels(y, self._ALLOWS_MULTILABEL)

    def _coding_for(self, y: Array) -> Coding:
        return Coding.for_labels(y)

    def _check_whole_targets(self, y: Array, fitted: Fitted) -> None:
        if len(fitted.coding.codes) == 1:
            raise ValueError(f"y has only one class, {y[0]}: give rows of another too")
        if look_like_quantities(y):
            warn(_QUANTITIES)
        if isinstance(self.class_weight, Mapping):
            labels, keys = set(np.unique(y).tolist()), set(self.class_weight)
            if fitted.model.get_int("fitted"):
                labels.update(fitted.classes().tolist())
            if keys - labels and labels - keys:
                raise ValueError(
                    f"class_weight has the keys {keys - labels}, which are not labels, "
                    f"and lacks the labels {labels - keys}"
                )

    def _class_weights(self, coding: Coding) -> tuple[Array, Array] | tuple[None, None]:
        given = self.class_weight
        if not given or isinstance(given, str):
            return None, None
        if any(isinstance(label, str) != bool(coding.codes) for label in given):
            raise ValueError("the keys of class_weight are not of the type of the labels")
        if coding.codes:
            given = {code: given.get(name, 1) for name, code in coding.codes.items()}
        return readable(list(given)), np.array(list(given.values()), float)

    @exclusive
    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Learn from more rows, in one pass, after a fit or from nothing.

        New labels may appear at any time, so `classes` is optional. Those that it lists join
        `classes_` at once.
        """
        y, target_names = self._targets(y), column_names(y)
        absent = self._absent_classes(classes, y) if classes is not None and y.ndim == 1 else []
        if absent:
            y = np.concatenate([y, absent])
        fitted, x = self._stream(X, y, target_names)
        if absent:
            x, sample_weight = _with_weightless_rows(x, sample_weight, len(absent))
        fitted = fitted.recoded(fitted.coding.including(y))
        count = fitted.model.get_int
        n_known = count("n_classes") if self._fitted else 0
        self._learn_more(fitted, x, y, sample_weight)
        # All classes are rare in a young stream, so the sign here is that most rows bring one.
        if classes is None and not fitted.coding.codes:
            n_classes = count("n_classes")
            if n_classes > max(n_known, FEW_CLASSES) and 2 * n_classes > count("rows_seen"):
                warn(_QUANTITIES)
        return self

    def _absent_classes(self, classes: Data, y: Array) -> list[Any]:
        """Those that neither the model nor `y` has."""
        listed = np.asarray(classes)
        if has_text(listed) != has_text(y):
            raise ValueError("classes and y must both be numbers, or both be text")
        known = self._fitted.classes().tolist() if self._fitted else ()
        unseen = set(listed.tolist()).difference(known)
        return list(unseen and unseen.difference(y.tolist()))

    @exclusive
    def set_layers(self, layers: Iterable[tuple[Data, Data]], classes: Data = None) -> Self:
        """Become the network of these (weights, biases), with no training.

        `classes` are in increasing order. They default to -1 and +1 for one output, and to
        0, 1, 2... for three or more.
        """
        labels = np.asarray([0] if classes is None else classes)
        fitted = self._from_layers(layers, Coding.for_labels(labels))
        if classes is not None:
            fitted.model.set_labels(fitted.coding.encode(labels))
        return self._adopt(fitted)

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy. With several labels, a row is right if all of them are."""
        self._check_scored(y, sample_weight)
        return float(super().score(X, y, sample_weight))

    def decision_function(self, X: Data) -> Array:
        """A score for each class. Two classes share one, which is positive for `classes_[1]`."""
        fitted = self._require_fitted()
        scores = fitted.compute(fitted.model.predict_scores, self._features(fitted, X), "n_outputs")
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: Data) -> Array:
        """A calibrated probability for each of `classes_`."""
        fitted = self._require_fitted()
        width_key = "n_classes" if fitted.coding.task == "classify" else "n_outputs"
        return fitted.compute(fitted.model.predict_proba, self._features(fitted, X), width_key)

    def predict_log_proba(self, X: Data) -> Array:
        """The logarithm of `predict_proba`."""
        probabilities = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return np.log(probabilities, out=probabilities)

    @property
    def classes_(self) -> Array:
        return self._require_fitted().classes()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self._ALLOWS_MULTILABEL
        return tags


class Regressor(RegressorMixin, Estimator):
    def _targets(self, y: Data) -> Array:
        return as_targets(y)

    def _coding_for(self, y: Array) -> Coding:
        return Coding.for_values(y)

    @exclusive
    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Learn from more rows, in one pass, after a fit or from nothing."""
        y, target_names = as_targets(y), column_names(y)
        fitted, x = self._stream(X, y, target_names)
        return self._learn_more(fitted, x, y, sample_weight)

    @exclusive
    def set_layers(self, layers: Iterable[tuple[Data, Data]]) -> Self:
        """Become the network of these (weights, biases), with no training."""
        return self._adopt(self._from_layers(layers, Coding("regress", np.dtype(np.float64))))

    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """R², as a mean over the targets."""
        self._check_scored(y, sample_weight)
        return float(super().score(X, y, sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Layered(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    def transform(self, X: Data) -> Array:
        """The values of the last hidden layer."""
        fitted = self._require_fitted()
        return fitted.compute(fitted.model.transform, self._features(fitted, X), "n_hidden")

    @property
    def n_hidden_(self) -> int:
        """The units of the last hidden layer."""
        return self._require_fitted().model.get_int("n_hidden")

    _n_features_out = n_hidden_

    @property
    def validation_error_(self) -> float:
        """An ELM's held-out RMSE, or an MLP's best validation loss. NaN if there is none."""
        return self._require_fitted().model.get_real("validation_error")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _last_losses(fitted: Fitted) -> list[float]:
    return fitted.array("loss_curve").tolist() if fitted.model.get_int("fitted") else []


def _history_of(fitted: Fitted) -> History:
    """A model from a file knows only of its last call."""
    if fitted.history:
        return fitted.history
    return History((), 0).after_fit(_last_losses(fitted), fitted.model.get_int("rows_seen"))


class Iterative(Estimator):
    """A model that trains by epochs."""

    warm_start: bool

    def _starts_warm(self) -> bool:
        return self.warm_start and self._fitted is not None

    @property
    def n_iter_(self) -> int:
        """The epochs of the last call."""
        return self._require_fitted().model.get_int("epochs_run")

    def _curve(self, key: str) -> list[float]:
        curve: list[float] = self._require_fitted().array(key).tolist()
        return curve

    def _train(
        self,
        fitted: Fitted,
        x: Data,
        y: Array,
        sample_weight: Data,
        held_out: tuple[Any, ...] | None,
        progress: Progress | None = None,
    ) -> None:
        history = _history_of(fitted)
        super()._train(fitted, x, y, sample_weight, held_out, progress)
        losses = _last_losses(fitted)
        if held_out:
            history = history.after_fit(losses, len(y))
        else:
            history.add_pass(losses, len(y))
        fitted.history = history

    @property
    def loss_curve_(self) -> list[float]:
        """The mean loss in each epoch, or a perceptron's share of mistakes.

        Warm starts and partial fits add to it, and it keeps the latest 10,000.
        """
        return list(_history_of(self._require_fitted()).losses)

    @property
    def t_(self) -> int:
        """The rows of all the epochs and partial fits so far."""
        return _history_of(self._require_fitted()).n_visits
