"""The manual's Python, and the example."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_blocks_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    namespace = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        # The padding makes a traceback show the page's own line numbers.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], page, "exec"), namespace)


def test_the_page_on_python_names_every_parameter_and_attribute(estimator):
    page = (ROOT / "docs/python.md").read_text()
    attributes = [name for name in dir(estimator) if name.endswith("_") and name[0] != "_"]
    assert [
        name for name in [*estimator.get_params(), *attributes] if f"`{name}`" not in page
    ] == []


def test_the_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "examples/python/digits.py")
    assert float(re.search(r"accuracy: (\S+)", capsys.readouterr().out)[1]) > 0.95
