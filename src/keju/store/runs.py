"""Stored runs, and the runs of suites."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from keju.core.errors import InputError
from keju.core.exchange import Stop
from keju.core.text import compact_json, digest
from keju.store.database import Database
from keju.store.spec import ROUND_SCOPE, RunSpec, RunState, SuiteSpec

_ID_LENGTH = 12
_COLUMNS = "number, id, edition, watermark, question_set, created_at, spec, state"
_USES = "(SELECT run, reply FROM records UNION ALL SELECT run, reply FROM side_replies)"


@dataclass(frozen=True, slots=True)
class Run:
    number: int
    id: str
    edition: int
    watermark: int
    question_set: int
    created_at: float
    spec: RunSpec
    state: RunState


@dataclass(frozen=True, slots=True)
class SuiteRun:
    id: str
    created_at: float
    spec: SuiteSpec


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, spec: RunSpec, question_set: int, watermark: int = 0) -> Run:
        """The next edition of this spec."""
        fingerprint = spec.fingerprint()
        with self._database.transaction() as connection:
            latest = self.latest(spec)
            edition = latest.edition + 1 if latest else 0
            run_id = digest(fingerprint, edition)[:_ID_LENGTH]
            texts = (compact_json(asdict(spec)), compact_json(asdict(RunState())))
            connection.execute(
                "INSERT INTO runs (id, fingerprint, edition, watermark, question_set, created_at,"
                " spec, state) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (run_id, fingerprint, edition, watermark, question_set, time.time(), *texts),
            )
            return self._select("WHERE id = ?", run_id)[0]

    def latest(self, spec: RunSpec) -> Run | None:
        found = self._select("WHERE fingerprint = ? ORDER BY edition DESC", spec.fingerprint())
        return found[0] if found else None

    def update(self, run: Run, spec: RunSpec | None = None, **state: Any) -> Run:
        run = replace(run, spec=spec or run.spec, state=replace(run.state, **state))
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE runs SET spec = ?, state = ? WHERE number = ?",
                (compact_json(asdict(run.spec)), compact_json(asdict(run.state)), run.number),
            )
        return run

    def all(self) -> list[Run]:
        return self._select("ORDER BY number DESC")

    def add_suite(self, spec: SuiteSpec) -> SuiteRun:
        suite_id = digest(spec.suite, spec.model, spec.members)[:_ID_LENGTH]
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO suite_runs VALUES (?, ?, ?)"
                " ON CONFLICT (id) DO UPDATE SET spec = excluded.spec",
                (suite_id, time.time(), compact_json(asdict(spec))),
            )
        return self._select_suites("WHERE id = ?", suite_id)[0]

    def suites(self) -> list[SuiteRun]:
        return self._select_suites("ORDER BY created_at DESC")

    def members(self, found: Run | SuiteRun) -> list[Run]:
        """A suite's runs in its own order, or the one run."""
        if isinstance(found, Run):
            return [found]
        ids = [member["run"] for member in found.spec.members]
        return [run for run_id in ids for run in self._select("WHERE id = ?", run_id)]

    def find(self, prefix: str) -> Run | SuiteRun:
        """The run or suite run whose id starts so."""
        clause, values = "WHERE substr(id, 1, ?) = ?", (len(prefix), prefix.lower())
        found: list[Run | SuiteRun] = [*self._select(clause, *values)]
        found += self._select_suites(clause, *values)
        if not found or not prefix:
            raise InputError(f"No run's id starts with {prefix!r}. `keju runs` lists them.")
        if len(found) > 1:
            ids = ", ".join(each.id for each in found[:8])
            raise InputError(f"Several ids start with {prefix!r}: {ids}. Give more of the id.")
        return found[0]

    def named(self, prefixes: Sequence[str]) -> list[Run]:
        """The runs with these ids, each suite's run replaced by its members."""
        found = (run for prefix in prefixes for run in self.members(self.find(prefix)))
        return list({run.id: run for run in found}.values())

    def delete(self, found: Run | SuiteRun, *, with_cached_replies: bool = False) -> list[str]:
        """Delete a run, or a suite's run and those of its runs that no other suite holds."""
        with self._database.transaction() as connection:
            doomed = self.members(found)
            if any(run.spec.scope.startswith(ROUND_SCOPE) for run in doomed):
                raise InputError(f"{found.id} is a submission to a round, so it cannot be deleted.")
            connection.execute("DELETE FROM suite_runs WHERE id = ?", (found.id,))
            holders = {each["run"]: s.id for s in self.suites() for each in s.spec.members}
            if found.id in holders:
                raise InputError(
                    f"{found.id} belongs to the suite run {holders[found.id]}. Delete that instead."
                )
            doomed = [run for run in doomed if run.id not in holders]
            for run in doomed:
                connection.execute(
                    "DELETE FROM replies WHERE (cache_key IS NULL OR :cached)"
                    f" AND id IN (SELECT reply FROM {_USES} WHERE run = :run)"
                    f" AND id NOT IN (SELECT reply FROM {_USES} WHERE run != :run)",
                    {"run": run.number, "cached": with_cached_replies},
                )
                connection.execute("DELETE FROM runs WHERE number = ?", (run.number,))
                connection.execute(
                    "DELETE FROM question_sets WHERE number = ?"
                    " AND number NOT IN (SELECT question_set FROM runs)",
                    (run.question_set,),
                )
            if with_cached_replies:
                # A failure that was asked again is in no record any more, yet holds its prompt.
                connection.execute(
                    "DELETE FROM replies WHERE stop = ? AND id NOT IN (SELECT reply FROM records)",
                    (Stop.FAILED.value,),
                )
        return list(dict.fromkeys([found.id, *(run.id for run in doomed)]))

    def discard(self, never_started: Sequence[Run | SuiteRun]) -> None:
        """Remove runs that got no reply, suites first, sparing any that something else holds."""
        for each in never_started:
            with suppress(InputError):
                self.delete(each)

    def _select(self, clause: str, *values: Any) -> list[Run]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM runs {clause}", values)
        decoded: list[Any] = [
            (*plain, RunSpec(**json.loads(spec)), RunState(**json.loads(state)))
            for *plain, spec, state in rows
        ]
        return [Run(*fields) for fields in decoded]

    def _select_suites(self, clause: str, *values: Any) -> list[SuiteRun]:
        rows = self._database.rows(f"SELECT id, created_at, spec FROM suite_runs {clause}", values)
        return [SuiteRun(id_, at, SuiteSpec(**json.loads(spec))) for id_, at, spec in rows]
