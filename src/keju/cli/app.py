"""The commands, in the order of `keju --help`."""

from typing import Annotated

import typer

from keju.cli import (
    audit,
    compare,
    data,
    delete,
    demo,
    export,
    judge,
    prompts,
    report,
    rescore,
    run,
    runs,
    score,
    serve,
    show,
    submit,
    tasks,
    team,
    train,
    vote,
)
from keju.cli import round as rounds
from keju.cli.flags import group
from keju.core.version import __version__

app = group(
    "keju (科举) examines language models in Chinese, and gives scores that can be defended.\n\n"
    "Start with: keju run starter --model baseline/random",
    demo.demo,
    tasks.tasks,
    run.run,
    prompts.prompts,
    score.score,
    runs.runs,
    show.show,
    compare.compare,
    report.report,
    rescore.rescore,
    export.export,
    delete.delete,
    vote.vote,
    judge.judge,
    train.train,
    serve.serve,
    submit.submit,
)
app.add_typer(audit.app, name="audit")
app.add_typer(data.app, name="data")
app.add_typer(team.app, name="team")
app.add_typer(rounds.app, name="round")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"keju {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Holds the options that come before a command."""
