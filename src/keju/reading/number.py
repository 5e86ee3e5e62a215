"""Stage two for a numerical question: find every number that is given as a result."""

import re
from collections.abc import Iterator

from keju.reading import vocabulary as words
from keju.reading.numerals import NUMBER, value_of
from keju.reading.patterns import CLOSER, OPENER, any_of, scan
from keju.reading.statement import (
    MARK,
    Rule,
    Statement,
    as_worded,
    concludes,
    past_bridge,
    sentence_before,
)

_MARK = re.compile(rf"{MARK}|[\[【]{any_of(words.RESULT_NOUNS)}[\]】]")
_FIELD = re.compile(r"(?:[^\n。<;,]|,(?=\d{3})|(?<=\{),){0,200}")
_LINKED = re.compile(
    rf"{any_of(words.NUMBER_LINKS)}(?:\s|{OPENER}|{any_of(words.NUMBER_FILLERS)}){{0,6}}\Z"
)
_TOTAL = re.compile(any_of(words.TOTALS, ("结果", "result")))
_NAMING = re.compile(rf"(?:{any_of(words.ORDINAL_PREFIXES)} ?|[A-Za-z_^]|[_^]\{{|\d[年月:])\Z")
_DATE = re.compile(r"(?:19|20)\d\d年|\d\d?月|\d{1,2}[.、)] ?[^\d\s]")
# A number that is only a part of an expression, such as 2π or 300+50, is no result.
_OPERAND_BEFORE = re.compile(
    r"(?:[+×*/÷√^~]|[\d)] ?-|sqrt ?[{(]?|frac\{|\}\{|times|cdot|ln|log) ?\Z"
)
_OPERAND_AFTER = re.compile(
    r"[^\W\d]{0,2} ?(?:[+×*÷=~-] ?[\d(\\]|或)| ?(?:[√π^]|/ ?[\\√π(]|\\(?:sqrt|pi|times|cdot|div))"
)
_STANDS_ALONE = re.compile(rf" ?[^\W\d]{{0,3}}{CLOSER}* ?(?:[\n。,;!<(]|\.(?!\d)|\Z)")
_PENALTY = re.compile("罚金|判处")


def find_numbers(text: str, question: str) -> list[Statement]:
    marked = list(_marked(text))
    numbers = [number for number in scan(NUMBER, text) if _is_quantity(text, number)]
    found = [*marked, *filter(None, (_unmarked(text, number) for number in numbers))]
    if not found and len({value_of(number) for number in numbers}) == 1:
        only = _statement(numbers[0], Rule.MENTIONED)
        if numbers[0][0][0].isascii() and not _PENALTY.search(sentence_before(text, only.start)):
            return list(filter(None, [as_worded(text, only.start, only)]))
    return found


def _statement(number: re.Match[str], rule: Rule) -> Statement:
    return Statement(value_of(number), rule, *number.span())


def _marked(text: str) -> Iterator[Statement]:
    """The first result in the clause after each label."""
    for mark in scan(_MARK, text):
        position, linked = past_bridge(text, mark.end())
        field = _FIELD.match(text, position)
        if not field or not (linked or position > mark.end() or NUMBER.match(text, position)):
            continue
        start = position + max(field[0].rfind("="), 0)
        numbers = list(NUMBER.finditer(text, start, field.end()))
        results = [
            each for each in numbers if _is_quantity(text, each, labelled=each.start() == position)
        ]
        results = [
            each for each in results if each.start() == position or _is_linked(text, each)
        ] or results
        if results:
            found = _statement(results[0], Rule.MARKED)
        elif numbers and any(_is_operand(text, each) for each in numbers):
            found = Statement(None, Rule.MARKED, *field.span())
        else:
            continue
        if worded := as_worded(text, mark.start(), found):
            yield worded


def _unmarked(text: str, number: re.Match[str]) -> Statement | None:
    start = number.start()
    if (
        start < 20
        and not text[:start].strip(" \n:([{¥￥约")
        and _STANDS_ALONE.match(text, number.end())
    ):
        return _statement(number, Rule.OPENING)
    if not _is_linked(text, number):
        on_own_line = text[start - 1 : start] == "\n" and len(text) - number.end() < 4
        return _statement(number, Rule.PASSING) if on_own_line else None
    lead_in = sentence_before(text, start)
    if concludes(text, start):
        rule = Rule.CONCLUDED
    elif _TOTAL.search(lead_in.rpartition(",")[2]):
        rule = Rule.PASSING
    elif len(lead_in) >= len(text[:start].lstrip()) if start < 80 else False:
        rule = Rule.ANALYSED if "=" in text else Rule.PASSING
    else:
        rule = Rule.ANALYSED
    return as_worded(text, start, _statement(number, rule))


def _before(text: str, number: re.Match[str]) -> str:
    return text[max(0, number.start() - 20) : number.start()]


def _is_linked(text: str, number: re.Match[str]) -> bool:
    return bool(_LINKED.search(_before(text, number)))


def _is_operand(text: str, number: re.Match[str]) -> bool:
    return bool(
        _OPERAND_BEFORE.search(_before(text, number)) or _OPERAND_AFTER.match(text, number.end())
    )


def _is_quantity(text: str, number: re.Match[str], *, labelled: bool = False) -> bool:
    if _is_operand(text, number):
        return False
    if labelled:
        return number[0] != "一" or bool(_STANDS_ALONE.match(text, number.end()))
    if _NAMING.search(_before(text, number)):
        return False
    if _DATE.match(text, number.start()) and not _is_linked(text, number):
        return False
    # 一 and 十 are also parts of words: 一般, 十分.
    return (
        number[0][-1].isascii()
        or len(number[0]) > 1
        or bool(
            re.match(
                r"[^\W些样般定致起直切分]?(?:[\n。,]|\Z)", text[number.end() : number.end() + 3]
            )
        )
    )
