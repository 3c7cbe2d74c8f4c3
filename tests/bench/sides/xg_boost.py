"""XGBoost. It predicts in place, which spares it the making of a DMatrix."""

import xgboost

from sides.boosting import CORES, Booster


class XgBoost(Booster):
    package = "xgboost-cpu"

    def create(self, job):
        kind = xgboost.XGBClassifier if self.classes else xgboost.XGBRegressor
        return kind(random_state=job.data.split, n_jobs=CORES, enable_categorical=True)

    def answer(self, x):
        return self.for_each_class(self.state.get_booster().inplace_predict(x))
