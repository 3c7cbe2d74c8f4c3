"""Errors on the last 30% of each public series, after a fit to the rest with no options set, beside
ridge regression on standardised, one-hot columns."""

from statistics import geometric_mean, mean
from typing import NamedTuple

import numpy as np

from data import tables
from report import Verdict, heading, line, status

SEEDS = (0, 1, 2)
MEAN_RATIO = 0.98
MISJUDGEMENT = 2  # the most that the reported error may be off by, as a factor


class Target(NamedTuple):
    id: str
    work: str
    model: str
    worst_ratio: float


TARGETS = [
    Target("A4:elm", "Default ELM, the future of a series", "ELM", 1.05),
    Target("A4:mlp", "Default MLP, the future of a series", "MLP", 1.10),
]


class Figures(NamedTuple):
    """Of one series. Errors are RMSE over the deviation of the test targets."""

    error: float
    linear: float
    reported: float  # the validation error over the real one
    validation: str


def rmse(y, predicted):
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def linear_error(x, y, n):
    import pandas as pd
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    x = pd.get_dummies(x, dtype=float)
    model = make_pipeline(StandardScaler(), Ridge()).fit(x[:n], y[:n])
    return rmse(y[n:], model.predict(x[n:])) / y[n:].std()


def our_figures(name, classifies, seed, x, y, n):
    """The error, and the validation error over the real one in the former's own terms."""
    import shallownn
    from sklearn.metrics import log_loss

    kind = getattr(shallownn, name + ("Classifier" if classifies else "Regressor"))
    model = kind(random_state=seed).fit(x[:n], y[:n])
    predicted = model.predict_proba(x[n:])[:, 1] if classifies else model.predict(x[n:])
    reported = model.validation_error_
    match name, classifies:
        case "ELM", False:
            ratio = reported / rmse(y[n:], predicted)
        case "ELM", True:
            ratio = reported / rmse(2 * y[n:] - 1, model.decision_function(x[n:]))
        case "MLP", False:  # half the squared error of standardised targets
            ratio = np.sqrt(2 * reported) * y[:n].std() / rmse(y[n:], predicted)
        case _:
            ratio = reported / log_loss(y[n:], predicted)
    return rmse(y[n:], predicted) / y[n:].std(), ratio, model.validation_


def measure(targets, contest, known, quick):
    """Maps each target to {series: its `Figures`}. Nothing is timed."""
    import pandas as pd

    found = {target: {} for target in targets}
    for series, about in tables(("series",)).items():
        x = pd.read_csv(about["path"], keep_default_na=False, na_values=[""])
        x = x[: 1000 if quick else None]
        y, classifies = x.pop("target").to_numpy(), about["task"] == "classification"
        y = (y == max(y) if classifies else y).astype(float)
        n = int(0.7 * len(y))
        for target in targets:
            runs = [our_figures(target.model, classifies, seed, x, y, n) for seed in SEEDS]
            errors, ratios, validations = zip(*runs, strict=True)
            figures = Figures(mean(errors), linear_error(x, y, n), mean(ratios), validations[0])
            found[target][series] = figures
    return found


def judge(target, by_series):
    lines = [
        f"\n### {target.id}: {target.work}\n",
        heading("Series", "Error", "Linear", "Ratio", "Reported over real", "Validation"),
    ]
    ratios = [f.error / f.linear for f in by_series.values()]
    for (series, f), ratio in zip(by_series.items(), ratios, strict=True):
        cells = (f"{value:.3f}" for value in (f.error, f.linear, ratio, f.reported))
        lines.append(line(series, *cells, f.validation))
    outcome = status(
        {
            "mean ratio": geometric_mean(ratios) > MEAN_RATIO,
            "worst series": max(ratios) > target.worst_ratio,
            "reported error": any(
                not 1 / MISJUDGEMENT <= f.reported <= MISJUDGEMENT for f in by_series.values()
            ),
        }
    )
    lines.append(
        f"\n{target.id} {outcome}. Mean ratio {geometric_mean(ratios):.3f} (target {MEAN_RATIO}). "
        f"Worst {max(ratios):.3f} (target {target.worst_ratio})."
    )
    return Verdict(target.id, target.work, None, None, outcome, lines)
