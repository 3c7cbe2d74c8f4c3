"""All that an estimator has learnt."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._arrays import Array, Data, Matrix, readable, refuse_masked, view
from ._history import History
from ._levels import Categories, has_text_levels
from ._targets import Coding, Names

Layer: TypeAlias = tuple[Array, Array]
Path: TypeAlias = str | bytes | os.PathLike[str]
_Result = TypeVar("_Result")

_FLOAT32 = np.dtype(np.float32)
_FLOAT64 = np.dtype(np.float64)
_COLUMN = re.compile(r"^((?:validation )?x has .*?|.*?since |)column (\d+)")


def _decoded(names: Iterable[bytes]) -> list[str]:
    return [name.decode(errors="surrogateescape") for name in names]


def _encoded(names: Iterable[str]) -> tuple[bytes, ...]:
    return tuple(name.encode(errors="surrogateescape") for name in names)


def get_names(model: _core.Model, key: str) -> list[str]:
    return _decoded(model.get_names(key))


def set_names(model: _core.Model, key: str, names: Iterable[str]) -> None:
    model.set_names(key, _encoded(names))


def get_categories(model: _core.Model) -> Categories:
    return {
        column: {name: code for code, name in enumerate(_decoded(names))}
        for column, names in model.get_categories()
    }


class Fitted:
    """A C model with the meaning of its columns and labels.

    But for `history`, the attributes never change, so a thread that holds one `Fitted` sees a
    consistent whole while another refits the estimator.
    """

    target_names: Names = ()  # for pickles of version 1.0.0
    learns_levels = True  # unlike the clones that are made for merging
    history: History | None = None

    def __init__(
        self,
        model: _core.Model,
        coding: Coding,
        n_features: int,
        feature_names: Array | None,
        target_names: Names,
        categories: Categories,
    ) -> None:
        self.model = model
        self.coding = coding
        self.n_features = n_features
        self.feature_names = feature_names
        self.target_names = target_names
        self.categories = categories
        set_names(model, "targets", target_names)
        if coding.codes:
            set_names(model, "labels", coding.codes)
        if feature_names is not None:
            set_names(model, "features", feature_names)

    def __getstate__(self) -> dict[str, Any]:
        derived = ("categories", "takes_codes", "listed_names")
        state = {name: value for name, value in vars(self).items() if name not in derived}
        return state | {"model": self.model.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = _core.Model.from_bytes(state["model"])
        vars(self).update(state, model=model, categories=get_categories(model))

    @cached_property
    def takes_codes(self) -> bool:
        """Whether an array of numbers holds the codes of levels, and not the levels themselves."""
        return has_text_levels(self.categories)

    @cached_property
    def listed_names(self) -> list[str] | None:
        return None if self.feature_names is None else self.feature_names.tolist()

    def clone(self, parts: int) -> "Fitted":
        copy = self._around(self.model.clone(parts), self.coding, self.categories)
        copy.learns_levels &= parts != _core.CLONE_EMPTY
        return copy

    def _around(self, model: _core.Model, coding: Coding, categories: Categories) -> "Fitted":
        names = self.feature_names, self.target_names
        copy = Fitted(model, coding, self.n_features, *names, categories)
        copy.learns_levels, copy.history = self.learns_levels, self.history
        return copy

    def with_levels(self, categories: Categories) -> "Fitted":
        """This, or a copy that has the further levels of `categories`."""
        grown = [j for j, levels in categories.items() if levels is not self.categories.get(j)]
        if not grown:
            return self
        model = self.model.clone(_core.CLONE_ALL)
        for column in grown:
            self.run(model.set_categories, column, _encoded(categories[column]))
        return self._around(model, self.coding, categories)

    def run(self, method: Callable[..., _Result], *arguments: Any) -> _Result:
        """Calls a method of a model. An error that numbers a column of X gets its name too."""
        try:
            return method(*arguments)
        except (ValueError, AttributeError) as error:
            found = _COLUMN.match(message := str(error))
            if found and self.listed_names and int(found[2]) < self.n_features:
                name = self.listed_names[int(found[2])]
                error.args = (f"{found[0]} ({name!r}){message[found.end() :]}",)
            raise

    def recoded(self, coding: Coding) -> "Fitted":
        """This, or a copy whose labels follow `coding`, which can hold them all."""
        if coding is self.coding:
            return self
        model = self.model.clone(_core.CLONE_ALL)
        if model.get_int("n_classes"):  # an empty clone has none
            model.set_labels(coding.encode(self.classes()))
        return self._around(model, coding, self.categories)

    def array(self, key: str, dtype: type = np.float64) -> Array:
        values: Array = np.empty(self.model.get_array(key), dtype)
        return values[: self.model.get_array(key, values)]

    def classes(self) -> Array:
        if self.coding.task == "multilabel":
            return np.arange(self.model.get_int("n_outputs"))
        return self.coding.decode(self.array("labels", np.int64))

    def layers(self) -> list[Layer]:
        """Read-only, since a change to these copies would not reach the model."""
        layers = []
        for index in range(self.model.get_int("n_layers")):
            shape = self.run(self.model.get_layer_shape, index)
            weights, biases = np.empty(shape), np.empty(shape[1])
            self.model.get_layer(index, weights, biases)
            weights.flags.writeable = biases.flags.writeable = False
            layers.append((weights, biases))
        return layers

    def set_layers(self, layers: Iterable[tuple[Data, Data]]) -> None:
        for index, (weights, biases) in enumerate(layers):
            refuse_masked(weights, "a layer's matrix of weights")
            refuse_masked(biases, "a layer's vector of biases")
            self.model.set_layer(index, readable(weights), readable(np.atleast_1d(biases)))

    def empty_targets(self, n_rows: int) -> Array:
        """Room for a prediction of each row. As in scikit-learn, a single column is a vector."""
        coding = self.coding
        n_columns = 1 if coding.task == "classify" else self.model.get_int("n_outputs")
        return np.empty(n_rows if n_columns == 1 else (n_rows, n_columns), coding.output_dtype)

    def compute(self, method: Callable[[Matrix, Array], None], x: Data, width_key: str) -> Array:
        """The real-valued output of a method of the model, in the precision of `x`."""
        while True:
            width = self.model.get_int(width_key)
            output = np.empty((x.shape[0], width), _FLOAT32 if x.dtype == _FLOAT32 else _FLOAT64)
            try:
                self.run(method, view(x), output)
                return output
            except ValueError:
                # Unless another thread has just added a class, the input is at fault.
                if self.model.get_int(width_key) == width:
                    raise
