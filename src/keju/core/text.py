"""Small text utilities."""

import hashlib
import json
import re
from typing import Any, NamedTuple

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class Words(NamedTuple):
    """A label or sentence in both languages of keju's pages."""

    en: str
    zh: str


def fold_width(text: str) -> str:
    """Turn full-width ASCII into plain ASCII, one character for one, so that spans still hold.

    NFKC would also turn 10⁹ into 109. Use this for matching only, never on text for a model.
    """
    return text.translate(_FULL_WIDTH)


def encodable(text: str) -> str:
    """Replace the lone surrogates that JSON can carry and UTF-8 cannot."""
    if not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def compact_json(value: Any) -> str:
    return _ENCODER.encode(value)


def json_line(value: Any) -> str:
    """JSON that is one line for every reader of lines, and safe to print in a terminal."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", compact_json(value))


def digest(*values: Any) -> str:
    """A SHA-256 of JSON values, the same on every machine."""
    return hashlib.sha256(compact_json(values).encode("utf-8", "surrogatepass")).hexdigest()


def clip(text: str, length: int = 60) -> str:
    """One line of at most `length` characters, for a message."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length else line[: length - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """Show control characters as symbols, so that a reply cannot drive the terminal."""
    return _CONTROL.sub("\ufffd", encodable(text).replace("\r\n", "\n"))
