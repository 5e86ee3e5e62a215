from typing import Annotated

import typer

from keju.cli.flags import Json
from keju.cli.output import print_json, warn


def tasks(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A suite, for its tasks; a benchmark, for details."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the benchmarks and suites."""
    from keju.benchmarks import Suite
    from keju.benchmarks.registry import plug_in_faults, resolve
    from keju.core.errors import InputError
    from keju.report import catalogue

    target = resolve(name) if name else None
    if target is None:
        facts, show = catalogue.catalogue_facts(), catalogue.show_catalogue
    elif isinstance(target, Suite):
        facts, show = catalogue.suite_facts(target), catalogue.show_suite
    elif target.path:
        raise InputError(f"{name} is a question file. `keju data check {name}` describes it.")
    else:
        facts, show = catalogue.task_facts(target), catalogue.show_task
    if as_json:
        print_json(facts)
    else:
        show(facts)
    warn(plug_in_faults())
