"""All the options of one command or call, sorted into their groups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from keju.core.errors import unknown_name
from keju.core.options import Asking, BankOptions, Marking, ModelOptions, Prompting, Selection


@dataclass(frozen=True)
class Setup:
    selection: Selection = field(default_factory=Selection)
    prompting: Prompting = field(default_factory=Prompting)
    model: ModelOptions = field(default_factory=ModelOptions)
    asking: Asking = field(default_factory=Asking)
    marking: Marking = field(default_factory=Marking)
    bank: BankOptions = field(default_factory=BankOptions)

    @classmethod
    def of(cls, options: Mapping[str, Any], allowed: Iterable[str] = ()) -> "Setup":
        """From flat keywords. `allowed` names the groups that apply; by default all do."""
        groups: dict[str, Any] = {group.name: group.type for group in fields(cls)}
        homes = {
            spec.name: (group, spec)
            for group in allowed or groups
            for spec in fields(groups[group])
        }
        given: dict[str, dict[str, Any]] = {group: {} for group in groups}
        for name, value in options.items():
            if name not in homes:
                raise unknown_name("option", name, homes)
            group, spec = homes[name]
            if value is not None:
                given[group][name] = _as_declared(value, spec.type)
        return cls(**{group: groups[group](**values) for group, values in given.items()})

    def explaining(self, explain: bool) -> "Setup":
        return replace(self, prompting=replace(self.prompting, explain=explain))


def _as_declared(value: Any, declared: Any) -> Any:
    """Accept what Python callers write: paths, one value for a repeatable option, or a dict."""
    if declared == tuple[str, ...]:
        if isinstance(value, Mapping):
            return tuple(f"{name}={one}" for name, each in value.items() for one in _texts(each))
        return _texts(value)
    if declared == Path | None:
        return Path(value)
    return _text(value) if declared == str | None else value


def _texts(value: Any) -> tuple[str, ...]:
    several = isinstance(value, list | tuple | set)
    return tuple(map(_text, value if several else [value]))


def _text(value: Any) -> str:
    return str(fspath(value) if isinstance(value, PathLike) else value)
