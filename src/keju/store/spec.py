"""What is stored about a run besides its questions and replies. A new field needs a default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from keju.core.text import digest

# Starts the scope of every run that a round on the platform depends on.
ROUND_SCOPE = "round/"


@dataclass(frozen=True, kw_only=True)
class RunSpec:
    """`method` holds the parts of the signature in order; `identity` says which model it was.

    `scope` keeps a run, and its cached replies, apart from those of every other scope.
    """

    task: str
    benchmark: str
    model: str
    identity: Mapping[str, Any]
    method: Mapping[str, str]
    data_hash: str
    size: int
    split: str = ""
    source: str = ""
    official: bool = False
    terms: str = ""
    has_points: bool = False
    repeats: int = 1
    circular: bool = False
    explain: bool = False
    reader: str = ""
    reader_model: str = ""
    scope: str = ""
    pass_share: float | None = None
    price: Mapping[str, Any] | None = None
    warnings: Sequence[str] = ()

    @property
    def signature(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self.method.items())

    def fingerprint(self) -> str:
        return digest(self.task, self.model, self.identity, self.method, self.data_hash, self.scope)


@dataclass(frozen=True, kw_only=True)
class RunState:
    """How the latest command left a run. `headline` spares a listing from scoring every run."""

    requests: int = 0
    cached: int = 0
    notes: Sequence[str] = ()
    complete: bool = False
    metric: str = ""
    headline: Mapping[str, Any] | None = None
    explanation_scores: Mapping[str, Any] | None = None


@dataclass(frozen=True, kw_only=True)
class SuiteSpec:
    """`members` and `missing` have a task, an area and `in_mean`.

    A member also has its `run` and the tasks that it `stands_in_for`; a missing task, a `reason`.
    """

    suite: str
    model: str
    areas: Mapping[str, Sequence[str]]
    members: Sequence[Mapping[str, Any]]
    missing: Sequence[Mapping[str, Any]] = field(default_factory=list)
    note: str = ""
