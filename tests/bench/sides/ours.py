"""shallownn's estimators. Whatever a job leaves open stays at its default."""

import shallownn

import frame_work
from sides.scikit_learn import Estimator, given


class Ours(Estimator):
    @classmethod
    def describe(cls):
        return shallownn.build_info()

    @classmethod
    def work(cls, job):
        return frame_work.prepare(cls, job) if job.data.is_frame else super().work(job)

    def create(self, job):
        settings = given(random_state=job.data.split or 0, activation=job.activation)
        every_epoch = given(max_iter=job.epochs, n_iter_no_change=job.epochs and 0)
        if job.model == "perceptron":
            return shallownn.Perceptron(**settings, **every_epoch)
        if job.model == "mlp":
            kind = shallownn.MLPClassifier if self.classes else shallownn.MLPRegressor
            shape = given(
                hidden_layer_sizes=job.hidden, batch_size=job.batch, n_members=job.members
            )
            return kind(**settings, **shape, **every_epoch)
        kind = shallownn.ELMClassifier if self.classes else shallownn.ELMRegressor
        settings |= given(
            n_hidden=job.hidden and job.hidden[0],
            n_keep=job.keep,
            alpha=job.ridge,
            solver=job.solver,
            init=job.init,
            forgetting=job.forgetting,
        )
        return kind(**settings)

    def fit(self, x, y):
        super().fit(x, y)
        if self.job.epochs and self.job.call == "fit" and self.state.n_iter_ != self.job.epochs:
            raise RuntimeError(f"{self.state.n_iter_} epochs ran, of {self.job.epochs}")

    def typed(self, frame):
        return frame

    def coded(self, frame):
        return frame_work.code_levels(frame, self.state.categories_, unseen=-1)

    def answer(self, x):
        return self.proba(x) if self.classes else self.predict(x)

    def interval(self, x):
        return self.state.predict_interval(x)

    def transform(self, x):
        return self.state.transform(x)

    def shard(self, rows):
        other = Ours(self.job)
        other.state = self.state.empty_clone().partial_fit(*rows)
        return other

    def merge(self, other):
        self.state.merge(other.state)

    def save(self, path):
        self.state.save(path)

    def load(self, path):
        return shallownn.load(path)
