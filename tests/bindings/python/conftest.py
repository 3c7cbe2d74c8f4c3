import numpy as np
import pytest
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

import shallownn

ESTIMATORS = [
    shallownn.Perceptron,
    shallownn.MLPClassifier,
    shallownn.MLPRegressor,
    shallownn.ELMClassifier,
    shallownn.ELMRegressor,
]


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """On problems this small, OpenBLAS's workers only spin, and starve the tests' own threads."""
    with threadpool_limits(1):
        yield


def quick(kind):
    """An MLP's search for its own length of training would take most of the tests' time."""
    return kind(random_state=0, **({"max_iter": 30} if "MLP" in kind.__name__ else {}))


def scores(model, X):
    """The network's outputs, which show any change in its weights."""
    return getattr(model, "decision_function", model.predict)(X)


def names(kind):
    return kind.__name__


@pytest.fixture(params=ESTIMATORS, ids=names)
def estimator(request):
    return quick(request.param)


@pytest.fixture(params=[kind for kind in ESTIMATORS if is_classifier(kind())], ids=names)
def classifier(request):
    return quick(request.param)


@pytest.fixture
def blobs():
    """300 rows of 4 features in the well separated classes 0, 1 and 2, also used as targets."""
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    return 6 * np.eye(3, 4)[y] + rng.normal(size=(300, 4)) / 2, y
