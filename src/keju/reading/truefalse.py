"""Stage two for a true/false question: find every verdict on the claim."""

import re
from collections.abc import Iterator

from keju.core.question import FALSE, TRUE
from keju.reading import vocabulary as words
from keju.reading.aside import plain
from keju.reading.choice import ChoiceFinder
from keju.reading.options import Options
from keju.reading.patterns import OPENER, any_of, scan
from keju.reading.statement import CLAUSE_END, MARK, Rule, Statement, as_worded, concludes

_LEAD = any_of(words.LINKS, words.FILLERS, words.DEGREES)
_VERDICT = re.compile(
    rf"(?:[\s>\]】\"]|{OPENER}|{_LEAD}){{0,12}}?(?P<verdict>(?P<negated>{any_of(words.NEGATIONS)} ?)?"
    rf"(?:(?P<right>{any_of(words.RIGHT, words.RIGHT_MARKS)})"
    rf"|(?P<wrong>{any_of(words.WRONG, words.WRONG_MARKS)}))"
    rf"|(?P<yes>{any_of(words.YES)})|(?P<no>{any_of(words.NO)}))"
    rf"(?:[的了]?(?={CLAUSE_END.pattern})|(?= [^a-z])|(?=因为| because))"
)
_SUBJECT = any_of(
    set(words.CLAIM_NOUNS) - {"一项", "一个", "项", "one"},
    ("本题", "此题", "该题", "题目", "题干", "说得", "说的", "结论", "句子"),
)
_CUE = re.compile(
    rf"(?P<mark>{MARK}|[故应]选)|(?P<subject>{_SUBJECT})"
    r"|这是|[Tt]his is|[Ii]t is|[所因][以此],?|应该|故"
)
_BOTH = re.compile(r" ?(?:[/、或]|还是|or )")
_START = re.compile(r"[\s。.:,?]{0,40}")
_PREDICATE = re.compile(r"是否(\w{2})|(\w)不\2|([是能会有])[^,。是]*吗")
_SENTENCE = re.compile(r"[^\n。!]{2,300}")
_DENIAL = re.compile("[不没未无非]")
_SHARED = 0.7


def find_verdicts(text: str, options: Options) -> list[Statement]:
    found = [*_worded(text), *_lettered(text, options)]
    return found or list(_restated(text, plain(options.question[-300:])))


def _verdict_at(text: str, position: int, rule: Rule) -> Statement | None:
    found = _VERDICT.match(text, position)
    if not found or _BOTH.match(text, found.end()):
        return None
    if found["yes"] or found["no"]:
        # In "说法是:正确" the 是 is a link, and in "答案是不正确" so is it.
        linked = _verdict_at(text, found.end(), rule) if text.startswith(":", found.end()) else None
        if linked or rule not in (Rule.OPENING, Rule.MARKED):
            return linked
    positive = bool(found["yes"]) or (
        not found["no"] and bool(found["negated"]) == bool(found["wrong"])
    )
    return Statement(TRUE if positive else FALSE, rule, *found.span("verdict"))


def _worded(text: str) -> Iterator[Statement]:
    start = _START.match(text)
    if opening := _verdict_at(text, start.end() if start else 0, Rule.OPENING):
        yield opening
    for cue in scan(_CUE, text):
        if cue["mark"]:
            rule = Rule.MARKED
        elif not cue["subject"]:
            rule = Rule.PASSING if cue[0] == "应该" else Rule.ANALYSED
        elif concludes(text, cue.start()):
            rule = Rule.CONCLUDED
        else:
            rule = Rule.OPENING if cue.start() < 8 else Rule.PASSING
        found = _verdict_at(text, cue.end(), rule)
        if found and (worded := as_worded(text, cue.start(), found)):
            yield worded
    last_line = text.rstrip().rfind("\n")
    if last_line > 0 and (closing := _verdict_at(text, last_line, Rule.PASSING)):
        yield closing


def _lettered(text: str, options: Options) -> Iterator[Statement]:
    """The verdicts that are given as an option's letter or text."""
    meanings = {
        label: verdict.answer
        for label, option in options.texts.items()
        if (verdict := _verdict_at(option, 0, Rule.OPENING))
    }
    if not meanings:
        return
    for found in ChoiceFinder(text, options, single=True).statements():
        if found.answer in meanings and found.rule >= Rule.PASSING:
            yield found._replace(answer=meanings[found.answer])


def _restated(text: str, question: str) -> Iterator[Statement]:
    """The reply repeats the claim, with or without a negation: 是否满足 is answered by 不满足."""
    claim = re.sub(
        r",?[该这此][^,。]{0,6}(?:是否|正确|对)[^,。]*\Z|是否|\A[^:]{0,6}:|吗", "", question.strip()
    )
    clause = re.split("[,。]", claim.strip("?。 "))[-1]
    wanted = _pairs(_DENIAL.sub("", clause))
    if len(wanted) < 4:
        return
    for sentence in scan(_SENTENCE, text):
        for part in re.finditer("[^,;]+", sentence[0]):
            said = part[0]
            if len(wanted & _pairs(_DENIAL.sub("", said))) < _SHARED * len(wanted):
                continue
            if (
                "是否" in said
                or said.rstrip().endswith(("?", "吗"))
                or said.strip() in question.replace(clause, "")
            ):
                continue
            agrees = len(_DENIAL.findall(said)) % 2 == len(_DENIAL.findall(clause)) % 2
            start = sentence.start() + part.start()
            found = Statement(TRUE if agrees else FALSE, Rule.RESTATED, start, start + len(said))
            if worded := as_worded(text, found.end, found):
                yield worded


def _pairs(text: str) -> set[str]:
    return set(re.sub(r"[\W_的是了]", "", text))
