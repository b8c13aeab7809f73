"""A figure as its file in workflow/figures/ declares it, and what each kind needs."""

from dataclasses import replace
from typing import Literal

from motrepro.experiments.job import Job
from motrepro.experiments.plan import Plan
from motrepro.settings import Settings


class FigureDefinition(Settings):
    title: str
    caption: str
    kind: Literal["separation", "sampling", "uncertain", "tracks", "classes", "crops"]  # its module
    split: str = "folds"
    settings: dict[str, object] = {}  # overrides of the study's

    @property
    def result_endings(self) -> tuple[str, ...]:
        """Those of its files under results/."""
        return (".csv", ".runs.jsonl", ".provenance.jsonl") if self.kind == "separation" else (".provenance.jsonl",)


def figure_job(figure: FigureDefinition, plan: Plan) -> Job:
    match figure.kind:
        case "separation":
            needs = {"associations:trained": plan.associations()}
            job = plan.job("figure", {"measured": list(needs)}, needs)
        case "sampling":
            settings = plan.labelling | {"training": plan.training}
            job = plan.with_embeddings("figure", settings, truth=plan.trained_on, frames=plan.trained_on)
        case "uncertain":
            job = plan.with_embeddings("figure", plan.labelling, truth=plan.evaluated, frames=plan.evaluated)
        case "tracks":
            job = plan.job("figure", plan.runs, {"track": plan.track()}, frames=plan.evaluated)
        case "classes":
            job = plan.job(
                "figure", plan.runs | {"tracker": plan.tracker}, {}, truth=plan.evaluated, frames=plan.evaluated
            )
        case "crops":
            job = plan.job("figure", plan.runs, {"gan": plan.gan(1)})
    return replace(job, own_module=f"motrepro.report.figures.{figure.kind}")
