"""Open a task's rows: the official files, the user's copy of them, or the user's own bank."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from keju.banks import read_bank
from keju.banks.files import json_records
from keju.benchmarks.benchmark import Benchmark, Row, Split
from keju.benchmarks.download import obtain
from keju.benchmarks.suite import Task
from keju.core.errors import DataUnavailableError, InputError
from keju.core.home import home
from keju.core.options import BankOptions
from keju.core.progress import SILENT, Progress


@dataclass(frozen=True)
class Dataset:
    """`rows` can be walked once; `layout` and `warnings` are complete after that."""

    split: str
    source: str
    official: bool
    rows: Iterator[Row]
    layout: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def open_dataset(
    task: Task,
    split: str | None = None,
    file: Path | None = None,
    options: BankOptions | None = None,
    progress: Progress = SILENT,
) -> Dataset:
    benchmark = task.benchmark
    if task.path:
        if split:
            raise InputError(f"{task.path} has no splits. Use --where FACET=VALUE for a part.")
        bank = read_bank(task.path, options)
        return Dataset("", task.name, False, bank.rows, bank.layout, bank.warnings)

    split = split or task.split or benchmark.default_split
    chosen = benchmark.split_named(split)
    if file is None and not chosen.sources:
        raise DataUnavailableError(
            f"{benchmark.name} has no public file. {benchmark.how_to_supply} "
            f"Give it with --data {benchmark.name}=FILE."
        )
    files = _files_in(file) if file else obtain(chosen.sources, benchmark.name, progress)
    _show_terms_once(benchmark, progress)

    official = file is None or _are_official(files, chosen)
    warnings = [chosen.note] if official and chosen.note else []
    source = file.resolve().name if file else f"{benchmark.name}/{split}"
    if not official:
        warnings.append(
            f"{source} is not the official file of {benchmark.name}, so these scores are not "
            "comparable with published ones."
        )
    is_plain = _is_plain(files[0]) if file else bool(chosen.sources[0].shipped)
    if benchmark.load and not is_plain:
        rows = _guarded(benchmark.load(files, split), benchmark, source)
        layout = [f"Read {source} in the format of {benchmark.name}."]
        return Dataset(split, source, official, rows, layout, warnings)
    bank = read_bank(file or files[0], options)
    bank.warnings[:0] = warnings
    return Dataset(split, source, official, bank.rows, bank.layout, bank.warnings)


def _files_in(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"--data names {path}, but there is no such file or folder.")
    inside = (each for each in path.rglob("*") if not each.name.startswith((".", "~$")))
    files = sorted(each for each in inside if each.is_file())
    if not files:
        raise InputError(f"--data names the folder {path}, which is empty.")
    return files


def _are_official(files: Sequence[Path], split: Split) -> bool:
    return len(files) == len(split.sources) and all(
        source.checksum and any(map(source.matches, files)) for source in split.sources
    )


def _is_plain(file: Path) -> bool:
    """Whether this is what `keju data show --json` prints, which every benchmark accepts."""
    if file.suffix.lower() != ".jsonl":
        return False
    _, first = next(json_records(file), ("", None))
    return isinstance(first, dict) and {"id", "kind", "question"} <= first.keys()


def _guarded(rows: Iterator[Row], benchmark: Benchmark, source: str) -> Iterator[Row]:
    """A loader may take its format for granted; a file of another shape gets a plain message."""
    try:
        yield from rows
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OSError) as error:
        raise InputError(
            f"{source} is not in the format of {benchmark.name} ({type(error).__name__}: {error}). "
            f"The format is described at {benchmark.origin}. A file of your own questions needs "
            "no --data: give its path as the task."
        ) from error


def _show_terms_once(benchmark: Benchmark, progress: Progress) -> None:
    mark = home() / "terms-shown" / benchmark.name
    if progress is SILENT or mark.exists():
        return
    progress.notice(terms_of(benchmark))
    with suppress(OSError):
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def terms_of(benchmark: Benchmark) -> str:
    if not benchmark.licence:
        return ""
    credit = f" ({benchmark.origin})" if benchmark.origin else ""
    return f"{benchmark.title.en}{credit}. Licence: {benchmark.licence}. {benchmark.terms}".strip()
