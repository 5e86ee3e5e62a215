"""Replies to answers: keju's own reader, and the rules behind published tables."""

from keju.reading.reader import explanation_of, read_answer
from keju.reading.registry import DEFAULT_READER, READERS, Reader, reader_named
from keju.reading.unread import UNFINISHED_REASONING

__all__ = [
    "DEFAULT_READER",
    "READERS",
    "UNFINISHED_REASONING",
    "Reader",
    "explanation_of",
    "read_answer",
    "reader_named",
]
