"""Reads or makes the rows that a `Data` describes. Every process gets the same ones."""

import csv
import gzip
import os
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FASHION = Path("/usr/share/datasets/fashion-mnist")
SPARE_ROWS = 5000  # more than a stream's warm-up
FRAME_ROWS = 20_000  # the most that are taken from a table that is read as a frame


class Rows(NamedTuple):
    x: Any
    y: np.ndarray

    def take(self, which):
        return Rows(self.x[which], self.y[which])


class Dataset(NamedTuple):
    main: Rows  # the timed call's
    spare: Rows  # these ready a model for calls other than fit
    test: Rows
    classes: int


def public(path):
    if "NN_TEST_DATA" not in os.environ:
        raise FileNotFoundError("skipped, as NN_TEST_DATA is not set")
    return Path(os.environ["NN_TEST_DATA"], path)


def lines_by_name(path):
    with open(public(path)) as file:
        return {line["name"]: line for line in csv.DictReader(file, delimiter="\t")}


def tables(folders=("tables",)):
    """The index of the public tables, by name. Those of "tables" hold nothing but numbers."""
    return {
        name: line | {"path": public(f"{folder}/{name}.csv.gz")}
        for folder in folders
        for name, line in lines_by_name(f"{folder}/INDEX.tsv").items()
    }


def all_tables():
    return tables(("tables", "mixed"))


def table(spec):
    about = tables()[spec.name]
    values = np.loadtxt(about["path"], delimiter=",", skiprows=1)
    n_train, classes = int(about["n_train"]), int(about["classes"])
    if spec.split is not None:
        values = np.random.default_rng(spec.split).permutation(values)
        n_train = round(0.7 * len(values))
    if not spec.raw:
        scaled = values[:, :-1] if classes else values
        spread = scaled[:n_train].std(axis=0)
        scaled -= scaled[:n_train].mean(axis=0)
        scaled /= np.where(spread > 0, spread, 1)
    y = np.unique(values[:, -1], return_inverse=True)[1] if classes else values[:, -1].copy()
    rows = Rows(values[:, :-1].astype(spec.dtype), y)
    train, test = rows.take(slice(n_train)), rows.take(slice(n_train, None))
    return Dataset(train.take(slice(spec.rows or None)), test, test, classes)


def frame(spec):
    """A 70/30 split of a table as pandas reads it. Test rows of a class that training lacks are
    left out, and classes are numbered, as XGBoost takes no other labels."""
    import pandas as pd

    about = all_tables()[spec.name]
    x = pd.read_csv(about["path"], keep_default_na=False, na_values=[""])
    y = x.pop("target").to_numpy()
    order = np.random.RandomState(spec.split).permutation(len(y))[: spec.rows or FRAME_ROWS]
    train, test = np.split(order, [int(0.7 * len(order))])
    labels = pd.Index(np.unique(y[train]) if int(about["classes"]) else [])
    if len(labels):
        y = labels.get_indexer(y)
        test = test[y[test] >= 0]
    else:
        y = y.astype(float)
    main = np.resize(test, spec.served) if spec.served else train
    parts = (Rows(x.iloc[rows].reset_index(drop=True), y[rows]) for rows in (main, train, test))
    return Dataset(*parts, len(labels))


def fashion(spec):
    def read(name, header):
        with gzip.open(FASHION / f"{name}-ubyte.gz") as file:
            return np.frombuffer(file.read(), np.uint8, offset=header)

    def part(name):
        x = read(f"{name}-images-idx3", 16).reshape(-1, 784)[: spec.rows or None]
        y = read(f"{name}-labels-idx1", 8)[: spec.rows or None]
        return Rows(np.divide(x, 255, dtype=spec.dtype), y.astype(np.int64))

    test = part("t10k")
    return Dataset(part("train"), test, test, 10)


@lru_cache(maxsize=4)
def features(seed, rows, cols, dtype, layout):
    """Uniform, with variance 1. CSR has 3 values in each row, or one for every 16 columns."""
    random = np.random.default_rng(seed)
    filled = max(3, cols // 16) if layout == "CSR" else cols
    by_column = layout == "column-major"
    x = random.random((filled, rows) if by_column else (rows, filled), dtype)
    x -= 0.5
    x *= 12**0.5
    if layout != "CSR":
        return x.T if by_column else x

    from scipy.sparse import csr_matrix

    band = cols // filled
    columns = band * np.arange(filled) + random.integers(band, size=x.shape)
    return csr_matrix((x.ravel(), columns.ravel(), filled * np.arange(rows + 1)), (rows, cols))


def synthetic(spec):
    """Noisy targets: the largest of some random projections, or the sum of their sines."""
    random = np.random.default_rng(0)
    directions = random.normal(0, spec.cols**-0.5, (spec.cols, spec.classes or 3))

    def part(seed, rows):
        x = features(seed, rows, spec.cols, spec.dtype, spec.layout)
        z = x @ directions.astype(spec.dtype)
        z += 0.2 * np.random.default_rng(seed + 3).standard_normal(z.shape, z.dtype)
        return Rows(x, z.argmax(axis=1) if spec.classes else np.sin(z).sum(axis=1))

    return Dataset(part(1, spec.rows), part(2, SPARE_ROWS), part(3, SPARE_ROWS), spec.classes)


@lru_cache(maxsize=2)
def load(spec):
    if spec.is_frame:
        return frame(spec)
    return {"synthetic": synthetic, "fashion": fashion}.get(spec.name, table)(spec)


def score(rows, predicted):
    """Accuracy for labels, and otherwise R^2."""
    predicted = np.ravel(predicted)
    if rows.y.dtype.kind == "i":
        return float(np.mean(predicted == rows.y))
    return float(1 - np.mean((predicted - rows.y) ** 2, dtype=float) / np.var(rows.y, dtype=float))


def error(rows, answers):
    """From probabilities, 1 - AUC for two classes and log loss for more. From values, the RMSE
    over the targets' deviation."""
    from sklearn.metrics import roc_auc_score

    answers = np.asarray(answers, float)
    if rows.y.dtype.kind != "i":
        return float(np.sqrt(np.mean((answers.ravel() - rows.y) ** 2)) / np.std(rows.y))
    if answers.shape[1] == 2:
        return float(1 - roc_auc_score(rows.y, answers[:, 1]))
    return float(-np.mean(np.log(np.maximum(answers[np.arange(len(rows.y)), rows.y], 1e-7))))
