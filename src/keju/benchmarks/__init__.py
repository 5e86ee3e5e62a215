"""The catalogue: each benchmark is one value in one file under `catalogue/`."""

from keju.benchmarks.benchmark import Benchmark, Figure, Published, Row, Split
from keju.benchmarks.source import Source, github, packaged, pins_beside
from keju.benchmarks.suite import Entry, Suite, Task

__all__ = [
    "Benchmark",
    "Entry",
    "Figure",
    "Published",
    "Row",
    "Source",
    "Split",
    "Suite",
    "Task",
    "github",
    "packaged",
    "pins_beside",
]
