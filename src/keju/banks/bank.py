"""From a file or a folder to questions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from keju.banks.files import BrokenLine, json_records
from keju.banks.plain import from_plain
from keju.banks.validation import checked
from keju.core.options import BankOptions
from keju.core.question import Question, Skipped


@dataclass(frozen=True)
class Bank:
    """A question file being read. `layout` and `warnings` are complete once `rows` is spent."""

    rows: Iterator[Question | Skipped]
    layout: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _rows(path: Path, options: BankOptions) -> Iterator[Question | Skipped]:
    for position, (where, record) in enumerate(json_records(path, options.encoding), 1):
        if isinstance(record, BrokenLine):
            yield Skipped(where, record.reason)
        else:
            yield checked(from_plain(record, position), where)


def read_bank(path: Path, options: BankOptions | None = None) -> Bank:
    return Bank(_rows(path, options or BankOptions()))
