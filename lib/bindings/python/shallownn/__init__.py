"""The perceptron, the MLP and the Extreme Learning Machine as scikit-learn estimators.

These parameters are common to the estimators.

class_weight : dict, "balanced" or None
    For classifiers. `partial_fit` takes only a dict.
scale : bool
    Standardise features and regression targets inside the model.
precision : {"auto", "float32", "float64"}
    "auto" is float32 for float32 features, and otherwise float64.
categorical_features : names, indices, a boolean mask or None
    The columns that are categories, beside a frame's text and category columns.
missing : {"auto", "error", "mean"}
    Learn from a NaN feature if training had any, refuse it, or fill it with the training mean.
series : bool or "auto"
    Whether the rows are in the order of time, so that validation holds out whole blocks.
warmup_rows : int
    The first rows that a stream keeps and refits on, before it fixes its scaler and hidden layer.
random_state : int, RandomState, Generator or None
    An integer is the C library's seed. None draws one from NumPy's global generator.
n_jobs : int or None
    The most threads of the library's own. None is all CPUs, or OMP_NUM_THREADS where that is set.
verbose : int
    Draw a progress bar on stderr.
"""

import os

from . import _core, _files
from ._elm import ELMClassifier, ELMRegressor
from ._fitted import Path
from ._mlp import MLPClassifier, MLPRegressor
from ._perceptron import Perceptron

__all__ = [
    "ELMClassifier",
    "ELMRegressor",
    "MLPClassifier",
    "MLPRegressor",
    "Perceptron",
    "build_info",
    "load",
]
__version__ = _core.VERSION

_Model = Perceptron | MLPClassifier | MLPRegressor | ELMClassifier | ELMRegressor
_CLASSIFIERS: dict[str, type[_Model]] = {
    "perceptron": Perceptron,
    "mlp": MLPClassifier,
    "elm": ELMClassifier,
}
_REGRESSORS: dict[str, type[_Model]] = {"mlp": MLPRegressor, "elm": ELMRegressor}


def build_info() -> str:
    """One line for bug reports: the version, the kernels in use and OpenBLAS's build."""
    return _core.BUILD_INFO


def load(path: Path) -> _Model:
    """Read a model file, saved from any language, as the estimator of its kind and task.

    Unlike a pickle, a model file cannot run code.
    """
    model = _core.Model.load(os.fsencode(path))
    estimators = _REGRESSORS if model.get_text("fitted_task") == "regress" else _CLASSIFIERS
    estimator = estimators[model.get_text("kind")]()
    fitted, saved = _files.restore(model, estimator._parameters_of(model))
    estimator._store({name: saved[name] for name in vars(estimator) if name in saved})
    estimator._set_threads(model)
    return estimator._adopt(fitted)
