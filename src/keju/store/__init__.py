"""The store: one SQLite file with ordered migrations."""

from pathlib import Path
from typing import Self

from keju.core.home import home
from keju.store.audits import Audit, Audits, Measure
from keju.store.database import Database
from keju.store.questions import QuestionSets
from keju.store.records import Asked, Exchange, NewRecord, Records
from keju.store.replies import NewReply, Replies
from keju.store.runs import Run, Runs, SuiteRun
from keju.store.spec import RunSpec, SuiteSpec

__all__ = [
    "Asked",
    "Audit",
    "Exchange",
    "Measure",
    "NewRecord",
    "NewReply",
    "Run",
    "RunSpec",
    "Store",
    "SuiteRun",
    "SuiteSpec",
]


class Store:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home()
        self.database = Database(self.folder / "keju.sqlite")
        self.questions = QuestionSets(self.database)
        self.replies = Replies(self.database)
        self.runs = Runs(self.database)
        self.records = Records(self.database, self.questions)
        self.audits = Audits(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()
