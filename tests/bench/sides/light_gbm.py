"""LightGBM, from Python and from C."""

import lightgbm
import numpy as np

import frame_work
from data import Rows, load, score
from sides.boosting import CORES, Booster
from sides.native import runner, serial
from work import Work, scratch


class LightGbm(Booster):
    package = "lightgbm"

    def create(self, job):
        kind = lightgbm.LGBMClassifier if self.classes else lightgbm.LGBMRegressor
        return kind(random_state=job.data.split, n_jobs=CORES, verbose=-1)

    def answer(self, x):
        return self.for_each_class(self.state.booster_.predict(x, num_threads=CORES))


class LightGbmFromC(LightGbm):
    """Python trains the model, and scores what the program makes of the rows."""

    @classmethod
    def work(cls, job):
        model, main = frame_work.trained(cls, job), load(job.data).main
        model_path, scores_path = (scratch(next(serial)) for _ in range(2))
        model.state.booster_.save_model(model_path)

        def predictions():
            scores = np.fromfile(scores_path).reshape(len(main.y), -1)
            return scores > 0 if model.classes == 2 else model.decode(scores)

        rows = Rows(model.coded(main.x), main.y)
        return Work(
            runner("bin/lightgbm", job, rows, model_path, scores_path),
            lambda: score(main, predictions()),
        )
