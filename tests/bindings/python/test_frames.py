"""Raw tables: categories, gaps and dates, in pandas, Polars and NumPy."""

import datetime
import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import shallownn
from shallownn import ELMRegressor, MLPRegressor, Perceptron

pytestmark = pytest.mark.filterwarnings("error")

TOWNS = ["Bern", "Oslo", "Århus"]
RNG = np.random.default_rng(0)
CODES, SIZES = np.arange(400) % 4, RNG.normal(size=400)  # the code 3 is a gap
TEXTS = [[*TOWNS, None][code] for code in CODES]
Y = np.array([0, 9, 3, -5])[CODES] + SIZES
CODED = np.column_stack([SIZES, np.where(CODES == 3, np.nan, CODES)])


def in_pandas(dtype, values=TEXTS):
    return pd.DataFrame({"size": SIZES, "town": pd.Series(values, dtype=dtype)})


def in_polars(dtype, values=TEXTS):
    return pl.DataFrame({"size": SIZES, "town": pl.Series(values, dtype=dtype)})


FRAME = in_pandas(None)
FRAMES = {
    "text": FRAME,
    "objects": in_pandas(object),
    "string": in_pandas("string[python]"),
    "category": in_pandas(pd.CategoricalDtype(["unused", *TOWNS[::-1]])),
    "arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "polars": in_polars(pl.String),
    "polars category": in_polars(pl.Categorical),
    "polars enum": in_polars(pl.Enum(["unused", *TOWNS[::-1]])),
}


def elm(**parameters):
    return ELMRegressor(20, random_state=0, **parameters)


@pytest.fixture(scope="module")
def model():
    return elm().fit(FRAME, Y)


@pytest.mark.parametrize("n_rows", [1, 4, 400])
@pytest.mark.parametrize("form", FRAMES)
def test_levels_are_read_by_value(model, form, n_rows):
    assert_array_equal(model.predict(FRAMES[form][:n_rows]), model.predict(CODED[:n_rows]))


@pytest.mark.parametrize("form", FRAMES)
def test_every_frame_gives_the_same_model(model, form):
    other = elm().fit(FRAMES[form], Y)
    assert other.categories_ == {1: TOWNS}
    assert other.feature_names_in_.tolist() == ["size", "town"]
    assert_array_equal(other.predict(CODED), model.predict(CODED))
    assert other.score(FRAME, Y) > 0.99


def test_every_estimator_learns_a_category(estimator):
    y = np.isin(CODES, [1, 3]).astype(int)
    assert estimator.fit(FRAME, y).score(FRAME, y) > 0.95
    with pytest.raises(AttributeError, match=r"column 1 \('town'\) is a category"):
        estimator.coefs_  # noqa: B018


def test_postal_codes_are_not_quantities():
    codes = np.array(["01067", "10115", "20095", "50667", "80331"])[np.arange(400) % 5]
    frame, y = in_pandas("category", codes), np.isin(codes, ["10115", "50667"])
    assert Perceptron(random_state=0).fit(frame, y).score(frame, y) == 1


def test_a_whole_number_is_one_level_in_any_type():
    model = elm().fit(in_pandas("category", 10 * CODES), Y)
    assert model.categories_ == {1: ["0", "10", "20", "30"]}
    wanted = model.predict(in_pandas(int, 10 * CODES))
    assert np.abs(wanted - Y).mean() < 0.2
    for frame in (
        in_pandas(float, 10 * CODES),
        in_pandas("Int8", 10 * CODES),
        in_pandas(str, (10 * CODES).astype(str)),
        in_polars(pl.Float32, 10 * CODES),
    ):
        assert_array_equal(model.predict(frame), wanted)
        assert_allclose(model.predict(frame[:3]), wanted[:3], atol=1e-9)


def test_intervals_are_levels():
    frame = in_pandas("category", pd.cut(CODES, [-1, 1, 3]))
    assert elm().fit(frame, Y).categories_ == {1: ["(-1, 1]", "(1, 3]"]}


def test_large_whole_numbers_stay_apart():
    ids = [None if code == 3 else 2**62 + int(code) for code in CODES]
    for frame in (in_pandas("Int64", ids), in_polars(pl.Int64, ids)):
        levels = elm(categorical_features=["town"]).fit(frame, Y).categories_[1]
        assert levels == [str(2**62 + code) for code in range(3)]


def test_booleans_are_numbers_unless_they_are_named():
    flags = [[False, True, True, None][code] for code in CODES]
    wanted = elm().fit(in_pandas(float, flags), Y).predict(in_pandas(float, flags))
    for frame in (in_pandas("boolean", flags), in_pandas(object, flags), in_polars(None, flags)):
        assert_array_equal(elm().fit(frame, Y).predict(frame), wanted)
        assert elm(categorical_features=[1]).fit(frame, Y).categories_ == {1: ["False", "True"]}


@pytest.mark.parametrize("features", [[1], [-1], (False, True), np.array([False, True])], ids=str)
def test_an_array_has_the_categories_that_are_named(features):
    records = [list(record) for record in zip(SIZES, TEXTS, strict=True)]
    for X in (CODED * [1, 7], records, np.array(records)):
        named = elm(categorical_features=features).fit(X, Y)
        assert len(named.categories_[1]) == 3
        assert named.score(X, Y) > 0.99


@pytest.mark.parametrize("features", [["city"], [2], [True], "town", [0.5], 1], ids=str)
def test_categorical_features_must_be_columns(features):
    with pytest.raises(ValueError, match="'categorical_features' parameter"):
        elm(categorical_features=features).fit(FRAME, Y)


