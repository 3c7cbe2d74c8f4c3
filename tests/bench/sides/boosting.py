"""What the gradient boosting libraries share. Each keeps its defaults, and its own handling of
categories and gaps."""

import os

import numpy as np
import pandas as pd

import frame_work
from data import load
from sides.scikit_learn import Estimator

CORES = len(os.sched_getaffinity(0))  # left alone, a library may count only the physical ones


class Booster(Estimator):
    def __init__(self, job):
        train = load(job.data).spare.x
        texts = train.select_dtypes(exclude=["number", "bool"])
        self.dtypes = {name: column.astype("category").dtype for name, column in texts.items()}
        super().__init__(job)

    @classmethod
    def work(cls, job):
        return frame_work.prepare(cls, job)

    def typed(self, frame):
        """Text becomes a category of the training levels, and any other level a gap."""
        columns = {
            name: pd.Categorical.from_codes(dtype.categories.get_indexer(frame[name]), dtype=dtype)
            for name, dtype in self.dtypes.items()
        }
        return frame.assign(**columns) if columns else frame

    def coded(self, frame):
        levels = {frame.columns.get_loc(name): t.categories for name, t in self.dtypes.items()}
        return frame_work.code_levels(frame, levels, unseen=np.nan)

    def for_each_class(self, answers):
        """Of two classes, a booster gives only the second's probability."""
        return np.column_stack([1 - answers, answers]) if self.classes == 2 else answers
