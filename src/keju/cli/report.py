from pathlib import Path
from typing import Annotated

import typer

from keju.cli.flags import Json, Runs
from keju.cli.output import complain, print_json, warn
from keju.core.text import printable


def report(
    runs: Runs,
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="An .html file; or .md or .tex for the tables, or .svg for a chart.",
        ),
    ] = Path("report.html"),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's heading.")] = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="en|zh",
            help="Of tables and charts (default: en). A page holds both, and opens in this one.",
        ),
    ] = None,
    chart: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The chart for an .svg file, such as a facet."),
    ] = None,
    no_questions: Annotated[
        bool, typer.Option("--no-questions", help="Leave out questions, keys, prompts and replies.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write one HTML file with the verdict, scores, charts and every question."""
    from keju.report.figures import charts_of
    from keju.report.gathering import gather
    from keju.report.saving import check_request, is_chart, save_report
    from keju.store import Store

    check_request(output, language, chart)
    with Store() as store:
        contents = gather(store, runs, title)
        save_report(
            store, contents, output, language=language, chart=chart, questions=not no_questions
        )
    charts, ids = list(charts_of(contents)), [entry.run.id for entry in contents.entries]
    if as_json:
        print_json({"file": str(output), "runs": ids, "charts": charts})
    else:
        print(printable(f"Wrote {output}."))
        if is_chart(output) and not chart and len(charts) > 1:
            complain(f"It shows {charts[0]}. --chart also takes: {', '.join(charts[1:])}.")
    warn(
        f"Run {entry.run.id} is incomplete, and the report says so."
        for entry in contents.entries
        if not entry.result.complete
    )
