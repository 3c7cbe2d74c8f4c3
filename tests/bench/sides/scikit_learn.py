"""scikit-learn's MLP and perceptron."""

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.extmath import softmax

from work import Model


def given(**settings):
    return {name: value for name, value in settings.items() if value is not None}


class Estimator(Model):
    """Any library that follows scikit-learn's conventions. A subclass adds create()."""

    def __init__(self, job):
        super().__init__(job)
        self.state = self.create(job)
        self.first_call = {"classes": np.arange(self.classes)} if self.classes else {}

    def fit(self, x, y):
        self.state.fit(x, y)

    def partial_fit(self, x, y):
        self.state.partial_fit(x, y, **self.first_call)
        self.first_call = {}

    def predict(self, x):
        return self.state.predict(x)

    def scores(self, x):
        return self.state.decision_function(x)

    def proba(self, x):
        return self.state.predict_proba(x)


class ScikitLearn(Estimator):
    package = "scikit-learn"

    def create(self, job):
        settings = given(max_iter=job.epochs, random_state=job.data.split or 0)
        if job.model == "perceptron":
            if job.epochs:
                # Its threads, one for each class, take some milliseconds to start.
                is_large = job.data.name == "fashion" or job.data.rows >= 100_000
                settings.update(tol=None, n_jobs=-1 if is_large else None)
            return Perceptron(**settings)
        settings |= given(
            hidden_layer_sizes=job.hidden,
            activation=job.activation,
            batch_size=job.batch,
            n_iter_no_change=job.epochs and np.inf,
        )
        return (MLPClassifier if self.classes else MLPRegressor)(**settings)

    # Where the estimator lacks a call, its users write it from the weights.

    def transform(self, x):
        hidden = x @ self.state.coefs_[0]
        hidden += self.state.intercepts_[0]
        return np.maximum(hidden, 0, out=hidden)

    def scores(self, x):
        if self.job.model == "perceptron":
            return super().scores(x)
        return self.transform(x) @ self.state.coefs_[1] + self.state.intercepts_[1]

    def proba(self, x):
        if self.job.model == "perceptron":
            return softmax(self.scores(x), copy=False)
        return super().proba(x)
