"""The rules behind published tables, with their faults.

Each returns what makes `answer == key` agree with the original's verdict, so an answer here need
not be among the options. None of them knows of reasoning blocks or of replies that were cut off.
"""

import re

from keju.core.exchange import Reading
from keju.core.question import FALSE, TRUE, Item, Kind
from keju.reading.reader import read_answer

_CAPITAL = re.compile("[A-Z]")
_ANSWER_LABEL = "答案："
_QUALBENCH_LETTERS = frozenset("ABCDEFHIJKLMN")  # The original's list lacks G.
_BARE_ANSWER = re.compile(r"\s*(?:[A-N]+(?![A-Za-z项选])|正确|错误)")


def first_capital(reply: str, item: Item) -> Reading:
    found = _CAPITAL.search(reply)
    if not found:
        return Reading(None, "no-letter")
    return Reading(_as_keyed(found[0], item), "first-capital", found.span())


def every_letter(reply: str, item: Item) -> Reading:
    labels = sorted(label.upper() for label in item.options) or list("ABCD")
    places = {label: reply.find(label) for label in labels if label in reply}
    if not places:
        return Reading(None, "no-letter")
    span = min(places.values()), max(places.values()) + 1
    return Reading(_as_keyed("".join(places), item), "every-letter", span)


def qualbench(reply: str, item: Item) -> Reading:
    end = _first_of(reply, ("题目：", "解析："), 0, len(reply))
    label = reply.find(_ANSWER_LABEL, 0, end)
    # The original read prompt and reply as one text, and its prompt ended in the label.
    continues_prompt = label < 0 or _BARE_ANSWER.match(reply)
    start = 0 if continues_prompt else label + len(_ANSWER_LABEL)
    end = _first_of(reply, (_ANSWER_LABEL,), start, end)
    field = reply[start:end]
    span = (start, end) if field else None
    if item.kind is Kind.TRUEFALSE:
        return Reading(TRUE if "正确" in field else FALSE, "qualbench", span)
    letters = sorted(filter(_QUALBENCH_LETTERS.__contains__, field.upper()))
    return Reading("".join(letters), "qualbench", span) if letters else Reading(None, "no-letter")


def cmexam(reply: str, item: Item) -> Reading:
    if "解释：" not in reply:
        return Reading(None, "no-explanation")
    offset = 0
    for line in reply.split("\n"):
        before, label, rest = line.partition(_ANSWER_LABEL)
        field, comma, _ = rest.rpartition("，")
        if comma:
            if not field:
                break
            start = offset + len(before) + len(label)
            return Reading(_as_keyed(field, item), "cmexam", (start, start + len(field)))
        offset += len(line) + 1
    return Reading(None, "no-answer-field")


def _first_of(text: str, words: tuple[str, ...], start: int, end: int) -> int:
    places = (text.find(word, start, end) for word in words)
    return min((place for place in places if place >= 0), default=end)


def _as_keyed(letters: str, item: Item) -> str:
    """A true/false question is keyed by its verdict even where its options have letters."""
    if item.kind is Kind.TRUEFALSE and letters in map(str.upper, item.options):
        return read_answer(letters, item.kind, item.options).answer or letters
    return letters
