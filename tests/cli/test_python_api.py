import asyncio

import pytest
from command_line import keju as command
from command_line import key_of

import keju


def test_every_public_name_resolves():
    assert {"load", "evaluate", "score", "read_answer"} <= set(keju.__all__)
    assert [getattr(keju, name).__name__ for name in keju.__all__] == keju.__all__
    assert not hasattr(keju, "Store")


def test_load_takes_the_flags_as_keywords(bank):
    questions = keju.load(bank, where={"topic": "奇"}, limit=5)
    assert [each.facets["topic"] for each in questions] == ["奇"] * 5
    assert all(each.key.answer == key_of(int(each.id[1:])) for each in questions)


def test_evaluate_works_in_a_running_loop_and_shares_the_command_s_store(server, bank):
    async def notebook_cell():
        return keju.evaluate(bank, "openai/m", base_url=server.url, limit=8)

    evaluation = asyncio.run(notebook_cell())
    (run,) = evaluation.runs
    assert (evaluation.complete, run.metrics["accuracy"].value, run.n) == (True, 1, 8)
    assert command("show", run.id, "--json").json == evaluation.to_json()


def test_score_takes_a_dict_or_records(bank):
    replies = {f"q{number}": "答案：A" for number in range(40)}
    records = ({"id": name, "reply": text} for name, text in replies.items())
    first, second = (keju.score(bank, given, "always A").runs[0] for given in (replies, records))
    assert (first.headline.value, first.id) == (0.25, second.id)


def test_a_misspelt_keyword_is_named(bank):
    with pytest.raises(keju.KejuError, match="Did you mean 'limit'"):
        keju.evaluate(bank, "baseline/first", limt=3)
