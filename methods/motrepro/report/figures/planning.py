"""What each kind of figure needs."""

from dataclasses import replace

from motrepro.experiments.job import Job
from motrepro.experiments.planning.plan import Plan
from motrepro.report.figures.definition import FigureDefinition


def figure_job(figure: FigureDefinition, plan: Plan) -> Job:
    """For a figure without a table."""
    match figure.kind:
        case "separation":
            needs = {"associations:trained": plan.associations()}
            job = plan.job("figure", {"measured": list(needs)}, needs)
        case "sampling":
            settings = plan.labelling | {"training": plan.experiment.training.plain()}
            job = plan.with_embeddings("figure", settings, truth=plan.trained_on, frames=plan.trained_on)
        case "uncertain":
            job = plan.with_embeddings("figure", plan.labelling, truth=plan.evaluated, frames=plan.evaluated)
        case "tracks" | "classes":
            job = plan.job("figure", plan.runs, {"track": plan.track()}, frames=plan.evaluated)
        case _:
            job = plan.job("figure", plan.runs, {"gan": plan.models.gan(1)})
    return replace(job, own_module=figure.module)
