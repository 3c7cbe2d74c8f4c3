"""The calls that are timed on data frames. A `Model` that takes part adds:

typed(frame)  the frame as its library accepts it
coded(frame)  the input from which its library predicts fastest, with every text looked up
answer(x)     for either of those, a column of probabilities for each class, or the values"""

from functools import cache

import numpy as np
import pandas as pd

from data import error, load, score
from work import Stopwatch, Work, each


def code_levels(frame, levels, unseen):
    """Row-major float32. `levels` maps a column's index to its texts, in the order of their
    codes. A gap is NaN, and any other text is `unseen`."""
    coded = np.empty(frame.shape, np.float32)
    for j, (_, column) in enumerate(frame.items()):
        if j in levels:
            codes = pd.Index(levels[j]).get_indexer(column)
            coded[:, j] = np.where(column.isna(), np.nan, np.where(codes < 0, unseen, codes))
        else:
            coded[:, j] = column
    return coded


@cache
def fit_once(make, job):
    model, train = make(job), load(job.data).main
    model.fit(model.typed(train.x), train.y)
    return model


def trained(make, job):
    """One model serves all the jobs that predict from the same split."""
    return fit_once(make, job.but(call="fit", data=job.data.but(layout="typed frame", served=0)))


def prepare(make, job):
    main, _, test, _ = load(job.data)
    model = make(job) if job.call == "fit" else trained(make, job)

    def as_it_is(x):
        return x

    untimed, timed = {
        "raw frame": (as_it_is, model.typed),
        "typed frame": (model.typed, as_it_is),
        "coded": (model.coded, as_it_is),
    }[job.data.layout]

    def answer(x):
        return model.answer(timed(x))

    if job.call == "fit":
        x = untimed(main.x)
        return Work(
            Stopwatch(lambda: model.fit(timed(x), main.y), 1),
            lambda: error(test, answer(untimed(test.x))),
        )

    n_rows = len(main.y)
    size = {"predict_row": 1, "predict_rows": n_rows}[job.call]
    inputs = [(untimed(main.x.iloc[i : i + size]),) for i in range(0, n_rows, size)]
    return Work(
        Stopwatch(lambda: each(answer, inputs), n_rows),
        lambda: score(main, model.decode(np.concatenate([answer(*x) for x in inputs]))),
    )
