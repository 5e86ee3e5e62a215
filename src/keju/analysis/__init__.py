"""What stored runs say together: comparisons, audits, votes and judging."""

from keju.analysis.comparing import compare
from keju.analysis.comparison import Comparison, Pair, SliceGap, Standing

__all__ = ["Comparison", "Pair", "SliceGap", "Standing", "compare"]
