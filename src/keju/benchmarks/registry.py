"""Find a benchmark, a suite or a suite's task by name, in keju's catalogue or in a plug-in."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

from keju.benchmarks import catalogue
from keju.benchmarks.benchmark import Benchmark
from keju.benchmarks.suite import QUESTION_FILE, Suite, Task
from keju.core.errors import InputError, unknown_name

ENTRY_POINT = "keju.benchmarks"


def built_in() -> dict[str, Benchmark | Suite]:
    found = (each for module in _module_names() for each in _in_module(module).items())
    return dict(sorted(found, key=lambda each: each[0]))


def everything() -> dict[str, Benchmark | Suite]:
    """keju's own names win over a plug-in's."""
    own = built_in()
    return own | {name: value for name, value in _plug_ins()[0].items() if name not in own}


def plug_in_faults() -> list[str]:
    return _plug_ins()[1]


def resolve(name: str) -> Task | Suite:
    """What TASK means on the command line: a name in the catalogue, or else a file or folder."""
    path = Path(name).expanduser()
    is_file_name = bool(path.suffix) or path.name != name
    found = None if is_file_name and _exists(path) else _named(name.lower())
    if isinstance(found, Benchmark):
        return Task.of(found)
    if found is not None:
        return found
    if name and _exists(path):
        return Task(path.resolve().name, QUESTION_FILE, path=path)
    if is_file_name:
        raise InputError(f"There is no file or folder {name}. `keju tasks` lists the benchmarks.")
    raise InputError(" ".join([str(unknown_name("task", name, everything())), *plug_in_faults()]))


def benchmark_named(name: str) -> Benchmark:
    """The benchmark of a stored run."""
    found = QUESTION_FILE if name == QUESTION_FILE.name else _named(name)
    if not isinstance(found, Benchmark):
        raise InputError(f"The benchmark {name!r} is not installed. Install its plug-in again.")
    return found


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def _named(name: str) -> Benchmark | Suite | Task | None:
    # Most names are their module's, which spares a run from importing the whole catalogue.
    for module in (name.replace("-", "_"), name.partition("-")[0]):
        if module in _module_names() and name in _in_module(module):
            return _in_module(module)[name]
    known = everything()
    suites = (value for value in known.values() if isinstance(value, Suite))
    tasks = (task for suite in suites for e in suite.entries for task in (e.task, e.stand_in))
    return known.get(name) or next((task for task in tasks if task and task.name == name), None)


@cache
def _module_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(catalogue.__path__)]


def _in_module(name: str) -> dict[str, Benchmark | Suite]:
    return _among(vars(import_module(f"{catalogue.__name__}.{name}")).values())


def _among(values: Iterable[object]) -> dict[str, Benchmark | Suite]:
    return {value.name: value for value in values if isinstance(value, Benchmark | Suite)}


@cache
def _plug_ins() -> tuple[dict[str, Benchmark | Suite], list[str]]:
    from importlib.metadata import entry_points

    found: dict[str, Benchmark | Suite] = {}
    faults = []
    for point in entry_points(group=ENTRY_POINT):
        try:
            loaded = point.load()
        except Exception as error:  # One broken plug-in must not take the catalogue with it.
            faults.append(f"The plug-in {point.value} failed to load: {error!r}.")
        else:
            found |= _among(vars(loaded).values() if isinstance(loaded, ModuleType) else [loaded])
    return found, faults
