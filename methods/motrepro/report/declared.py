"""The tables and figures that workflow/ declares, with what the user's config adds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from motrepro.errors import InputError, unknown
from motrepro.report.claims.definition import Claim
from motrepro.report.config import Config
from motrepro.report.figures.definition import FigureDefinition
from motrepro.report.tables.definition import TableDefinition
from motrepro.settings import Settings, overridden
from motrepro.yaml_files import read_yaml


@dataclass(frozen=True)
class Declared:
    name: str
    source: str  # for messages
    definition: TableDefinition | FigureDefinition
    claims: tuple[Claim, ...]
    users_rows: tuple[str, ...] = ()  # those that the config adds or changes
    edits: dict[str, object] = field(default_factory=dict)  # what it changes of ours

    @property
    def figure(self) -> FigureDefinition | None:
        return self.definition if isinstance(self.definition, FigureDefinition) else None

    @property
    def table(self) -> TableDefinition | None:
        return self.definition if isinstance(self.definition, TableDefinition) else self.definition.table

    @property
    def splits(self) -> list[str]:
        return self.table.splits if self.table else [self.definition.split]


class _Claims(Settings):
    claims: tuple[Claim, ...] = ()


def declared_targets(workflow: Path, config: Config) -> dict[str, Declared]:
    """Making this validates them."""
    files = {path.stem: path for kind in ("tables", "figures") for path in sorted((workflow / kind).glob("*.yaml"))}
    for name, added in config.tables.items():
        if name not in files and not {"title", "panels"} & added.keys():
            raise InputError(f"tables: {unknown('table', name, files)} A new one needs a title, rows and panels.")
    found = {name: _declared(name, files.get(name), config.tables.get(name, {})) for name in [*files, *config.tables]}
    for name in set(config.only) - found.keys():
        raise unknown("table or figure", name, found)
    return found


def _declared(name: str, path: Path | None, added: Mapping[str, Any]) -> Declared:
    ours, source = read_yaml(path) if path else {}, f"config: tables.{name}" if added or not path else str(path)
    content = overridden(ours, added)
    claims = _Claims.parse({"claims": content.pop("claims", ())}, source).claims
    if path and path.parent.name == "figures":
        declared = Declared(name, source, FigureDefinition.parse(content, source), claims)
    else:
        table = TableDefinition.parse(content, source)
        users_rows = tuple(map(str, added.get("rows", ())))
        new_rows = tuple(row for row in users_rows if row not in ours.get("rows", ()))
        edits = {key: value for key, value in added.items() if path and key not in ("rows", "against")}
        edits |= {f"row {row}": added["rows"][row] for row in users_rows if row not in new_rows}
        declared = Declared(name, source, _against_first_row(table, new_rows), claims, users_rows, edits)
    for claim in claims:
        if declared.table:
            claim.check(declared.table, f"{source}: claims")
    return declared


def _against_first_row(table: TableDefinition, rows: tuple[str, ...]) -> TableDefinition:
    """The row above an added one is whichever happened to be last."""
    against = {row: table.peers_of(row)[:1] for row in rows if table.peers_of(row)[0] != row}
    return table.model_copy(update={"against": against | table.against})
