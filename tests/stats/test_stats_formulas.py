import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats import contingency_tables, inter_rater, multitest, proportion

from keju.core.estimate import Estimate
from keju.stats import (
    agresti_min,
    cohens_kappa,
    holm,
    mcnemar,
    mean_of_estimates,
    questions_needed,
    rank_ranges,
    rogan_gladen,
    wilson,
)
from keju.stats.intervals import standard_error


@pytest.mark.parametrize(
    ("right", "n", "interval"),
    [
        (0, 10, (0, 0.277533)),
        (8, 10, (0.490162, 0.943318)),
        (10, 10, (0.722467, 1)),
        (4196, 6811, (0.604450, 0.627544)),
    ],
)
def test_wilson_values(right, n, interval):
    assert wilson(right / n, n) == approx(interval, abs=1e-6)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_agrees_with_statsmodels_and_holds_its_share(right, wrong):
    n = max(1, right + wrong)
    low, high = wilson(right / n, n)
    assert (low, high) == approx(proportion.proportion_confint(right, n, method="wilson"))
    assert 0 <= low <= right / n <= high <= 1


def test_cluster_standard_error():
    clusters = [[1, 1, 1], [0, 0, 1], [1, 1], [0, 0, 0, 0]]
    residuals = [(sum(score - 0.5 for score in cluster) / 12, 1) for cluster in clusters]
    assert standard_error(residuals) == approx(0.263523, abs=1e-6)
    assert standard_error([(0.5 / 12, 6), (-0.5 / 12, 6)]) == approx(0.150756, abs=1e-6)
    assert standard_error([(0.0, 1)]) is None


@pytest.mark.parametrize(
    ("only_a", "only_b", "p"), [(15, 5, 0.041389), (6, 0, 0.03125), (60, 40, 0.056888), (0, 0, 1)]
)
def test_mcnemar_values(only_a, only_b, p):
    assert mcnemar(only_a, only_b) == approx(p, abs=1e-6)


@pytest.mark.parametrize(("only_a", "only_b"), [(1, 2), (0, 40), (900, 1000), (30_000, 29_000)])
def test_mcnemar_agrees_with_statsmodels_past_underflow(only_a, only_b):
    expected = contingency_tables.mcnemar([[0, only_a], [only_b, 0]], exact=True).pvalue
    assert mcnemar(only_a, only_b) == approx(expected, rel=1e-8, abs=0)


def test_agresti_min():
    assert agresti_min(15, 5, 100) == approx((0.012064, 0.184015), abs=1e-6)
    assert agresti_min(3, 0, 3)[1] == 1


def test_questions_needed():
    assert questions_needed(1 / 9, 0.03) == questions_needed(1 / 9, -0.03) == 969
    assert questions_needed(0.2, 0) is None


def test_holm_values():
    assert holm([0.01, 0.04, 0.03, 0.005]) == approx([0.03, 0.06, 0.06, 0.02])
    assert holm([]) == []


def test_holm_agrees_with_statsmodels_with_ties():
    p_values = list(np.random.default_rng(0).choice([0, 1e-4, 0.002, 0.01, 0.3, 1], 36))
    assert holm(p_values) == approx(multitest.multipletests(p_values, method="holm")[1])


def test_rank_ranges():
    assert rank_ranges(3, []) == [(1, 3)] * 3
    assert rank_ranges(3, [(0, 1), (0, 2), (1, 2)]) == [(1, 1), (2, 2), (3, 3)]
    assert rank_ranges(3, [(0, 2)]) == [(1, 2), (1, 3), (2, 3)]


@pytest.mark.parametrize("table", [[[45, 5], [15, 35]], [[9, 2, 0], [3, 7, 4], [1, 0, 5]]])
def test_kappa_agrees_with_statsmodels(table):
    pairs = [cell for cell, count in np.ndenumerate(table) for _ in range(count)]
    assert cohens_kappa(pairs) == approx(inter_rater.cohens_kappa(table).kappa)


def test_kappa_is_undefined_without_variety():
    assert cohens_kappa([]) is None
    assert cohens_kappa([("pass", "pass")] * 5) is None


def test_rogan_gladen_values():
    rate = rogan_gladen(600, 1000, sensitivity=(90, 100), specificity=(70, 100))
    assert (rate.value, rate.low, rate.high) == approx((0.5, 0.393539, 0.603263), abs=1e-6)
    clipped = rogan_gladen(10, 1000, sensitivity=(90, 100), specificity=(70, 100))
    assert clipped.value == clipped.low == 0


@pytest.mark.parametrize("specificity", [(50, 100), (20, 100), (0, 0)])
def test_rogan_gladen_refuses_a_judge_not_shown_to_beat_a_coin(specificity):
    rate = rogan_gladen(600, 1000, sensitivity=(55, 100), specificity=specificity)
    assert rate == Estimate(None, None, None, 1000)


def test_a_mean_of_estimates_combines_each_arm():
    members = [Estimate(0.9, 0.6, 1.0, 10), Estimate(0.5, 0.1, 0.8, 20)]
    mean = mean_of_estimates(members)
    assert (mean.value, mean.low, mean.high, mean.n) == approx(
        (0.7, 0.45, 0.7 + math.sqrt(0.1) / 2, 30)
    )
    shared = mean_of_estimates(members, lambda i, j: 1.0)
    assert (shared.low, shared.high) == approx((0.35, 0.9))


def test_a_mean_of_estimates_is_undefined_where_a_member_is():
    sound = Estimate(0.5, 0.4, 0.6, 10)
    assert mean_of_estimates([sound, Estimate(None, None, None, 0)]).value is None
    assert mean_of_estimates([sound, Estimate(1, None, None, 1)]) == Estimate(0.75, None, None, 11)
    assert mean_of_estimates([]) == Estimate(None, None, None, 0)
