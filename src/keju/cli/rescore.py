from dataclasses import asdict

from keju.cli.flags import Json, OneRun, with_setup
from keju.core.setup import Setup


@with_setup("marking", without=("pass_mark",))
def rescore(run: OneRun, setup: Setup, as_json: Json = False) -> None:
    """Read a run's stored replies again, and show what changed.

    The examined model is not called. The result is a new run, and the old one stays whole.
    """
    from keju.cli.results import finish, present
    from keju.core.blocking import run_blocking
    from keju.report.listing import show_changes
    from keju.report.progress import progress_on_stderr
    from keju.runner.rescore import rescore as read_again
    from keju.store import Store

    with Store() as store:
        reading = read_again(store, store.runs.find(run), setup, progress_on_stderr())
        evaluation, changes = run_blocking(reading)
    present(evaluation, as_json, changes=[asdict(change) for change in changes])
    if not as_json:
        show_changes(changes)
    finish(evaluation, with_hint=False)
