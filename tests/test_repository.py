import ast
import csv
import re

from support import ROOT

PACKAGE = ROOT / "methods" / "motrepro"
LAYERS = ["report", "experiments", "u2mot", "hdamot", "training", "models", "tracking", "scoring", "data"]


def test_imports_point_one_way():
    for depth, layer in enumerate(LAYERS):
        for path in (PACKAGE / layer).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) motrepro\.(\w+)", path.read_text()))
            assert not imported & {*LAYERS[:depth], *({"hdamot"} if layer == "u2mot" else ())}, path


def test_subpackages_compute_nothing_on_import():
    """A job's fingerprint does not cover these files."""
    for path in PACKAGE.glob("*/**/__init__.py"):
        assert len(ast.parse(path.read_text()).body) == 1, path


def test_the_python_examples_in_the_docs_run(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tracking.md").read_text(), re.DOTALL)
    exec(example, {})
    assert float(capsys.readouterr().out) > 90


def test_the_readmes_table_is_the_reference():
    reference = (ROOT / "results" / "reference" / "sample" / "table_A3.csv").read_text().splitlines()
    readme = (ROOT / "README.md").read_text()
    lines = [line for line in csv.DictReader(reference) if line["metric"] in ("HOTA", "rank1")]
    assert len(lines) == 17
    for line in lines:
        steps = [float(line[key]) for key in ("difference", "difference_low", "difference_high") if line[key]]
        shown = f"| {float(line['value']):.2f} | " + ("{:+z.2f} [{:+z.2f}, {:+z.2f}]".format(*steps) if steps else "–")
        assert re.search(rf"^\| {re.escape(line['row'])} .*{re.escape(shown)}", readme, re.MULTILINE), line
