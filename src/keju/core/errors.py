"""Expected failures. Each message names the cause, the place and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class KejuError(Exception):
    """A failure that the user can act on; the command line prints it without a traceback."""


class InputError(KejuError, ValueError):
    """A file, name or setting cannot be used as given."""


class DataUnavailableError(KejuError):
    """A benchmark's file is not on this machine and could not be fetched."""


class ModelError(KejuError):
    """A model cannot be asked at all, so going on would only repeat the failure."""


class StoreError(KejuError):
    """The store cannot be read or written."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = list(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(choices[:40]) + (", …" if len(choices) > 40 else "")
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {listed or '(none)'}.")


def wrong_type(name: str, wanted: str, value: object) -> InputError:
    """The error for a Python argument. The value is not shown, since it may hold a secret."""
    return InputError(f"The argument {name!r} must be {wanted}, not {type(value).__name__}.")
