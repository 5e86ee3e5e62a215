"""Replies to answers: keju's own reader, and the rules behind published tables."""

from keju.reading.reader import UNFINISHED_REASONING, read_answer
from keju.reading.registry import DEFAULT_READER, READERS, Reader, reader_named

__all__ = [
    "DEFAULT_READER",
    "READERS",
    "UNFINISHED_REASONING",
    "Reader",
    "read_answer",
    "reader_named",
]
