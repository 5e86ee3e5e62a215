"""The report of stored runs, as one file that needs nothing else."""

from collections.abc import Sequence

from keju.report.html.pages import environment
from keju.runner.suites import stored_evaluation
from keju.store import Store


def report_html(
    store: Store,
    ids: Sequence[str],
    *,
    title: str | None = None,
    language: str | None = None,
    questions: bool = True,
) -> str:
    """`ids` name runs or suite runs. Without a `language`, the reader's browser chooses.

    Without `questions`, the page holds no question, key, prompt or reply.
    """
    evaluation = stored_evaluation(store, ids)
    page = environment().get_template("report.html")
    return page.render(evaluation=evaluation, title=title, language=language)
