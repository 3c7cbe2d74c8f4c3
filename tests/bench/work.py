"""The calls that are timed, each written once for all Python libraries, and the stopwatch."""

import ctypes
import os
import pickle
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np

from data import load, score

BUILD = Path(__file__).resolve().parents[2] / "build/bench"
PREDICTIONS = ("predict", "scores", "proba", "interval", "transform")
STREAM_CHUNK = 50_000
SINGLE_ROWS = 1000  # that a loop of predictions goes round
WARM_UP_BELOW = 0.25  # seconds: in a longer first call, the cost of being first is lost


class Work(NamedTuple):
    run: Callable  # least seconds -> (seconds for each unit of work, peak bytes or None)
    score: Callable  # () -> the score after the runs, or None


class Model:
    """One library's model. A subclass adds fit(x, y) and whichever other calls it has:
    partial_fit(x, y), merge(other), and the `PREDICTIONS`, which take x."""

    package: str
    state: object  # what a user of the library would pickle

    def __init__(self, job):
        self.job = job
        self.classes = load(job.data).classes

    @classmethod
    def describe(cls):
        from threadpoolctl import threadpool_info

        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        blas = {f"{p['internal_api']} {p['version']} ({p.get('architecture')})" for p in pools}
        return ", ".join([f"{cls.package} {version(cls.package)}", *sorted(blas)])

    @classmethod
    def work(cls, job):
        return prepare(cls, job)

    def learn_row(self, x, y):
        self.partial_fit(x, y)

    def shard(self, rows):
        """A model of other rows that this one can merge."""
        other = type(self)(self.job)
        other.fit(*rows)
        return other

    def save(self, path):
        """Durable and atomic, as ours is."""
        with open(f"{path}.new", "wb") as file:
            pickle.dump(self.state, file, pickle.HIGHEST_PROTOCOL)
            file.flush()
            os.fsync(file.fileno())
        os.replace(f"{path}.new", path)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def load(self, path):
        with open(path, "rb") as file:
            return pickle.load(file)

    def code(self, y):
        """Least-squares targets: a column of -1 and +1 for each class."""
        if not self.classes:
            return y[:, None]
        return (2 * np.eye(self.classes, dtype=self.job.data.dtype) - 1)[y]

    def decode(self, scores):
        return scores.argmax(axis=1) if self.classes else scores


def scratch(name):
    """A file of this process, in a folder that lasts for one run."""
    return Path(os.environ["NN_BENCH_SCRATCH"], f"{os.getpid()}-{name}")


def ready(make, job):
    """A model in the state from which the job's call starts."""
    model, spare = make(job), load(job.data).spare
    if job.call in ("partial_fit", "learn_row"):
        model.partial_fit(*spare)
    elif job.call not in ("fit", "stream"):
        model.fit(*spare)
    return model


def each(method, arguments):
    for argument in arguments:
        method(*argument)


def prepare(make, job):
    main, _, test, _ = load(job.data)
    model, path, n_rows = ready(make, job), scratch("model"), len(main.y)

    def fit():
        for seed in reversed(range(job.seeds)):  # seed 0 is scored, as it is for every side
            if job.seeds > 1:
                model.state.set_params(random_state=seed)
            model.fit(*main)

    def stream():
        nonlocal model
        model = make(job)
        for start in range(0, n_rows, STREAM_CHUNK):
            model.partial_fit(*main.take(slice(start, start + STREAM_CHUNK)))

    def learning(call, count=1):
        return Work(Stopwatch(call, count), lambda: score(test, model.predict(test.x)))

    def predicting(call, count=1):
        return Work(Stopwatch(call, count), lambda: score(main, model.predict(main.x)))

    match job.call:
        case "fit":
            return learning(fit, (job.epochs or 1) * job.seeds)
        case "partial_fit":
            return learning(lambda: model.partial_fit(*main))
        case "stream":
            return learning(stream)
        case "learn_row":
            rows = [main.take(slice(i, i + 1)) for i in range(n_rows)]
            return learning(lambda: each(model.learn_row, rows), n_rows)
        case "merge":
            other = model.shard(main)
            return learning(lambda: model.merge(other))
        case "predict_row":
            rows = [(main.x[i : i + 1],) for i in range(min(n_rows, SINGLE_ROWS))]
            return predicting(lambda: each(model.predict, rows), len(rows))
        case "predict_rows":
            return predicting(lambda: model.predict(main.x), n_rows)
        case "save" | "load":
            model.save(path)
            return predicting(lambda: getattr(model, job.call)(path))
        case _:
            method = getattr(model, job.call)
            return predicting(lambda: method(main.x))


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


class Stopwatch:
    """Times a call that does `count` units of work. The first call also gives the peak memory."""

    def __init__(self, call, count):
        self.call, self.count, self.memory = call, count, None

    def __call__(self, least):
        if self.memory is None:
            ctypes.CDLL(None).malloc_trim(0)
            Path("/proc/self/clear_refs").write_text("5")  # resets the peak
            before = resident("VmRSS")
            seconds = self.repeat(0)
            self.memory = max(0, resident("VmHWM") - before)
            if seconds * self.count > WARM_UP_BELOW or least == 0:
                return seconds, self.memory
        return self.repeat(least), self.memory

    def repeat(self, least):
        calls, start = 0, perf_counter()
        while True:
            self.call()
            calls += 1
            if (elapsed := perf_counter() - start) >= least:
                return elapsed / calls / self.count
