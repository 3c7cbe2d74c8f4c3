"""Model files and pickles, within Python and to and from a C program."""

import copy
import errno
import pickle
import resource
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import scores
from numpy.testing import assert_array_equal
from sklearn.base import is_classifier

import shallownn
from shallownn import ELMClassifier, ELMRegressor, MLPClassifier, MLPRegressor, Perceptron

NAMES = np.array(["moth", "zebra", "ant"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "modèle.snn"


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    """Runs peer.c, and gives the lines that it prints."""
    query = ["pkg-config", "--cflags", "--libs", "shallownn"]
    found = subprocess.run(query, capture_output=True, text=True)
    if found.returncode != 0:
        pytest.skip("pkg-config does not find the C library")
    flags = shlex.split(found.stdout)
    flags += [f"-Wl,-rpath,{flag[2:]}" for flag in flags if flag.startswith("-L")]
    program = tmp_path_factory.mktemp("peer") / "peer"
    subprocess.run(["cc", Path(__file__).with_name("peer.c"), "-o", program, *flags], check=True)

    def run(X, y, *arguments):
        rows = np.column_stack([X, y]).tobytes()
        return subprocess.check_output([program, *arguments], input=rows).decode().split()

    return run


def test_c_predicts_as_python_does(estimator, peer, path, blobs):
    X, y = blobs
    estimator.fit(X, NAMES[y] if is_classifier(estimator) else y).save(path)
    X = 3 * np.random.default_rng(1).normal(size=X.shape)
    wanted = estimator.predict(X)
    assert_array_equal(np.array(peer(X, y, "predict", path), wanted.dtype), wanted)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ("1 epochs 7 average 0", Perceptron(max_iter=7, average=False)),
        ("2 hidden 9,5 activation sigmoid", MLPClassifier((9, 5), "logistic")),
        ("2 task regress weight_decay 0.25", MLPRegressor(alpha=50)),
        ("3 class_weight balanced scale none", ELMClassifier(class_weight="balanced", scale=False)),
        ("3 task regress hidden 20 ridge 0.5", ELMRegressor(20, alpha=0.5)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_python_predicts_as_c_does(arguments, wanted, peer, path, blobs):
    X, y = blobs
    printed = peer(X, y, "train", path, *arguments.split())
    model = shallownn.load(path)
    assert type(model) is type(wanted)
    assert model.get_params() == wanted.get_params() | {"random_state": 0}
    predictions = model.predict(X)
    assert_array_equal(predictions, np.array(printed, predictions.dtype))


def test_a_model_from_c_takes_frames(peer, path, blobs):
    X, y = blobs
    X[:, 3] = y
    printed = peer(X, y, "train", path, "3", "task", "regress", "level", "z")
    model = shallownn.load(path)
    assert (model.categories_, model.categorical_features) == ({3: ["z", "3", "a"]}, (3,))
    frame = pd.DataFrame(X)
    frame[3] = np.array(["z", 3.0, "a"], object)[y]
    assert_array_equal(model.predict(frame), np.array(printed, float))


def test_a_model_from_c_learns_a_new_class(peer, path, blobs):
    X, y = blobs
    peer(X, y, "train", path, "3")
    model = shallownn.load(path).partial_fit(X - 9, ["bee"] * len(y))
    assert model.classes_.tolist() == [*NAMES, "bee"]
    assert model.predict([X[2], X[2] - 9]).tolist() == ["ant", "bee"]


def test_what_c_changes_outweighs_what_python_saved(peer, path, blobs):
    X, y = blobs
    MLPClassifier(4, "sigmoid", max_iter=2).fit(X, NAMES[y]).save(path)
    printed = peer(X, y, "train", path, "0", "task", "regress", "hidden", "7")
    model = shallownn.load(path)
    assert (model.hidden_layer_sizes, model.activation) == ((7,), "sigmoid")
    assert_array_equal(model.predict(X), np.array(printed, float))


def through_a_file(model, path):
    model.save(path)
    return shallownn.load(path)


@pytest.mark.parametrize(
    "duplicate",
    [
        through_a_file,
        lambda model, _: pickle.loads(pickle.dumps(model)),
        lambda model, _: copy.deepcopy(model),
    ],
    ids=["file", "pickle", "deepcopy"],
)
def test_a_copy_goes_on_training_identically(estimator, duplicate, path, blobs):
    X, y = blobs[0] * [1, 1e-9, 1, 1], blobs[1]
    other = duplicate(estimator.fit(X[:200], y[:200]), path)
    assert_array_equal(other.predict(X), estimator.predict(X), strict=True)
    estimator.partial_fit(X[200:], y[200:])
    assert other.n_samples_seen_ == 200
    assert_array_equal(scores(other.partial_fit(X[200:], y[200:]), X), scores(estimator, X))


@pytest.mark.parametrize(
    ("model", "labels"),
    [
        (MLPClassifier((4,), "sigmoid", alpha=0.3, learning_rate="adaptive"), NAMES),
        (ELMClassifier(np.int64(9), class_weight={np.int8(1): 2.5}), np.array([1, 2, 3], np.int8)),
        (Perceptron(tol=None, max_iter=3), np.array([True, False, True])),
        (ELMRegressor(), np.array([1, 2, 3], np.float32)),
    ],
    ids=["text", "int8", "bool", "float32"],
)
def test_a_file_keeps_parameters_names_and_types(model, labels, path, blobs):
    frame = pd.DataFrame(blobs[0], columns=["a", "ß", '"\n', ""])
    loaded = through_a_file(model.fit(frame, labels[blobs[1]]), path)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.feature_names_in_, frame.columns)
    assert_array_equal(loaded.predict(frame), model.predict(frame), strict=True)


def test_an_empty_clone_travels_in_a_file(path, blobs):
    X, y = blobs[0], NAMES[blobs[1]]
    empty = through_a_file(ELMClassifier(20).fit(X, y).empty_clone(), path)
    assert empty.n_samples_seen_ == 0
    assert_array_equal(empty.partial_fit(X, y).predict(X), y)


def test_a_file_for_serving_holds_no_rows(estimator, path, blobs):
    X, y = blobs
    row = X[123].tobytes()
    estimator.partial_fit(X, y).save(path)
    assert row in path.read_bytes()
    estimator.save(path, serving=True)
    assert row not in path.read_bytes()
    assert_array_equal(shallownn.load(path).predict(X), estimator.predict(X))


def test_a_failed_save_leaves_the_earlier_file(path, blobs):
    model = ELMClassifier(40).fit(*blobs)
    model.save(path, serving=True)
    before = path.read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), limits[1]))
    try:
        with pytest.raises(OSError) as failure:
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failure.value.errno == errno.EFBIG
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_file_errors_are_those_of_open(path, blobs):
    with pytest.raises(FileNotFoundError) as failure:
        shallownn.load(path)
    assert failure.value.filename == str(path)
    with pytest.raises(FileNotFoundError):
        Perceptron().fit(*blobs).export_c(path / "model.c")
    with pytest.raises(OSError, match="too long"):
        shallownn.load("x" * 5000)


def test_every_truncation_and_flipped_byte_is_refused(path):
    Perceptron(max_iter=1).fit([[0], [1]], [0, 1]).save(path, serving=True)
    whole = path.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.unlink()
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match="file"):
                shallownn.load(path)
