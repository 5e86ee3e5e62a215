from pathlib import Path
from typing import Annotated

import typer

from keju.cli.flags import Json, Runs
from keju.cli.output import print_json
from keju.core.text import counted


def export(
    runs: Runs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv or .xlsx file.")
    ],
    as_json: Json = False,
) -> None:
    """Write a run's questions, prompts, replies and readings to a file."""
    from keju.report.export import export_runs
    from keju.store import Store

    with Store() as store:
        count = export_runs(store, store.runs.named(runs), output)
    if as_json:
        print_json({"file": str(output), "rows": count})
    else:
        print(f"Wrote {counted(count, 'row')} to {output}.")
