"""Follow a list of lettered entries, such as "A. 甲" and then "C. 丙"."""

import re

from keju.reading import vocabulary as words
from keju.reading.options import PLAUSIBLE_LETTERS, QUOTED, Named, Options
from keju.reading.patterns import CLOSER, any_of

_ENTRY = re.compile(
    rf"(?<=[\s;,。、和及{QUOTED}])\(?(?P<letter>[A-Za-z])(?: ?[.:、)]|选?项:| ?(?={QUOTED}))"
)
_ENTRY_TEXT = re.compile(rf"{CLOSER}? ?[.:、]? ?[^\s。,;<]")
_REMARK = re.compile(rf"{QUOTED}[。,.:\s(]*+[^\W和及A-Za-z]{{2}}|正确|错误|符合|排除|correct")
_END_OF_LIST = re.compile(
    rf"{any_of(words.EXPLANATION_LABELS)}[:】]|{any_of(words.ANSWER_ENDS, words.TURN_ENDS)}"
)
_REACH = 800


def with_further_entries(
    text: str, first: Named, options: Options, *, single: bool
) -> Named | None:
    """All the entries of the list that `first` begins. None if it only goes through the options."""
    if len(first.letters) > 1 or not _ENTRY_TEXT.match(text, first.end):
        return first
    letters, end, discussed = first.letters, first.end, False
    while entry := _next_entry(text, end, letters[-1], options):
        between = text[end : entry.start()]
        if len(letters) == 1 and _END_OF_LIST.search(between):
            break
        discussed = discussed or bool(_REMARK.search(between))
        letters, end = letters + entry["letter"].upper(), entry.end("letter")
    if len(letters) == 1:
        return first
    from_the_top = PLAUSIBLE_LETTERS.startswith(letters)
    if from_the_top and (discussed or (single and (len(letters) > 2 or options.are_all(letters)))):
        return None
    return first if discussed and single else Named(letters, first.start, end)


def _next_entry(text: str, position: int, after: str, options: Options) -> re.Match[str] | None:
    entry = _ENTRY.search(text, position + 1, position + _REACH)
    letter = entry["letter"].upper() if entry else ""
    return entry if letter > after and letter in (options.labels or "BCDEFG") else None
