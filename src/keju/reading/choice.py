"""Stage two for a choice question: find every statement of an option."""

import re
from collections.abc import Iterator

from keju.reading import vocabulary as words
from keju.reading.analysis import VERDICT, analysed, is_positive
from keju.reading.options import QUOTED, Named, Options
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

_NOUN = any_of(words.ANSWER_NOUNS, words.OPTION_NOUNS)
_CUE = re.compile(
    # "错误的说法", "the correct option"
    rf"(?P<quality>(?P<negated>{any_of(words.NEGATIONS)} ?)?"
    rf"(?:(?P<wrong>{any_of(words.WRONG)})|(?P<fitting>{any_of(words.FITTING)})"
    rf"(?:[^\W的A-Z]{{1,6}}(?=的))?|{any_of(words.RIGHT)})"
    rf"(?:[的 ]?(?:(?P<noun>{_NOUN})|{any_of(words.CLAIM_NOUNS)})|的(?:[^\W是为A-Z]{{1,6}}(?=是))?))"
    rf"|(?P<mark>{MARK})"
    rf"|(?P<verb>(?<![不单多候当入未可备]){any_of(words.CHOOSING_VERBS)}(?![项题择]))"
    r"|(?P<copula>[是为]|\bis\b)(?=[:\s(“\"]{0,4}(?:选项 ?|[Oo]ption )?[A-Z])"
)
_CHOOSER = re.compile(rf"{any_of(words.CHOOSERS)} ?\Z")
_NEGATED = re.compile(r"(?:[不非]|not )[应该能会可当以]{0,2}\Z|[因认作成称]\Z")
_REFUSAL = re.compile(any_of(words.REFUSALS))
_IS_THE_ANSWER = re.compile(
    rf"(?<![A-Za-z])(?P<run>[A-Z](?:[、和与]?[A-Z]){{0,14}}){CLOSER}? ?(?:选?项)?[.:、 ]?{QUOTED}*+"
    rf"{CLOSER}? ?(?:[才就应该]{{0,2}}[是为](?:本题的?)?(?:正确|最佳|最终|最合适)?的?"
    r"(?:答案|正确选项)|is the (?:correct |right |best )?answer)"
)
_START = re.compile(r"[\s。.:,?]{0,40}")
_ENTRY = re.compile(
    r"(?:(?<=[\s;,。、\x01])|(?<=[和及]))\(?(?P<letter>[A-Za-z])(?: ?[.:、)]| (?=\x01)|(?=\x01))"
)
_ENTRY_TEXT = re.compile(rf"{CLOSER}? ?[.:、]? ?[^\s。,;<]")
_ALONE = re.compile(rf"{CLOSER}* ?(?:[\n。,;!<(]|[.:]?\s*\Z|\.\n)")
_OWN_LINE = re.compile(
    rf"^ ?{OPENER}?[A-Z](?:[、, ]?[A-Z]){{0,14}}{CLOSER}?[。.]?\s{{0,9}}(?:<|\Z)", re.M
)
_NEXT_IS_JUDGED = re.compile(r"[^\n,;。]{0,4}[\s,;。]{1,3}(?:选项)?[A-Z]")
_ENTRY_REACH = 400
_FOLLOWED_BY_DENIAL = re.compile(r"[”\"]?(?:的说法)?(?:是|并|都)?(?:不|错)")


