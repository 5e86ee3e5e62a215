"""Steps that several benchmarks' loaders share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from keju.banks.files import SURPLUS, BrokenLine, csv_records, json_records, read_text
from keju.banks.keys import choice_key, verdict_key
from keju.banks.validation import checked
from keju.benchmarks.benchmark import Row
from keju.core.errors import InputError
from keju.core.question import Key, Kind, Question, Skipped
from keju.core.text import clip

Record = Mapping[str, Any]
# Makes a row from a record, its 0-based position in the file, and the file.
Make = Callable[[Record, int, Path], Question]

KINDS = {
    **dict.fromkeys(["单选题", "单项选择题"], Kind.SINGLE),
    **dict.fromkeys(["多选题", "多项选择题"], Kind.MULTIPLE),
    "判断题": Kind.TRUEFALSE,
}


class Defect(Exception):
    """Raised by a `Make` to have its row skipped. `question` is as much as could be read."""

    def __init__(self, reason: str, question: Question | None = None) -> None:
        super().__init__(reason)
        self.question = question or Question("", Kind.OPEN, "")


def csv_questions(files: Sequence[Path], columns: Sequence[str], make: Make) -> Iterator[Row]:
    for file in files:
        yield from questions_from(csv_records(read_text(file), str(file), columns), file, make)


def json_questions(files: Sequence[Path], make: Make) -> Iterator[Row]:
    """From JSON arrays or JSON Lines."""
    for file in files:
        yield from questions_from(json_records(file), file, make)


def questions_from(records: Iterator[tuple[str, Any]], file: Path, make: Make) -> Iterator[Row]:
    """A defective record is skipped and named. A file of nothing else is in another format."""
    misshapen, position = [], -1
    for position, (place, record) in enumerate(records):
        where = f"{file.name}, {place} (row {position})"
        try:
            if isinstance(record, BrokenLine):
                raise Defect(record.reason)
            if SURPLUS in record:
                raise Defect("it has more cells than the header has columns")
            yield checked(make(record, position, file), where)
        except Defect as defect:
            read = defect.question
            yield Skipped(where, str(defect), read.text, read.explanation, read.facets)
        except (LookupError, TypeError, ValueError, AttributeError, SyntaxError) as error:
            lacks = isinstance(error, KeyError)
            misshapen.append(f"it lacks {error}" if lacks else "a field is not of the usual form")
            yield Skipped(where, misshapen[-1])
    if len(misshapen) == position + 1 > 0:
        raise InputError(f"{file} is not in this benchmark's format: in row 0, {misshapen[0]}.")


def keyed(question: Question, written: object, kind: Kind | None = None) -> Question:
    """The question with the key that is `written` in letters, or as a verdict.

    Without `kind`, a key of several letters makes it a multiple-answer question.
    """
    text = "".join(written) if isinstance(written, list) else text_of(written)
    if not text:
        raise Defect("it has no key", question)
    answer = choice_key(text)
    if kind is Kind.TRUEFALSE:
        answer = verdict_key(question.options.get(answer or "", text))
    if answer is None:
        raise Defect(f"its key {clip(text, 20)!r} cannot be read", question)
    kind = kind or (Kind.MULTIPLE if len(answer) > 1 else Kind.SINGLE)
    return replace(question, kind=kind, key=Key.of(answer))


def lettered(texts: Sequence[object]) -> dict[str, str]:
    return {chr(ord("A") + place): text_of(text) for place, text in enumerate(texts)}


def text_of(value: object) -> str:
    """A field as trimmed text; a null is empty."""
    return "" if value is None else str(value).strip()


def four_option_row(record: Record, position: int, file: Path) -> Question:
    """A row of CMMLU's format, whose file is named after its subject."""
    options = lettered([record[label] for label in "ABCD"])
    question = Question(
        f"{file.stem}/{position}",
        Kind.SINGLE,
        text_of(record["Question"]),
        options,
        facets={"subject": file.stem},
    )
    return keyed(question, record["Answer"], Kind.SINGLE)


def subject_files(files: Sequence[Path], split: str) -> Iterator[Row]:
    """The loader of CMMLU's format: one CSV for each subject, in a folder for each split."""
    tables = [file for file in files if file.suffix.lower() == ".csv"] or files
    tables = [file for file in tables if file.parent.name == split] or tables
    return csv_questions(tables, ["Question", *"ABCD", "Answer"], four_option_row)
