"""Pure statistics. `keju.stats.resampling` needs numpy, so it is imported only where it is used."""

from keju.stats.agreement import cohens_kappa, rogan_gladen
from keju.stats.comparing import agresti_min, holm, mcnemar, questions_needed, rank_ranges
from keju.stats.intervals import mean_of_estimates, wilson

__all__ = [
    "agresti_min",
    "cohens_kappa",
    "holm",
    "mcnemar",
    "mean_of_estimates",
    "questions_needed",
    "rank_ranges",
    "rogan_gladen",
    "wilson",
]
