"""Scores for finding and mending faults in a text, where the text is the question's own."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from keju.core.matching import letters_only, match_form
from keju.core.text import Words
from keju.metrics.metric import Attempt, Metric, Statistics, mean_metric
from keju.metrics.overlap import answer_texts, best_of, f_measure

if TYPE_CHECKING:
    from keju.stats.resampling import Array

# The answer, and the key, where there is nothing to find. Silence must not earn that point.
NOTHING = "无"
_BETWEEN_ENTRIES = re.compile(r"[\s、,，;；]+")
_ENDS = "。.“”\"'‘’"
_HIT, _MADE, _WANTED = "hit", "made", "wanted"
Edit = tuple[int, int, str]


def _is_nothing(text: str) -> bool:
    return letters_only(text) in (NOTHING, "没有")


def _entries(text: str) -> set[str]:
    if _is_nothing(text):
        return {NOTHING}
    # An entry may be all symbols, as masked profanity is.
    return {letters_only(each) or each for each in _BETWEEN_ENTRIES.split(text) if each}


def _set_f1(text: str, reference: str) -> float:
    said, wanted = _entries(text), _entries(reference)
    return f_measure(len(said & wanted), len(said), len(wanted))


def _places(fragment: str, text: str) -> list[set[int]]:
    wanted = match_form(fragment).strip(_ENDS) or match_form(fragment)
    return [set(range(*each.span())) for each in re.finditer(re.escape(wanted), text)]


def _location_f1(attempt: Attempt) -> float | None:
    text = match_form(attempt.question.text)

    def f1(fragment: str, reference: str) -> float:
        if _is_nothing(reference):
            return float(_is_nothing(fragment))
        overlaps = (
            f_measure(len(said & wanted), len(said), len(wanted))
            for said in _places(fragment, text)
            for wanted in _places(reference, text)
        )
        return max(overlaps, default=0.0)

    return best_of(answer_texts, f1)(attempt)


def _edits(source: str, target: str) -> set[Edit]:
    """Each unbroken stretch of change: where it stands in the source, and what replaces it."""
    from rapidfuzz.distance import Levenshtein

    if _is_nothing(target):
        return set()
    source, target = (match_form(text).strip(_ENDS) for text in (source, target))
    edits: list[Edit] = []
    for step in Levenshtein.opcodes(source, target):
        if step.tag != "equal":
            start, written = step.src_start, target[step.dest_start : step.dest_end]
            if edits and edits[-1][1] == start:
                start, _, before = edits.pop()
                written = before + written
            edits.append((start, step.src_end, written))
    return set(edits)


def _edit_counts(attempt: Attempt) -> Statistics:
    answer, references = answer_texts(attempt)
    if not references:
        return {}
    source = attempt.question.text
    made = _edits(source, answer) if answer else set()
    wanted = max(
        (_edits(source, reference) for reference in references),
        key=lambda edits: (len(edits & made), -len(edits)),
    )
    return {_HIT: len(made & wanted), _MADE: len(made), _WANTED: len(wanted)}


def _f05(totals: Mapping[Any, Array]) -> Array:
    return 1.25 * totals[_HIT] / (0.25 * totals[_WANTED] + totals[_MADE])


SET_F1 = mean_metric("f1", Words("F1", "F1"), best_of(answer_texts, _set_f1), formula="f1-set")
LOCATION_F1 = mean_metric("f1", Words("F1", "F1"), _location_f1, formula="f1-location")
EDIT_F05 = Metric("f05", Words("Edit F0.5", "修改 F0.5"), "f0.5-char-edits", _edit_counts, _f05)
