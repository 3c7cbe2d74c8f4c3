"""Watching, stopping and interrupting a fit, and sharing a model between threads."""

import copy
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss

from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor, Perceptron


def test_verbose_draws_a_bar_to_its_end(estimator, blobs, capsys):
    estimator.fit(*blobs)
    assert capsys.readouterr() == ("", "")
    estimator.set_params(verbose=True).fit(*blobs)
    last = capsys.readouterr().err.split("\r")[-1]
    assert last.startswith(f"{type(estimator).__name__} [{'#' * 30}] 100%")
    assert last.endswith("\n")


def test_progress_can_stop_a_fit(blobs):
    losses = {}

    def progress(fraction, epochs, loss):
        losses[epochs] = loss
        return epochs == 3

    model = MLPClassifier(max_iter=50).fit(*blobs, progress=progress)
    assert model.loss_curve_ == [losses[1], losses[2], losses[3]]


def test_an_exception_in_progress_cancels_a_fit(estimator, blobs):
    X, y = blobs
    before = estimator.fit(X, y).predict(X)
    with pytest.raises(ZeroDivisionError):
        estimator.fit(X, 2 - y, progress=lambda *report: 1 / 0)
    assert_array_equal(estimator.predict(X), before)


def many_rows(row):
    return np.broadcast_to(row, (10**7, len(row))), np.broadcast_to(5.0, 10**7)


def interrupt(train, X, y, handler=signal.default_int_handler, exception=KeyboardInterrupt):
    """The timer's thread can only run if the GIL is released. The handler is always set, since a
    job in the background starts with the signal ignored."""
    previous = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(exception):
        train(X, y)
    timer.join()
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    "model", [Perceptron(max_iter=10**9, tol=None), MLPClassifier(max_iter=10**9)], ids=repr
)
def test_ctrl_c_interrupts_a_fit_that_would_not_end(model):
    interrupt(model.fit, np.ones((1000, 2)), np.arange(1000) % 2)
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    "model", [MLPRegressor((200, 200), max_iter=1), ELMRegressor(500)], ids=repr
)
def test_ctrl_c_rolls_back_a_long_partial_fit(model, blobs):
    X, y = blobs
    before = model.fit(X, y).predict(X)
    interrupt(model.partial_fit, *many_rows(X[0]))
    assert_array_equal(model.predict(X), before)


def test_a_signal_handler_that_uses_the_model_in_training_does_not_deadlock(blobs):
    X, y = blobs
    model = MLPRegressor((200, 200), max_iter=1).fit(X, y)
    interrupt(model.partial_fit, *many_rows(X[0]), lambda *_: model.predict(X), RuntimeError)


def test_divergence_has_its_own_exception(blobs):
    with pytest.raises(FloatingPointError, match="diverged"):
        MLPRegressor(learning_rate_init=1e30).fit(*blobs)


def test_a_validation_set_picks_the_best_epoch(blobs):
    X, y = blobs[0], np.array(["a", "b", "c"])[blobs[1]]
    y_val = np.where(np.arange(len(y)) % 4 == 0, "a", y)
    model = MLPClassifier(100, max_iter=500, n_iter_no_change=3, random_state=0)
    curve = model.fit(X, y, X_val=X, y_val=y_val).validation_curve_
    assert len(curve) == np.argmin(curve) + 4 == model.n_iter_
    assert model.validation_error_ == min(curve)
    assert_allclose(log_loss(y_val, model.predict_proba(X)), min(curve))
    with pytest.raises(ValueError, match="only an MLP"):
        ELMClassifier().fit(X, y, X_val=X, y_val=y)


def test_early_stopping_holds_rows_out(blobs):
    noise = np.random.default_rng(0).normal(size=300)
    model = MLPRegressor(max_iter=500, n_iter_no_change=2, random_state=0)
    assert model.fit(blobs[0], noise).validation_curve_ == []
    model.set_params(early_stopping=True).fit(blobs[0], noise)
    assert len(model.validation_curve_) == model.n_iter_ < 500


@pytest.mark.parametrize("label", [int, "{:03}".format], ids=["numbers", "text"])
def test_threads_predict_while_one_learns_new_classes(label, blobs):
    X, y = blobs[0], [label(500 + k) for k in blobs[1]]
    model = ELMClassifier(20, alpha=1, random_state=0).fit(X, y)
    done = threading.Event()

    def predict():
        while not done.is_set():
            assert model.predict(X[:3]).tolist() == y[:3]
            assert_allclose(model.predict_proba(X).sum(axis=1), 1)

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(predict) for _ in range(3)]
        try:
            for k in range(60):
                model.partial_fit(X[:1] - 9, [label(k)], sample_weight=1e-3)
                if k % 20 == 0:
                    model.fit(X, y)
        finally:
            done.set()
    for reader in readers:
        reader.result()
    assert len(model.classes_) == 3 + 19


def test_threads_learn_and_merge_at_once(blobs):
    X, y = blobs
    first = ELMRegressor(10, alpha=1).fit(X, y)
    second = first.empty_clone()

    def learn(row):
        first.partial_fit(X[row : row + 1], y[row : row + 1])
        second.merge(first)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(learn, range(200)))
    assert first.n_samples_seen_ == 500
    assert second.score(X, y) > 0.9


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_prediction_can_learn(blobs):
    X, y = blobs
    model = Perceptron(n_jobs=1).fit(X, y)
    done = threading.Event()

    def predict():
        while not done.is_set():
            model.predict(np.broadcast_to(X[0], (10**6, 4)))

    thread = threading.Thread(target=predict)
    thread.start()
    done.wait(0.05)
    child = multiprocessing.get_context("fork").Process(target=model.partial_fit, args=(X, y))
    child.start()
    done.set()
    thread.join()
    child.join(30)
    exit_code = child.exitcode
    child.kill()
    assert exit_code == 0


def at_once(work, n_threads=8):
    gate = threading.Barrier(n_threads)

    def run(index):
        gate.wait()
        work(index)

    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(run, range(n_threads)))


def test_threads_that_start_a_stream_lose_no_rows(estimator, blobs):
    at_once(lambda _: estimator.partial_fit(*blobs))
    assert estimator.n_samples_seen_ == 8 * 300


@pytest.mark.parametrize("merges", [False, True], ids=["partial_fit", "merge"])
def test_threads_that_bring_new_labels_lose_none(merges, blobs):
    X, labels = blobs[0], list("abcdefgh")
    model = ELMClassifier(50, alpha=1).fit(X, ["y", "z"] * 150)
    parts = [model.empty_clone().partial_fit(X, [label] * 300) for label in labels]
    at_once(lambda k: model.merge(parts[k]) if merges else model.partial_fit(X, [labels[k]] * 300))
    assert (model.n_samples_seen_, model.classes_.tolist()) == (9 * 300, [*labels, "y", "z"])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_copies_and_children_do_not_wait_for_a_fit(blobs):
    model = Perceptron(n_jobs=1).fit(*blobs)
    has_begun, may_end = threading.Event(), threading.Event()

    def pause(*report):
        has_begun.set()
        may_end.wait()

    child = multiprocessing.get_context("fork").Process(target=model.partial_fit, args=blobs)
    with ThreadPoolExecutor() as pool:
        pool.submit(model.fit, *blobs, progress=pause)
        try:
            assert has_begun.wait(30)
            child.start()
            child.join(30)
            exit_code = child.exitcode
            child.kill()
            twin = pool.submit(lambda: copy.deepcopy(model).partial_fit(*blobs)).result(30)
        finally:
            may_end.set()
    assert (exit_code, twin.n_samples_seen_) == (0, 600)
