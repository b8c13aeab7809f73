import ast
import re

from support import ROOT

PACKAGE = ROOT / "methods" / "motrepro"
LAYERS = ["report", "experiments", "u2mot", "models", "tracking", "scoring", "data"]


def test_imports_point_one_way():
    for depth, layer in enumerate(LAYERS):
        for path in (PACKAGE / layer).rglob("*.py"):
            imported = set(re.findall(r"(?:from|import) motrepro\.(\w+)", path.read_text()))
            assert not imported & set(LAYERS[:depth]), path


def test_subpackages_compute_nothing_on_import():
    """A job's fingerprint does not cover these files."""
    for path in PACKAGE.glob("*/**/__init__.py"):
        assert len(ast.parse(path.read_text()).body) == 1, path


def test_the_python_examples_in_the_docs_run(capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "tracking.md").read_text(), re.DOTALL)
    exec(example, {})
    assert float(capsys.readouterr().out) > 90
