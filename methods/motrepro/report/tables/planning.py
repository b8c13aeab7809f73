"""From a table's rows to the job that gathers their counts."""

from typing import Any

from motrepro.experiments.job import Job
from motrepro.experiments.planning.plan import Plan
from motrepro.hdamot.settings import Variant
from motrepro.report.stored import PROVENANCE, RUNS
from motrepro.report.studies import ChosenStudy
from motrepro.report.tables.definition import TableDefinition, archive_ending

TABLE_ENDINGS = (".csv", ".md", ".tex", RUNS, PROVENANCE)


class Rows:
    """Making this validates each row's settings. Only `plans` and `job` look for data."""

    def __init__(self, study: ChosenStudy, table: TableDefinition, source: str, users_rows: tuple[str, ...]) -> None:
        self._study, self._table, self._users_rows = study, table, users_rows
        splits = {row: study.split(table.split_of(row), f"{source}, row {row!r}") for row in table.rows}
        self._experiments = {
            row: study.row(table.split_of(row), table.changes_of(row), f"{source}, row {row!r}")
            for row, split in splits.items()
            if split
        }
        self._submitted = [row for row, split in splits.items() if split and split.server]
        self._policies = {
            policy_ending(one.active.variant, seed): [f"score:{row}", seed]
            for row, one in self._experiments.items()
            if one.active.sampler == "hdamot"
            for seed in one.seeds
        }

    @property
    def endings(self) -> list[str]:
        """Of the table's files."""
        return [*TABLE_ENDINGS, *map(archive_ending, self._submitted), *self._policies]

    def plans(self) -> dict[str, Plan]:
        return {row: self._study.plan(row, self._table.split_of(row), one) for row, one in self._experiments.items()}

    def job(self, label: str, module: str) -> Job:
        plans = self.plans()
        jobs = {
            f"{stage}:{row}": getattr(Plan, stage)(plan)
            for row, plan in plans.items()
            for stage in (["submit"] if row in self._submitted else self._table.stages_of(row))
        }
        needs = {key: job for key, job in jobs.items() if job}
        settings: dict[str, Any] = {"measured": [key for key in needs if not key.startswith("submit:")]}
        if self._policies:
            settings["policies"] = self._policies
        if self._submitted:
            settings |= {"submitted": self._submitted, "server_scores": self._study.config.server_scores}
        for row, comparisons in self._doubtful(plans).items():
            keyed = {f"compare:{row}:{place}": job for place, job in enumerate(comparisons)}
            settings.setdefault("doubtful", {})[row], needs = list(keyed), needs | keyed
        return Job(self._study.work, "table", label, settings, needs, own_module=module)

    def _doubtful(self, plans: dict[str, Plan]) -> dict[str, list[Job]]:
        """The rows whose detections may not be the table's, each with the jobs that could show that they are."""
        doubtful = {}
        for row in plans.keys() & set(self._users_rows):
            usual = self._usual_detections([peer for peer in self._table.peers_of(row) if peer in plans], plans)
            if not plans[row].active and plans[row].detections_name not in usual:
                doubtful[row] = [job for peer in usual.values() if (job := plans[row].same_detections(peer))]
        return dict(sorted(doubtful.items()))

    def _usual_detections(self, rows: list[str], plans: dict[str, Plan]) -> dict[str, Plan]:
        """Those of our rows. In a user's own table, those of its first row that brings none, or else of its first."""
        known = [row for row in rows if plans[row].detections_name]
        first = sorted(known, key=lambda row: bool(plans[row].experiment.own.detections))[:1]
        return {
            str(plans[row].detections_name): plans[row]
            for row in [row for row in known if row not in self._users_rows] or first
        }


def policy_ending(variant: Variant, seed: int) -> str:
    return f".policies/K{variant.parts}-R{100 * variant.reward_share:g}-seed{seed}.pt"
