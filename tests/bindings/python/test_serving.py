"""A model of a frame serves raw records everywhere, by the very programs of docs/tables.md."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shallownn

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/tables.md").read_text()
CRATE = ROOT / "lib/bindings/rust"
EXAMPLES = ROOT / "build/release/examples/bin"
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(EXAMPLES), os.environ["PATH"]])
LIBRARY = "pkg-config --exists shallownn"
TABULAR = f"test -x '{EXAMPLES}/tabular'"
NEEDS = {
    "C": LIBRARY,
    "Rust": f"{LIBRARY} && command -v cargo",
    "tabular": TABULAR,
    "Exported C": "command -v cc",
    "ONNX": "python -c 'import onnxruntime'",
}


def shell(commands, folder, needs="true"):
    """What the commands print. The test is skipped where the command `needs` fails."""
    env = os.environ | {"PATH": PATH, "CARGO_TARGET_DIR": str(CRATE / "target")}
    if subprocess.run(needs, shell=True, env=env, capture_output=True).returncode != 0:
        pytest.skip(f"this fails: {needs}")
    script = ["bash", "-euo", "pipefail", "-c", commands]
    return io.StringIO(subprocess.check_output(script, cwd=folder, env=env, text=True))


def made_up_people():
    rng = np.random.default_rng(0)
    age, hours = rng.integers(17, 90, 3000), rng.integers(1, 80, 3000)
    work, country = rng.choice(["Private", "État", None], 3000), rng.integers(30, size=3000)
    is_rich = age + hours + 20 * (work == "Private") + 30 * (country % 2) > 115
    return pd.DataFrame(
        {
            "age": age,
            "workclass": work,
            "hours_per_week": hours,
            "native_country": [f"country {k}" for k in country],
            "target": np.where(is_rich, ">50K", "<=50K"),
        }
    )


def adult():
    if not os.environ.get("NN_TEST_DATA"):
        pytest.skip("NN_TEST_DATA is not set")
    return pd.read_csv(Path(os.environ["NN_TEST_DATA"], "mixed/adult.csv.gz"))


@pytest.fixture(scope="module", params=[made_up_people, adult])
def trained(request, tmp_path_factory):
    """A folder with the page's files and its model, and Python's probabilities for the records."""
    folder = tmp_path_factory.mktemp("serving")
    (folder / "src").mkdir()
    for name, code in re.findall(r"^```\w+ (\S+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL):
        (folder / name).write_text(code)
    shutil.copy(CRATE / "Cargo.lock", folder)
    (folder / "Cargo.toml").write_text(
        'package = { name = "serve", version = "0.0.0", edition = "2021" }\n'
        f"dependencies.shallownn.path = '{CRATE}'\n"
    )

    people = request.param()
    people.loc[::50, "hours_per_week"] = np.nan
    people[1000:].to_csv(folder / "people.csv", index=False)
    records = people[:1000].drop(columns="target")
    records.loc[::7, "native_country"] = "Atlantis"
    records.loc[::11, "workclass"] = "Pirate"
    records.loc[::13, "native_country"] = None
    records.loc[1] = None
    records.loc[1, "age"] = 40
    records.to_csv(folder / "records.csv", index=False)

    shell("python train.py", folder)
    model = shallownn.load(folder / "people.snn")
    assert model.score(records, people["target"][:1000]) > 0.8
    return folder, model.predict_proba(records)[:, 1]


@pytest.mark.parametrize("section", NEEDS)
def test_raw_records_get_the_probabilities_of_python(trained, section):
    folder, wanted = trained
    commands = re.search(rf"^## {section}\n.*?^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]
    if section == "C":
        commands = f"export LD_RUN_PATH=$(pkg-config --variable=libdir shallownn)\n{commands}"
    found = np.loadtxt(shell(commands, folder, NEEDS[section]))
    assert_allclose(found, wanted, rtol=0, atol=1e-4 if section == "tabular" else 1e-6)


@pytest.fixture
def shops(tmp_path):
    """Columns that a CSV file spells in its own way. They are in shops.csv too."""
    rng = np.random.default_rng(0)
    shop, size = rng.integers(4, size=400), rng.normal(size=400)
    is_open, town = rng.random(400) < 0.5, rng.choice([" Oslo", " Bergen"], 400)
    frame = pd.DataFrame(
        {
            "shop_id": np.where(shop > 0, shop, np.nan),
            "is_open": is_open,
            " town": town,
            "size": size,
            "sales": np.array([5, 1, 9, 3])[shop] + 4 * is_open + 2 * (town == " Oslo") + size,
        }
    )
    frame.to_csv(tmp_path / "shops.csv", index=False)
    return frame


def predicted_by_tabular(folder):
    return pd.read_csv(shell("tabular predict shops.snn shops.csv", folder, TABULAR))


def test_tabular_reads_cells_as_pandas_wrote_them(shops, tmp_path):
    X = shops.drop(columns="sales")
    model = shallownn.ELMRegressor(categorical_features=["shop_id"]).fit(X, shops["sales"])
    model.save(tmp_path / "shops.snn")
    assert_allclose(predicted_by_tabular(tmp_path).iloc[:, -1], model.predict(X), atol=1e-6)


@pytest.mark.parametrize("kind", ["elm", "mlp"])
def test_python_predicts_with_a_model_of_tabular(shops, tmp_path, kind):
    shell(f"tabular train shops.csv --model {kind} --holdout 0 -o shops.snn", tmp_path, TABULAR)
    X = pd.read_csv(tmp_path / "shops.csv", skipinitialspace=True).drop(columns="sales")
    found = shallownn.load(tmp_path / "shops.snn").predict(X)
    assert_allclose(found, predicted_by_tabular(tmp_path)["predicted sales"], atol=1e-6)
    assert_allclose(found, shops["sales"], atol=1)
