"""Stage three: of all the statements in a reply, choose the one that stands."""

import re

from keju.reading import vocabulary as words
from keju.reading.patterns import any_of, at_initial
from keju.reading.statement import Rule, Statement, concludes, sentence_before

NEW_QUESTION = re.compile(
    rf"(?=[<下\n])(?:{any_of(words.TURN_ENDS)}|下一题"
    rf"|\n ?[\[【<]?{any_of(words.NEW_QUESTION_HEADS)} ?\d{{0,3}} ?[:】\]>])"
)
# A stem and then a list of options is a new question even without a heading.
_NEW_STEM = re.compile(
    at_initial(words.QUESTION_WORDS, "?(\n")
    + rf"(?:\?|\( ?\)|{any_of(words.QUESTION_WORDS)}[^\n。?]{{0,40}}[是有]:?"
    r"|\n\d{1,3}[.、][^\n]{8,200}+(?=\n))"
    r"[。.]?\s{0,4}\(?A[.:、)][^\n]{1,200}?\s{0,4}\(?B[.:、)]"
)
_ANSWER_END = re.compile(any_of(words.ANSWER_ENDS))
CORRECTION = re.compile(any_of(words.CORRECTIONS))
_CORRECTION_REACH = 120
_WEAK_CORRECTION_REACH = 10
_EXPLAINS = re.compile(rf"[\s。,]{{0,4}}{any_of(words.EXPLANATION_LABELS)}:")
_OWN_LABEL = re.compile(r"\W*(?:正确的?)?(?:答案|Answer|boxed)?[是为]?\W*")


def weigh(text: str, statements: list[Statement]) -> Statement | None:
    """The last of the firmest statements, or a later one that corrects it."""
    ordered = sorted(statements, key=lambda statement: (statement.start, statement.rule))
    limit = _end_of_own_answer(text, ordered)
    standing: Statement | None = None
    for statement in ordered:
        if statement.start >= limit:
            break
        if not standing or _replaces(text, standing, statement):
            standing = statement
    return standing


def _end_of_own_answer(text: str, ordered: list[Statement]) -> int:
    """Where the model, having answered, goes on to a question of its own."""
    first = next((each for each in ordered if each.rule >= Rule.OPENING), None)
    if not first or first is ordered[-1]:
        return len(text)
    ends = [NEW_QUESTION.search(text, first.end), _NEW_STEM.search(text, first.end)]
    closed = _ANSWER_END.search(text, first.end)
    if closed and not CORRECTION.search(text, closed.end(), closed.end() + _CORRECTION_REACH):
        ends.append(closed)
    return min((end.start() for end in ends if end), default=len(text))


def _replaces(text: str, earlier: Statement, later: Statement) -> bool:
    is_one_phrase = earlier.answer is None or earlier.rule >= Rule.PASSING
    if is_one_phrase and earlier.start < later.start < earlier.end:
        return later.rule > earlier.rule  # It is only a part of the earlier one.
    # A weak statement corrects another only at once, as in "不对，是B".
    reach = _CORRECTION_REACH if later.rule >= Rule.PASSING else _WEAK_CORRECTION_REACH
    corrects = CORRECTION.search(text, max(earlier.end, later.start - reach), later.start)
    if corrects and (later.rule >= Rule.PASSING or later.rule is Rule.RESTATED):
        return True
    if earlier.rule is later.rule is Rule.MARKED and _EXPLAINS.match(text, earlier.end):
        # An explanation may speak of other answers; only its conclusion is a new one.
        lead_in = sentence_before(text, later.start)
        return concludes(text, later.start) or bool(_OWN_LABEL.fullmatch(lead_in))
    return later.rule >= earlier.rule
