"""CatBoost, which hashes text itself."""

import catboost

from sides.boosting import CORES, Booster


class CatBoost(Booster):
    package = "catboost"

    def create(self, job):
        kind = catboost.CatBoostClassifier if self.classes else catboost.CatBoostRegressor
        return kind(
            random_seed=job.data.split,
            thread_count=CORES,
            cat_features=list(self.dtypes),
            verbose=False,
            allow_writing_files=False,
        )

    def typed(self, frame):
        """It refuses a gap in a category, so that becomes a level."""
        filled = {name: frame[name].fillna("") for name in self.dtypes if frame[name].hasnans}
        return frame.assign(**filled) if filled else frame

    def coded(self, frame):
        return catboost.Pool(self.typed(frame), cat_features=list(self.dtypes))

    def answer(self, x):
        method = self.state.predict_proba if self.classes else self.state.predict
        return method(x, thread_count=CORES)
