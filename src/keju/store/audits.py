"""Finished audits, in one shape that a page can show without knowing their kind."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from keju.core.estimate import Estimate
from keju.core.text import Words, compact_json, digest
from keju.store.database import Database


@dataclass(frozen=True, slots=True)
class Measure:
    """One row of an audit's table. A difference is shown with its sign, and may have a `p`.

    A value that is no share, such as a ratio, keeps its own scale.
    """

    label: Words
    estimate: Estimate
    is_difference: bool = False
    p: float | None = None
    is_share: bool = True


@dataclass(frozen=True, kw_only=True)
class Audit:
    """`limits` is what the audit cannot show, and `flagged` whether it found cause for doubt.

    `subject` names the task and models for a heading. It rests on `runs`, and also speaks for any
    run whose spec has the fields of an entry in `about`.
    `details` holds the JSON keys that are special to its kind.
    """

    kind: str
    title: Words
    subject: str
    verdict: Words
    limits: Words
    flagged: bool
    measures: Sequence[Measure] = ()
    runs: Sequence[str] = ()
    about: Sequence[Mapping[str, Any]] = ()
    notes: Sequence[Words] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return digest(self.kind, self.subject, sorted(self.runs), self.about)[:12]

    def to_json(self) -> dict[str, Any]:
        return {
            "audit": self.kind,
            "subject": self.subject,
            "run_ids": list(self.runs),
            "flagged": self.flagged,
            "verdict": self.verdict.en,
            "cannot_show": self.limits.en,
            **self.details,
            "warnings": [note.en for note in self.notes],
        }


class Audits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, audit: Audit) -> Audit:
        row = audit.id, time.time(), compact_json(asdict(audit))
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM audits WHERE id = ?", (audit.id,))
            connection.execute("INSERT INTO audits (id, created_at, body) VALUES (?, ?, ?)", row)
            connection.executemany(
                "INSERT INTO audited_runs VALUES (?, ?)", [(audit.id, x) for x in set(audit.runs)]
            )
        return audit

    def of(self, run_ids: Sequence[str]) -> list[Audit]:
        """The audits that speak for any of these runs (whole ids), the oldest first."""
        sql = "SELECT spec FROM runs WHERE id IN (SELECT value FROM json_each(?))"
        specs = [
            json.loads(spec) for (spec,) in self._database.rows(sql, (json.dumps([*run_ids]),))
        ]
        bodies = self._database.rows("SELECT body FROM audits ORDER BY created_at")
        return [
            audit
            for audit in (_decoded(json.loads(body)) for (body,) in bodies)
            if set(audit.runs) & set(run_ids)
            or any(fields.items() <= spec.items() for fields in audit.about for spec in specs)
        ]


def _decoded(fields: dict[str, Any]) -> Audit:
    fields |= {name: Words(*fields[name]) for name in ("title", "verdict", "limits")}
    fields["notes"] = [Words(*note) for note in fields["notes"]]
    fields["measures"] = [
        Measure(**row | {"label": Words(*row["label"]), "estimate": Estimate(**row["estimate"])})
        for row in fields["measures"]
    ]
    return Audit(**fields)
