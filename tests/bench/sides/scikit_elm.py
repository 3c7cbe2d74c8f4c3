"""scikit-elm's estimators."""

import sys
from unittest.mock import Mock

from sides.scikit_learn import Estimator, given

# Its out-of-core module is not timed, and would need Dask.
sys.modules["skelm.large_elm"] = Mock()
import skelm  # noqa: E402


class ScikitElm(Estimator):
    package = "scikit-elm"

    def create(self, job):
        settings = given(n_neurons=job.hidden[0], alpha=job.ridge, random_state=0)
        kind = skelm.ELMClassifier if self.classes else skelm.ELMRegressor
        return kind(batch_size=8192, **settings)
