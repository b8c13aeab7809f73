import ast
import csv
import re

from support import ROOT

PACKAGE = ROOT / "methods" / "motrepro"
LAYERS = ["cli", "report", "experiments", "u2mot", "hdamot", "training", "models", "tracking", "scoring", "data"]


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


def test_the_readmes_verdicts_are_the_references():
    reference = (ROOT / "results" / "reference" / "sample" / "claims.csv").read_text().splitlines()
    verdicts = {line["claim"]: line["claim_verdict"] for line in csv.DictReader(reference)}
    shown = re.findall(
        r"^\| (.+?) \| \**(supported|contradicted|inconclusive|not testable)",
        (ROOT / "README.md").read_text(),
        re.MULTILINE,
    )
    assert dict(shown) == {claim: verdict.removesuffix(" in this study") for claim, verdict in verdicts.items()}


def test_the_docs_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (
                    page,
                    anchor,
                )