def test_unseen_levels_are_alike_and_warn_when_they_are_most(model):
    strange = FRAME.assign(town=["Lima", "Rome"] * 200)
    with pytest.warns(UserWarning, match="column 'town'"):
        predicted = model.predict(strange)
    assert_array_equal(predicted, model.predict(np.column_stack([SIZES, np.full(400, -1)])))
    model.predict(strange[:1])
    model.predict(pd.concat([strange[:100], FRAME]))


def test_a_stream_appends_levels_unless_the_call_fails(estimator):
    y = (CODES == 0).astype(int)
    first = np.isin(CODES, [1, 2])
    estimator.partial_fit(FRAME[first], CODES[first] % 2)
    with pytest.raises(ValueError, match=r"row 0, column 0 \('size'\)"):
        estimator.partial_fit(FRAME.assign(size=np.inf, town="Lima"), y)
    assert estimator.categories_ == {1: ["Oslo", "Århus"]}
    for _ in range(20):
        estimator.partial_fit(FRAME, y)
    assert estimator.categories_ == {1: ["Oslo", "Århus", "Bern"]}
    assert estimator.score(FRAME, y) > 0.7


def test_a_warm_start_appends_levels_and_validation_does_not():
    model = MLPRegressor(max_iter=30, warm_start=True, random_state=0)
    model.fit(FRAME[CODES > 0], Y[CODES > 0], X_val=FRAME, y_val=Y)
    assert model.categories_ == {1: ["Oslo", "Århus"]}
    assert model.fit(FRAME, Y).categories_ == {1: ["Oslo", "Århus", "Bern"]}
    assert model.score(FRAME, Y) > 0.9


def test_clones_for_merging_count_new_levels_as_unseen(model):
    frame = FRAME.assign(town=["Lima", *TEXTS[1:-1], "Rome"])
    merged = model.empty_clone().partial_fit(frame[:200], Y[:200])
    merged.merge(model.empty_clone().partial_fit(frame[200:], Y[200:]))
    assert merged.categories_ == model.categories_
    whole = model.empty_clone().partial_fit(frame, Y)
    assert_allclose(merged.predict(frame), whole.predict(frame), atol=1e-6)

    renamed = elm().fit(FRAME.replace("Bern", "Bonn"), Y)
    with pytest.raises(ValueError, match="different levels"):
        merged.merge(renamed.empty_clone())


def test_levels_travel_in_files_and_pickles(model, tmp_path):
    model.save(tmp_path / "model.snn", serving=True)
    for other in (shallownn.load(tmp_path / "model.snn"), pickle.loads(pickle.dumps(model))):
        assert repr(other) == repr(model)
        assert_array_equal(other.predict(FRAMES["polars"]), model.predict(FRAME))


def test_errors_name_the_column(model):
    for frame, message in [
        (FRAME.assign(size="large"), "column 'size'.*categorical_features"),
        (FRAMES["polars"].with_columns(size=pl.lit("large")), "column 'size'"),
        (FRAME.assign(size=np.nan), r"NaN at row 0, column 0 \('size'\)"),
        (FRAME.assign(town=[[1]] * 400), "column 'town'"),
        (FRAME[["town", "size"]], "same order"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(frame)
    with pytest.raises(ValueError, match=r"column 'town'.*null"):
        elm().fit(FRAME.assign(town="a\0b"), Y)


DAYS = np.datetime64("2020-01-01", "us") + np.arange(400) * np.timedelta64(1, "D")
TIMES = {
    "pandas": in_pandas(None, DAYS),
    "zoned": in_pandas(None, pd.DatetimeIndex(DAYS, tz="UTC")),
    "periods": in_pandas(None, pd.DatetimeIndex(DAYS).to_period("D")),
    "durations": in_pandas(None, DAYS - DAYS[0]),
    "category": in_pandas("category", DAYS),
    "objects": in_pandas(object, [datetime.date(2020, 1, 1)] * 400),
    "polars": in_polars(None, DAYS),
    "polars durations": in_polars(None, DAYS - DAYS[0]),
    "array": np.column_stack([DAYS, DAYS]).astype("M8[ns]"),
    "masked": np.ma.array(np.column_stack([DAYS, DAYS]), mask=np.eye(400, 2)),
    "dask": dd.from_pandas(in_pandas(None, DAYS), 2),
    "list": [[1.5, day] for day in DAYS.astype("M8[ns]")],
    "list of durations": [[day - DAYS[0]] * 2 for day in DAYS],
}


@pytest.mark.parametrize("features", [None, [1]])
@pytest.mark.parametrize("form", TIMES)
def test_dates_and_durations_are_refused(form, features):
    with pytest.raises(ValueError, match=r"dates and durations.*convert it"):
        elm(categorical_features=features).fit(TIMES[form], Y)


@pytest.mark.parametrize(
    ("automatic", "parameter", "value"),
    [(MLPRegressor(max_iter=2), "hidden_layer_sizes", 4), (ELMRegressor(9), "init", "normal")],
)
def test_a_model_with_no_plain_weights_names_what_gives_them(automatic, parameter, value):
    X = np.where(CODES == 0, -9999, SIZES)[:, None]
    with pytest.raises(AttributeError, match=f"set {parameter}"):
        automatic.fit(X, Y).intercepts_  # noqa: B018
    assert len(clone(automatic).set_params(**{parameter: value}).fit(X, Y).coefs_) == 2
