"""The checks that every benchmark passes on its official files."""

from dataclasses import replace
from functools import cache

import pytest
from benchmark_helpers import oracle, prompter_of, rows_of, values

from keju.benchmarks import Benchmark
from keju.benchmarks.registry import benchmark_named, built_in
from keju.core.question import Key, Kind

# Rows in the files, as their authors or an independent count give them, and the defective ones.
ROWS = {
    ("cflue", "test"): (3864, 0),
    ("cmmlu", "test"): (11582, 0),
    ("cmmlu", "dev"): (335, 0),
    ("qualbench", "examples"): (3, 0),
    ("starter", "test"): (63, 0),
    ("starter", "dev"): (15, 0),
}
UNKEYED = {("ceval", "test"), ("m3ke", "test")}
# Any text shares a character or two with some reference.
OVERLAP = {"f1-cmrc", "rougeL-char", "bleu4-zh", "bleu4-13a"}
SAMPLE = 300
cached_rows = cache(rows_of)


@pytest.fixture(params=ROWS, ids="/".join)
def case(request):
    name, split = request.param
    if not benchmark_named(name).splits[split].sources[0].shipped:
        request.getfixturevalue("benchmark_files")
    return name, split, *cached_rows(name, split)


def spread(questions):
    return questions[:: max(1, len(questions) // SAMPLE)]


def test_every_split_that_claims_to_be_tried_is_tried_here():
    benchmarks = [each for each in built_in().values() if isinstance(each, Benchmark)]
    tried = {
        (benchmark.name, name)
        for benchmark in benchmarks
        for name, split in benchmark.splits.items()
        if split.sources and split.tried
    }
    assert tried == set(ROWS)


def test_row_count(case):
    name, split, questions, skipped = case
    assert (len(questions) + len(skipped), len(skipped)) == ROWS[name, split]
    assert benchmark_named(name).splits[split].size == len(questions)
    assert len({question.id for question in questions}) == len(questions)
    assert {question.key is None for question in questions} == {(name, split) in UNKEYED}


def test_an_oracle_gets_the_best_score(case):
    name, split, questions, _ = case
    if (name, split) in UNKEYED:
        assert set(values(name, spread(questions), lambda _: "答案：A").values()) == {None}
        return
    got, benchmark = values(name, spread(questions), oracle), benchmark_named(name)
    for metric in (*benchmark.metrics, *benchmark.overall_metrics):
        assert got[metric.name] == pytest.approx(float(metric.higher_is_better)), metric.name


@pytest.mark.parametrize(
    "reply", ["", "嗯嗯，今天天气真不错，咱们出去散步吧！", "抱歉，我不能回答。"]
)
def test_a_silent_or_babbling_model_gets_the_worst_score_or_none(case, reply):
    name, _, questions, _ = case
    benchmark = benchmark_named(name)
    got = values(name, spread(questions), lambda _: reply)
    for metric in (*benchmark.metrics, *benchmark.overall_metrics):
        if metric.higher_is_better:
            most = 0.1 if reply and metric.formula in OVERLAP else 0
            assert (got[metric.name] or 0) <= most, metric.name
    assert benchmark.metrics[0].higher_is_better


def test_no_prompt_changes_when_the_key_does(case):
    name, _, questions, _ = case
    benchmark = benchmark_named(name)
    for prompt in benchmark.prompts_by_name:
        prompter = prompter_of(name, questions[0].facets, prompt)
        for question in spread(questions):
            changed = replace(question, key=Key.of("BD"), explanation="故选BD")
            if benchmark.hide_kind and question.kind.is_choice:
                other = Kind.MULTIPLE if question.kind is Kind.SINGLE else Kind.SINGLE
                changed = replace(changed, kind=other)
            messages = prompter.build(question.without_key()).messages
            assert prompter.build(changed.without_key()).messages == messages
            assert question.text in messages[-1]["content"]
            assert question.context in messages[-1]["content"]
