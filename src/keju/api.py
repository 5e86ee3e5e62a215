"""The Python API. Each keyword is a flag of the matching command, with _ for -."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from keju import analysis
from keju.analysis import Comparison
from keju.core.blocking import run_blocking
from keju.core.question import Question
from keju.core.setup import Setup
from keju.report.progress import progress_on_stderr
from keju.runner.examine import Examination
from keju.runner.imported import score_replies
from keju.runner.replies_file import read_replies, replies_in
from keju.runner.result import Evaluation, RunResult, SuiteResult
from keju.runner.syllabus import Syllabus, one_paper
from keju.store import Store

Name = str | PathLike[str]
Stored = str | RunResult | SuiteResult | Evaluation


def load(task: Name, **options: Any) -> list[Question]:
    """The usable questions of a benchmark or a question file. Skipped rows give a warning."""
    setup = Setup.of(options, ("selection", "bank"))
    paper = one_paper(fspath(task), setup, progress_on_stderr())
    paper.require_questions()
    for note in filter(None, [*paper.warnings, paper.skipped_note()]):
        warnings.warn(note, stacklevel=2)
    return list(paper)


def evaluate(
    task: Name | Sequence[Name], model: str | Sequence[str], *, quiet: bool = False, **options: Any
) -> Evaluation:
    """Ask and score, as `keju run` does. The same call again resumes, and pays nothing twice."""
    progress = progress_on_stderr(quiet)
    examination = Examination.of(_names(task), _names(model), Setup.of(options), progress)
    with Store() as store:
        return run_blocking(examination.hold(store, progress))


def score(
    task: Name | Sequence[Name],
    replies: Name | Mapping[str, str] | Iterable[Mapping[str, Any]],
    name: str,
    *,
    quiet: bool = False,
    **options: Any,
) -> Evaluation:
    """Score replies made elsewhere: a file, a dict from ids to texts, or {"id", "reply"} dicts."""
    explain = options.pop("explain", False)
    setup = Setup.of(options, ("selection", "marking", "bank")).explaining(explain)
    progress = progress_on_stderr(quiet)
    syllabus = Syllabus(_names(task), setup, progress)
    if isinstance(replies, str | PathLike):
        source, given = fspath(replies), read_replies(Path(replies))
    else:
        source = "replies"
        given = replies_in(dict(replies) if isinstance(replies, Mapping) else list(replies), source)
    with Store() as store:
        return run_blocking(
            score_replies(
                store, syllabus, given, source=source, label=name, setup=setup, progress=progress
            )
        )


def compare(*runs: Stored | Iterable[Stored], metric: str | None = None) -> Comparison:
    """Paired tests and ranks, as `keju compare` gives. Takes ids, results, or lists of them."""
    with Store() as store:
        return analysis.compare(store, _ids(runs), metric=metric)


def _ids(runs: Stored | Iterable[Stored | Iterable[Stored]]) -> list[str]:
    if isinstance(runs, Evaluation):
        return runs.ids
    if isinstance(runs, str | RunResult | SuiteResult):
        return [runs if isinstance(runs, str) else runs.id]
    return [run_id for each in runs for run_id in _ids(each)]


def _names(names: Name | Sequence[Name]) -> list[str]:
    return [fspath(each) for each in ([names] if isinstance(names, str | PathLike) else names)]
