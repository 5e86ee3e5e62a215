from typing import Annotated

import typer

from keju.cli.flags import Json, Runs
from keju.cli.output import print_json


def delete(
    runs: Runs,
    replies: Annotated[
        bool,
        typer.Option("--replies", help="Also drop its cached replies that no other run uses."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Delete stored runs.

    Their replies stay in the cache, so that asking again costs nothing, unless --replies is given.
    """
    from keju.store import Store

    with Store() as store, store.database.transaction():
        found = [store.runs.find(prefix) for prefix in runs]
        gone = [
            id_ for each in found for id_ in store.runs.delete(each, with_cached_replies=replies)
        ]
    if as_json:
        print_json({"deleted": gone})
    else:
        print(f"Deleted {', '.join(gone)}.")
