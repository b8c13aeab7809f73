"""The job that writes the verdicts."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from motrepro.experiments.task import Task
from motrepro.files import write_text
from motrepro.report.claims.definition import Claim
from motrepro.report.claims.judging import judge
from motrepro.report.claims.page import claims_csv, claims_document
from motrepro.report.results import Results, stored_in
from motrepro.report.tables.document import Document
from motrepro.report.tables.formats import as_markdown, as_text


def run(task: Task, out: Path) -> None:
    folder = Path(task.settings["results"])
    page = write_claims(task.settings, stored_in(folder, task.settings["targets"]), folder)
    print(
        f"\n{as_text(replace(page, grids=page.grids[:1]))}\n\nWritten to {folder}/claims.md and .csv, with the numbers."
    )


def write_claims(settings: Mapping[str, Any], results: Mapping[str, Results], folder: Path) -> Document:
    page, table = claims_of(settings, results)
    write_text(folder / "claims.md", as_markdown(page))
    write_text(folder / "claims.csv", table)
    return page


def claims_of(settings: Mapping[str, Any], results: Mapping[str, Results]) -> tuple[Document, str]:
    """The page, and the text of its CSV."""
    declared, study = settings["claims"], settings["study"]
    judgements = [
        judge(Claim(**claim), results[target], target in settings["describe_only"], settings["papers_model"])
        for target, claims in declared.items()
        if target in results
        for claim in claims
    ]
    left_out = [target for target in declared if target not in results]
    return claims_document(judgements, study, left_out), claims_csv(judgements, study)
