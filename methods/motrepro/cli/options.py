"""Options that several commands have."""

from typing import Annotated

import typer

Benchmark = Annotated[str | None, typer.Option(help="Whose format and rules apply, where the names do not say.")]
Split = Annotated[str, typer.Option(help="all, half-train or half-val.")]
ScoreRange = Annotated[
    tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The scores that stand for 0 and 1.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**31)]
