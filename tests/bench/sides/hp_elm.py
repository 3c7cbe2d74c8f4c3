"""hpelm's in-memory ELM."""

import hpelm
import numpy as np

from data import load
from work import Model


class Hpelm(Model):
    package = "hpelm"
    is_solved = True

    def __init__(self, job):
        super().__init__(job)
        self.cols = load(job.data).main.x.shape[1]
        self.start()

    def start(self):
        np.random.seed(0)  # noqa: NPY002 (hpelm draws from the global generator)
        precision = "single" if self.job.data.dtype == "float32" else "double"
        outputs = self.classes or 1
        self.elm = hpelm.ELM(
            self.cols, outputs, batch=4096, precision=precision, norm=self.job.ridge
        )
        self.elm.add_neurons(*self.job.hidden, "rbf_l2" if self.job.activation == "rbf" else "tanh")

    def fit(self, x, y):
        self.start()
        if self.job.keep:
            self.elm.train(x, self.code(y), "r", "LOO", "OP", kmax=self.job.keep)
        else:
            self.elm.train(x, self.code(y), "r")

    def learn_row(self, x, y):
        """It is let off its solve, which would take longer than the update."""
        self.elm.add_data(x, self.code(y))
        self.is_solved = False

    def partial_fit(self, x, y):
        self.elm.add_data(x, self.code(y))
        self.elm.nnet.solve()

    def scores(self, x):
        if not self.is_solved:
            self.elm.nnet.solve()
            self.is_solved = True
        return self.elm.predict(x)

    def predict(self, x):
        return self.decode(self.scores(x))