class ChoiceFinder:
    """Finds the statements of one reply to one choice question."""

    def __init__(self, text: str, options: Options, *, single: bool) -> None:
        self._text = text
        # The same text without the options' own words, in which cues and verdicts are sought.
        self._own = options.hide_in(text)
        self._options = options
        self._single = single

    def statements(self) -> list[Statement]:
        found = [*self._opening(), *self._cued(), *self._named_first(), *self._closing()]
        if any(statement.rule >= Rule.PASSING for statement in found):
            return found
        inferred = analysed(self._own, self._options, single=self._single)
        return [*found, *filter(None, (inferred, self._quoted()))]

    def _opening(self) -> Iterator[Statement]:
        """The reply starts with its answer."""
        start = _START.match(self._text)
        position = start.end() if start else 0
        named = self._value_at(position, Rule.OPENING)
        if not named or self._text.startswith(("选项", "Option"), position):
            return
        by_letter = self._text[named.start].upper() in named.letters
        if by_letter and not _ALONE.match(self._own, named.end) and self._is_analysis(named):
            return
        if found := as_worded(
            self._own, position, Statement(named.letters, Rule.OPENING, *named[1:])
        ):
            yield found

    def _is_analysis(self, named: Named) -> bool:
        """Whether an opening letter only begins a walk through the options."""
        if VERDICT.match(self._own, named.end):
            return True
        if self._options.are_all(named.letters) and self._single:
            return True
        return self._own.startswith(("项", "选项"), named.end) and not _ALONE.match(
            self._own, self._own.index("项", named.end) + 1
        )

    def _cued(self) -> Iterator[Statement]:
        """A cue such as 答案是, 故选 or 正确的是 leads to the answer."""
        for cue in scan(_CUE, self._own):
            position, linked = past_bridge(self._own, cue.end())
            rule = self._rule_of(cue, linked)
            if not rule:
                continue
            named = self._value_after(cue, position, rule)
            if named and self._stands(cue, named, linked):
                found = Statement(named.letters, rule, named.start, named.end)
            elif rule is Rule.MARKED and linked and _REFUSAL.match(self._own, position):
                found = Statement(None, rule, position, position + 1)
            else:
                continue
            if worded := as_worded(self._own, cue.start(), found):
                yield worded

    def _rule_of(self, cue: re.Match[str], linked: bool) -> Rule | None:
        if cue["mark"]:
            is_heading = cue["mark"] in words.OPTION_NOUNS
            return Rule.PASSING if is_heading else Rule.MARKED
        lead_in = sentence_before(self._own, cue.start())
        if _NEGATED.search(lead_in):
            return None
        concluded = concludes(self._own, cue.start())
        if cue["verb"]:
            return Rule.CONCLUDED if concluded or _CHOOSER.search(lead_in) else Rule.PASSING
        if cue["copula"]:
            return Rule.PASSING if lead_in.endswith(("而", "应该", "应")) else Rule.RESTATED
        return self._rule_of_quality(cue, linked, concluded)

    def _rule_of_quality(self, cue: re.Match[str], linked: bool, concluded: bool) -> Rule | None:
        """ "错误的是C" states the answer only where the question asks for the wrong option."""
        positive = bool(cue["negated"]) == bool(cue["wrong"])
        noun = (cue["noun"] or "").lower()
        if positive and noun in words.ANSWER_NOUNS:
            return Rule.MARKED
        if not linked and not self._own.startswith("]", cue.end()):
            return None
        if positive != self._options.asks_for_wrong or (positive and cue["fitting"]):
            return Rule.CONCLUDED if concluded or noun else Rule.PASSING
        if positive:
            return Rule.PASSING if noun else Rule.RESTATED
        return Rule.PASSING if self._single and (concluded or not self._options.question) else None

    def _value_after(self, cue: re.Match[str], position: int, rule: Rule) -> Named | None:
        # An option's text may itself begin with a word of the bridge, such as 是 or 应当.
        starts = range(cue.end(), position + 1) if not cue["copula"] else ()
        by_text = (self._options.text_at(self._text, start) for start in starts)
        spelled = next(filter(None, by_text), None)
        named = self._value_at(position, rule)
        return named if named and (not spelled or named.end >= spelled.end) else spelled

    def _stands(self, cue: re.Match[str], named: Named, linked: bool) -> bool:
        """False where the letters after a cue are only the subject of a verdict."""
        if cue["copula"] and not self._is_set_off(named):
            return False
        verdict = VERDICT.match(self._own, named.end)
        if not verdict or self._text.startswith(
            self._options.texts.get(named.letters, QUOTED), verdict.end() - 2
        ):
            return True
        if _NEXT_IS_JUDGED.match(self._own, verdict.end()):
            return False
        return is_positive(verdict) or (linked and self._options.asks_for_wrong)

    def _is_set_off(self, named: Named) -> bool:
        after = self._own[named.end : named.end + 2].lstrip()
        return not after or after[0] in ".:、。)\n项选" + QUOTED or len(named.letters) > 1

    def _value_at(self, position: int, rule: Rule) -> Named | None:
        named = self._options.letters_at(self._text, position)
        spelled = self._options.text_at(self._text, position)
        if spelled and (not named or spelled.end > named.end):
            return spelled
        if not named:
            return self._options.similar_at(self._text, position) if rule is Rule.MARKED else None
        if self._options.leaves_open(self._text, named):
            return None
        return self._with_further_entries(named, rule)

    def _with_further_entries(self, first: Named, rule: Rule) -> Named | None:
        """Extend "A. 甲" over "C. 丙". None if the list only recites or discusses the options."""
        if len(first.letters) > 1 or not _ENTRY_TEXT.match(self._own, first.end):
            return first
        letters, end = first.letters, first.end
        discussed = False
        while entry := self._next_entry(letters[-1], end):
            between = self._own[end : entry.start()]
            if len(letters) == 1 and rule >= Rule.OPENING and _ends_the_list(between, entry):
                break
            discussed = discussed or bool(_REMARK.search(between))
            letters, end = letters + entry["letter"].upper(), entry.end("letter")
        if len(letters) == 1:
            return first
        from_the_top = "ABCDEFGHIJKLMNO".startswith(letters)
        complete = self._options.are_all(letters)
        if discussed and (from_the_top or self._single):
            return None if from_the_top else first
        if self._single and from_the_top and (len(letters) > 2 or complete):
            return None
        if complete and rule < Rule.PASSING:
            return None
        if complete and rule is Rule.OPENING and not self._quotes_every_option():
            return None
        return Named(letters, first.start, end)

    def _next_entry(self, after: str, position: int) -> re.Match[str] | None:
        entry = _ENTRY.search(self._own, position + 1, position + _ENTRY_REACH)
        if not entry:
            return None
        letter = entry["letter"].upper()
        return entry if letter > after and letter in (self._options.labels or "BCDEFG") else None

    def _quotes_every_option(self) -> bool:
        return all(option in self._text for option in self._options.texts.values())

    def _named_first(self) -> Iterator[Statement]:
        """ "C是正确答案"."""
        for found in scan(_IS_THE_ANSWER, self._own):
            if named := self._options.letters_at(found["run"], 0):
                rule = Rule.CONCLUDED if self._single else Rule.RESTATED
                statement = Statement(named.letters, rule, *found.span("run"))
                if worded := as_worded(self._own, found.start(), statement):
                    yield worded

    def _closing(self) -> Iterator[Statement]:
        """The last line holds letters and nothing else."""
        line = _OWN_LINE.search(self._own, max(1, len(self._own) - 80))
        named = line and self._options.letters_at(self._text, line.start())
        if (
            line
            and named
            and not re.search(
                r"(?<![A-Za-z])[A-Z][.:、]?[^\n]*\n\Z" if "." in line[0] else r"\n[A-Z]\n\Z",
                self._own[max(0, line.start() - 200) : line.start()],
            )
        ):
            yield Statement(named.letters, Rule.PASSING, named.start, named.end)

    def _quoted(self) -> Statement | None:
        """The reply uses the words of one option and of no other."""
        rest, places = self._text, []
        for label, option in self._options.texts.items():
            bounded = rf"(?<![0-9A-Za-z.]){re.escape(option)}(?![0-9A-Za-z]|\.\d)"
            if len(option) > 1 and option in rest and (found := re.search(bounded, rest)):
                places.append(Named(label, *found.span()))
                rest = rest.replace(option, QUOTED * len(option))
        concluded = [place for place in places if concludes(self._text, place.start)]
        if self._single and len(places) > 1:
            places = concluded
        if not places or (
            len(places) > 1 and (self._single or len(places) == len(self._options.texts))
        ):
            return None
        for place in places:
            if _NEGATED.search(self._text[max(0, place.start - 5) : place.start].rstrip("是")):
                return None
            if (
                _FOLLOWED_BY_DENIAL.match(self._text, place.end)
                and not self._options.asks_for_wrong
            ):
                return None
        letters = "".join(sorted(place.letters for place in places))
        start, end = min(place.start for place in places), max(place.end for place in places)
        return as_worded(self._text, start, Statement(letters, Rule.OPTION_TEXT, start, end))


_REMARK = re.compile(rf"{QUOTED}[。,.:\s(]*+[^\W和及A-Za-z]{{2}}|正确|错误|符合|排除|correct")
_EXPLANATION = re.compile(rf"{any_of(words.EXPLANATION_LABELS)}[:】]|<eoa>|</")


def _ends_the_list(between: str, entry: re.Match[str]) -> bool:
    return bool(_EXPLANATION.search(between))
