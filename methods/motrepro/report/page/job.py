"""The job that writes the report: verdicts, then every table and figure, the deviations, and provenance."""

from pathlib import Path

from motrepro.experiments.task import Task
from motrepro.files import read_text, write_text
from motrepro.report.claims.job import claims_of
from motrepro.report.page.details import provenance, video_scores
from motrepro.report.page.markup import folded, from_markdown, heading, page, picture
from motrepro.report.results import Results, stored_in
from motrepro.report.stored import read_records
from motrepro.report.tables.document import Document
from motrepro.report.tables.formats import as_markdown, markdown_table


def run(task: Task, out: Path) -> None:
    settings, folder = task.settings, Path(task.settings["results"])
    results = stored_in(folder, settings["targets"])
    claims, _ = claims_of(settings, results)
    summary, cautions = markdown_table(claims.grids[0]), claims.introduction
    sections = {
        "verdicts": ("Verdicts", from_markdown(as_markdown(Document("Verdicts", cautions, [], {})) + "\n" + summary)),
        "claims": _section(Document("The numbers behind the verdicts", claims.lists["Rules"], claims.grids[1:], {})),
        **{name: (settings["titles"][name], _target(task, name, results.get(name))) for name in settings["targets"]},
        "deviations": ("Deviations", from_markdown(read_text(Path(settings["deviations"][0])))),
        "provenance": _section(provenance({name: read_records(folder / name) for name in settings["targets"]})),
    }
    write_text(path := folder / "report.html", page(f"motrepro (study: {settings['study']})", sections))
    print(f"Written to {path}.")


def _section(document: Document) -> tuple[str, str]:
    return document.title, from_markdown(as_markdown(document))


def _target(task: Task, name: str, results: Results | None) -> str:
    title, parts = task.settings["titles"][name], []
    if figure := task.settings["figures"].get(name):
        parts += [heading(title), picture(Path(figure), title)]
    if results and results.table:
        table = from_markdown(read_text(Path(task.settings["results"], f"{name}.md")))
        parts.append(folded("Its table", table) if figure else table)
        if (videos := video_scores(results)).rows:
            parts.append(
                folded(f"{videos.title}, as means over seeds and folds", from_markdown(markdown_table(videos)))
            )
    return "".join(parts)
