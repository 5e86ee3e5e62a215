"""A metric is per-question statistics plus a function of their sum."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from keju.core.errors import InputError
from keju.core.question import Question
from keju.core.text import Words

if TYPE_CHECKING:
    from keju.stats.resampling import Array, Combine

Statistics = Mapping[Hashable, float]
EARNED, POSSIBLE = "earned", "possible"


@dataclass(frozen=True, slots=True)
class Attempt:
    """One asking of one keyed question. `answer` is None for every outcome but answered."""

    question: Question
    answer: str | None
    explanation: str = ""
    repeat: int = 0


def ratio(totals: Mapping[Any, Array]) -> Array:
    """The `combine` of every mean. It is known by identity, and needs no resampling."""
    return totals[EARNED] / totals[POSSIBLE]


@dataclass(frozen=True)
class Metric:
    """`name` is the JSON key, and `formula` a short id for the signature.

    `statistics` is sparse; an empty result leaves the question out of this metric's n. `combine`
    gets each statistic's total as an array with one entry for each resample, and gives nan where
    the value is undefined. `is_share` is False for a value that is not a score from 0 to 1.
    Where `combine` is a weighted sum of shares, `terms` has each one's weight, and the statistics
    that are its numerator and denominator.
    """

    name: str
    title: Words
    formula: str
    statistics: Callable[[Attempt], Statistics]
    combine: Combine = ratio
    higher_is_better: bool = True
    is_share: bool = True
    terms: tuple[tuple[float, Hashable, Hashable], ...] = ()

    @property
    def is_mean(self) -> bool:
        return self.combine is ratio


def mean_metric(
    name: str,
    title: Words,
    score: Callable[[Attempt], float | None],
    *,
    formula: str | None = None,
    higher_is_better: bool = True,
    is_share: bool = True,
) -> Metric:
    """The mean of `score` over the questions for which it is not None."""

    def statistics(attempt: Attempt) -> Statistics:
        value = score(attempt)
        if value is None:
            return {}
        if not (0 <= value <= 1 if is_share else math.isfinite(value)):
            allowed = "from 0 to 1 (or set is_share=False)" if is_share else "a finite number"
            raise InputError(
                f"The metric {name} gave question {attempt.question.id} the score {value}. "
                f"A score must be {allowed}, or None to leave the question out."
            )
        return {EARNED: float(value), POSSIBLE: 1.0}

    return Metric(name, title, formula or name, statistics, ratio, higher_is_better, is_share)
