"""What all five estimators share."""

import copy
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from . import _core, _files
from ._arrays import (
    Array,
    Data,
    ReadOnlyList,
    is_plain,
    refuse_masked,
    row_groups,
    row_weights,
    view,
)
from ._errors import warn
from ._fitted import Fitted, Layer, Path
from ._locks import exclusive
from ._options import Option, Seed, seed_from, set_option, threads_from
from ._progress import Progress, progress_bar
from ._tables import CategoricalFeatures, Coded, Table
from ._targets import Coding, Names, check_target_names, column_names

if TYPE_CHECKING:
    import onnx

# Watching a call makes C copy the model so as to roll back, which fewer rows are not worth.
_WATCHED_ROWS = 256

# In scikit-learn's words, by which programs filter it.
_UNNAMED = "X does not have valid feature names, but {} was fitted with feature names"

# Reading these runs an SVD, or copies all the weights or levels.
_COSTLY = frozenset({"rank_", "coefs_", "intercepts_", "coef_", "intercept_", "categories_"})


class Estimator(BaseEstimator):
    """A kind of model fills in the options, and a task (_tasks.py) the targets."""

    _KIND: ClassVar[int]
    _OPTIONS: ClassVar[dict[str, Option]]

    missing: str
    random_state: Seed
    n_jobs: int | None
    verbose: int

    # For pickles of version 1.0.0.
    categorical_features: CategoricalFeatures = None
    series: bool | str = "auto"

    _fitted: Fitted | None = None
    _has_new_parameters = False

    # ---- Parameters

    def _store(self, arguments: dict[str, Any]) -> None:
        self.__dict__.update((name, value) for name, value in arguments.items() if name != "self")

    def __setattr__(self, name: str, value: object) -> None:
        """Notes changes, so that streams and predictions need not look for them in each call."""
        super().__setattr__(name, value)
        if self._fitted is not None and not name.startswith("_"):
            self._has_new_parameters = True
            if name == "n_jobs":
                self._set_threads(self._fitted.model)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._fitted is not None:
            self._set_threads(self._fitted.model)

    def _set_threads(self, model: _core.Model) -> None:
        set_option(model, "n_jobs", "threads", threads_from(self.n_jobs))

    def _configure(self, model: _core.Model, n_rows: int | None) -> None:
        """Sets the options for a fit to `n_rows` rows or, with None, for a stream."""
        for name, option in self._OPTIONS.items():
            set_option(model, name, option.key, option.text(getattr(self, name)))
        self._set_threads(model)

    @classmethod
    def _parameters_of(cls, model: _core.Model) -> dict[str, Any]:
        """The inverse of `_configure`."""
        options = cls._OPTIONS.items()
        parameters = {name: option.value(model.get_text(option.key)) for name, option in options}
        categories = tuple(column for column, _ in model.get_categories()) or None
        return parameters | {
            "random_state": model.get_int("seed"),
            "categorical_features": categories,
        }

    def _require_fitted(self) -> Fitted:
        if self._fitted is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit()")
        return self._fitted

    def _require_current(self) -> Fitted:
        """What has been learnt, with the options that the parameters now ask for."""
        fitted = self._require_fitted()
        if self._has_new_parameters:
            self._configure(fitted.model, None)
            self._has_new_parameters = False
        return fitted

    def _prepare(self, model: _core.Model, n_rows: int | None) -> None:
        set_option(model, "random_state", "seed", str(seed_from(self.random_state)))
        self._configure(model, n_rows)

    def _create(
        self,
        coding: Coding,
        n_features: int,
        names: Array | None,
        target_names: Names,
        n_rows: int | None,
    ) -> Fitted:
        model = _core.Model(self._KIND)
        model.set("task", coding.task)
        self._prepare(model, n_rows)
        return Fitted(model, coding, n_features, names, target_names, {})

    def _adopt(self, fitted: Fitted) -> Self:
        self.__dict__.update(_fitted=fitted, _has_new_parameters=False)
        return self

    # ---- Input

    def _first_features(self, X: Data) -> tuple[Coded, Array | None]:
        """X with the levels of its categories, and its column names."""
        if isinstance(X, Coded):
            return X, None
        table = Table(X, self)
        blank = BaseEstimator()  # a fit that fails must leave this estimator as it was
        if table.names is not None:
            validate_data(blank, X, skip_check_array=True)
        coded = table.code(table.find_categories(self.categorical_features), grows=True)
        return coded, getattr(blank, "feature_names_in_", None)

    def _read(self, fitted: Fitted, X: Data, grows: bool) -> Coded:
        """X, checked against the columns that were learnt."""
        if isinstance(X, Coded):
            return Coded(X.x, fitted.categories)
        table = Table(X, self)
        holds_codes = table.is_numeric_array and fitted.takes_codes
        if table.n_columns != fitted.n_features or table.names not in (None, fitted.listed_names):
            validate_data(self, X, reset=False, skip_check_array=True)
        elif fitted.listed_names and not table.names and not holds_codes:
            warn(_UNNAMED.format(type(self).__name__))
        return table.code({} if holds_codes else fitted.categories, grows=grows)

    def _features(self, fitted: Fitted, X: Data) -> Data:
        """X as a plain matrix, in which new levels are unseen."""
        is_ready = fitted.takes_codes if fitted.categories else fitted.feature_names is None
        if is_ready and is_plain(X) and X.shape[1] == fitted.n_features:
            return X
        return self._read(fitted, X, False).x

    def _more_features(self, fitted: Fitted, X: Data) -> tuple[Fitted, Data]:
        """`fitted`, or a copy with the new levels of X, and X as a plain matrix."""
        if not fitted.categories:
            return fitted, self._features(fitted, X)
        x, categories = self._read(fitted, X, fitted.learns_levels)
        return fitted.with_levels(categories), x

    def _check_scored(self, y: Data, sample_weight: Data) -> None:
        """What scikit-learn's metrics overlook."""
        check_target_names(self._require_fitted().target_names, column_names(y))
        refuse_masked(y, "y")
        refuse_masked(sample_weight, "sample_weight")

    def _targets(self, y: Data) -> Array:
        raise NotImplementedError

    def _coding_for(self, y: Array) -> Coding:
        raise NotImplementedError

    def _check_whole_targets(self, y: Array, fitted: Fitted) -> None:
        """What would be a mistake in a fit, though not in a stream."""

    def _check_result(self, fitted: Fitted) -> None:
        """Warns of what the caller should know about a finished fit."""

    def _class_weights(self, coding: Coding) -> tuple[Array, Array] | tuple[None, None]:
        return None, None

    def _starts_warm(self) -> bool:
        return False

    # ---- Training

    @exclusive
    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        X_val: Data = None,
        y_val: Data = None,
        layers: Iterable[tuple[Data, Data]] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Train afresh, unless `warm_start` is set. A failure or an interrupt changes nothing.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n_rows, n_features)
        y : array of shape (n_rows,) or (n_rows, n_outputs)
        sample_weight : array of shape (n_rows,), optional
            A row of weight 2 counts as two rows.
        groups : array of shape (n_rows,), optional
            Rows of one group are held out together when the fit validates itself.
        X_val, y_val : optional
            Rows on which an MLP stops early and picks its best weights.
        layers : list of (weights, biases), optional
            An ELM's hidden layer, or the layers that an MLP or a perceptron starts from.
        progress : callable, optional
            Called as `progress(fraction, epochs, loss)`. Returning True ends the fit and keeps
            what it has learnt.
        """
        y, target_names = self._targets(y), column_names(y)
        is_warm = layers is None and self._starts_warm()
        fitted, x = (self._resume if is_warm else self._start)(X, y, target_names)
        self._check_whole_targets(y, fitted)
        fitted.set_layers(() if layers is None else layers)

        validation: tuple[Any, Any] = (None, None)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        if X_val is not None:
            check_target_names(fitted.target_names, column_names(y_val))
            x_val = copy.copy(self)._adopt(fitted)._features(fitted, X_val)
            validation = view(x_val), fitted.coding.encode(self._targets(y_val))
        held_out = (*validation, None if groups is None else row_groups(groups, x.shape[0]))
        self._train(fitted, x, y, sample_weight, held_out, progress)
        self._check_result(fitted)
        if is_warm:
            fitted.model.set("warm_start", "0")
        return self._adopt(fitted)

    def _start(
        self, X: Data, y: Array, target_names: Names, is_stream: bool = False
    ) -> tuple[Fitted, Data]:
        """A new model, and X as a plain matrix."""
        (x, categories), names = self._first_features(X)
        n_rows = None if is_stream else x.shape[0]
        fitted = self._create(self._coding_for(y), x.shape[1], names, target_names, n_rows)
        return fitted.with_levels(categories), x

    def _resume(self, X: Data, y: Array, target_names: Names) -> tuple[Fitted, Data]:
        """A copy of the model for a fit to continue, and X as a plain matrix."""
        fitted = self._require_fitted()
        check_target_names(fitted.target_names, target_names)
        fitted, x = self._more_features(fitted, X)
        fitted = fitted.clone(_core.CLONE_ALL).recoded(fitted.coding.including(y))
        self._prepare(fitted.model, x.shape[0])
        fitted.model.set("warm_start", "1")
        return fitted, x

    def _stream(self, X: Data, y: Array, target_names: Names) -> tuple[Fitted, Data]:
        """The model that a partial fit goes into, and X as a plain matrix."""
        if self._fitted is None:
            return self._start(X, y, target_names, is_stream=True)
        fitted = self._require_current()
        check_target_names(fitted.target_names, target_names)
        return self._more_features(fitted, X)

    def _learn_more(self, fitted: Fitted, x: Data, y: Array, sample_weight: Data) -> Self:
        self._train(fitted, x, y, sample_weight, None)
        return self if fitted is self._fitted else self._adopt(fitted)

    def _train(
        self,
        fitted: Fitted,
        x: Data,
        y: Array,
        sample_weight: Data,
        held_out: tuple[Any, ...] | None,
        progress: Progress | None = None,
    ) -> None:
        """`held_out` is a fit's validation set and groups, and None for a partial fit."""
        method = fitted.model.fit if held_out else fitted.model.partial_fit
        is_watched = held_out is not None or len(y) >= _WATCHED_ROWS
        coding = fitted.coding
        weights = None if sample_weight is None else row_weights(sample_weight, x.shape[0])
        data: tuple[Any, ...] = (view(x), coding.encode(y), weights, *self._class_weights(coding))
        data += held_out or (None, None, None)
        if is_watched and self.verbose:
            with progress_bar(type(self).__name__, progress) as draw:
                fitted.run(method, *data, True, draw)
        else:
            fitted.run(method, *data, is_watched, progress)

    def _from_layers(self, layers: Iterable[tuple[Data, Data]], coding: Coding) -> Fitted:
        layers = list(layers)
        fitted = self._create(coding, len(layers[0][0]) if layers else 0, None, (), None)
        fitted.set_layers(layers)
        if not fitted.model.get_int("fitted") or fitted.model.get_int("n_layers") != len(layers):
            raise ValueError(f"{len(layers)} layers do not make a whole {type(self).__name__}")
        return fitted

    # ---- Use

    def predict(self, X: Data) -> Array:
        """The label or the targets of each row, in the type that `y` had."""
        fitted = self._fitted or self._require_fitted()
        x = self._features(fitted, X)
        output = fitted.empty_targets(x.shape[0])
        fitted.run(fitted.model.predict, view(x), output)
        return fitted.coding.decode(output)

    def save(self, path: Path, *, serving: bool = False) -> None:
        """Write a model file for `shallownn.load` or C's `nn_model_load`, atomically.

        With `serving`, the file holds no training state and none of the rows of a young stream.
        """
        fitted = self._require_current()
        if serving:
            fitted = fitted.clone(_core.CLONE_SERVING)
        _files.save(fitted, self.get_params(), self._parameters_of(fitted.model), path)

    def export_c(self, path: Path, prefix: str = "model") -> None:
        """Write the model as one C99 file that needs no heap and only <math.h>."""
        self._require_fitted().model.export_c(os.fsencode(path), prefix)

    def to_onnx(self) -> "onnx.ModelProto":
        """The model as an ONNX graph. Needs the extra `shallownn[onnx]`."""
        from ._onnx import to_onnx

        return to_onnx(self)

    # ---- What was learnt

    @property
    def n_features_in_(self) -> int:
        return self._require_fitted().n_features

    @property
    def feature_names_in_(self) -> Array:
        names = self._require_fitted().feature_names
        if names is None:
            raise AttributeError("feature_names_in_: the training data had no column names")
        return names

    @property
    def categories_(self) -> dict[int, list[str]]:
        """The names of the levels of each category, by its column. A level's code is its place."""
        return {j: list(levels) for j, levels in self._require_fitted().categories.items()}

    @property
    def validation_(self) -> str:
        """Which rows the last fit held out together, such as "rows", "blocks" or "groups"."""
        return self._require_fitted().model.get_text("fitted_validation")

    @property
    def n_outputs_(self) -> int:
        """The network's outputs. Two classes share one."""
        return self._require_fitted().model.get_int("n_outputs")

    @property
    def n_samples_seen_(self) -> int:
        """The rows of the last fit, and of all partial fits and merges since."""
        return self._require_fitted().model.get_int("rows_seen")

    @property
    def precision_(self) -> np.dtype[Any]:
        """The type that the network computes in."""
        return np.dtype(self._require_fitted().model.get_text("fitted_precision"))

    def _layers(self) -> list[Layer]:
        return self._require_fitted().layers()

    @property
    def coefs_(self) -> list[Array]:
        """Each layer's weights in the caller's units, of shape (inputs, units).

        Only a plain network has them. For others, the AttributeError says how to get one.
        """
        return ReadOnlyList(weights for weights, _ in self._layers())

    @property
    def intercepts_(self) -> list[Array]:
        """Each layer's biases in the caller's units."""
        return ReadOnlyList(biases for _, biases in self._layers())

    def __dir__(self) -> list[str]:
        """Leaves out what is costly, since a notebook's display reads all that is listed."""
        names = object.__dir__(self)
        return [name for name in names if name not in _COSTLY and hasattr(self, name)]

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self.missing != "error"
        return tags
