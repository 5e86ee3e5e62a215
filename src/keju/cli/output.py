"""Results go to standard output; warnings and hints go to standard error."""

import sys
from collections.abc import Iterable
from typing import Any

from keju.core.text import json_line, printable

BAD_INPUT, INCOMPLETE, INTERRUPTED = 2, 3, 130


def print_json(document: Any) -> None:
    print(json_line(document))


def complain(message: str) -> None:
    sys.stdout.flush()
    print(printable(message), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(filter(None, warnings)):
        complain(f"Warning: {warning}")
