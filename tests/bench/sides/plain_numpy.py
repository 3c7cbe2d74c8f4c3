"""The ELM as people write it for themselves in NumPy and SciPy."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.special import softmax

from data import load
from work import Model

BLOCK = 8192


def blocks(x):
    return (slice(start, start + BLOCK) for start in range(0, x.shape[0], BLOCK))


class Blocked(Model):
    """Sums H'H a block of rows at a time, and solves by Cholesky."""

    package = "numpy"

    def __init__(self, job):
        super().__init__(job)
        random, cols = np.random.default_rng(0), load(job.data).main.x.shape[1]
        self.weights = random.normal(0, cols**-0.5, (cols, *job.hidden)).astype(job.data.dtype)
        self.biases = random.normal(0, 1, job.hidden).astype(job.data.dtype)
        self.gram = self.moments = 0

    @property
    def state(self):
        return self.weights, self.biases, self.gram, self.moments, self.beta

    def transform(self, x):
        hidden = x @ self.weights
        hidden += self.biases
        return np.tanh(hidden, out=hidden)

    def fit(self, x, y):
        self.gram = self.moments = 0
        self.partial_fit(x, y)

    def partial_fit(self, x, y):
        for block in blocks(x):
            hidden = self.transform(x[block])
            self.gram += hidden.T @ hidden
            self.moments += hidden.T @ self.code(y[block])
        self.solve()

    def merge(self, other):
        self.gram += other.gram
        self.moments += other.moments
        self.solve()

    def solve(self):
        gram = self.gram.astype(np.float64)
        gram.flat[:: len(gram) + 1] += self.job.ridge
        self.factor = cholesky(gram.T, overwrite_a=True, check_finite=False)
        beta = cho_solve((self.factor, False), self.moments, check_finite=False)
        self.beta, self.whitener = beta.astype(self.gram.dtype), None

    def scores(self, x):
        return np.concatenate([self.transform(x[block]) @ self.beta for block in blocks(x)])

    def predict(self, x):
        return self.decode(self.scores(x))

    def proba(self, x):
        return softmax(self.scores(x), axis=1)

    def interval(self, x):
        """The mean, give or take a multiple of sqrt(1 + h' (H'H + ridge)^-1 h)."""
        if self.whitener is None:
            inverse = solve_triangular(self.factor, np.eye(len(self.factor)))
            self.whitener = inverse.astype(self.beta.dtype)
        bounds = np.empty((2, x.shape[0]), self.beta.dtype)
        for block in blocks(x):
            hidden = self.transform(x[block])
            mean, white = hidden @ self.beta[:, 0], hidden @ self.whitener
            margin = 1.96 * np.sqrt(1 + np.einsum("ij,ij->i", white, white))
            bounds[:, block] = mean - margin, mean + margin
        return bounds


class Lstsq(Blocked):
    def fit(self, x, y):
        self.beta = np.linalg.lstsq(self.transform(x), self.code(y))[0]


class Pinv(Blocked):
    def fit(self, x, y):
        self.beta = np.linalg.pinv(self.transform(x)) @ self.code(y)
