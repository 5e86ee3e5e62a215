"""Jobs, in which the server asks a team's endpoint."""

from collections import Counter

import pytest
from command_line import keju, knows_all, number_in
from loopback import HttpError, LoopbackServer, Silence
from server.hosting import Client, bank_of, eventually, hosted, opened, served

from keju.core.home import home
from keju.store.locks import RunLock

KEY = "sk-0123456789abcdefSECRET"


@pytest.fixture(autouse=True)
def round_(tmp_path):
    return opened(bank_of(tmp_path / "bank.jsonl", range(60)), cap=3)


def stalls_at(number):
    return lambda request: knows_all(request) if number_in(request) < number else Silence()


def has_ended(submission):
    lock = RunLock(home(), f"submission-{submission}")
    is_free = lock.try_acquire()
    lock.release()
    return is_free


def kept_anywhere(secret):
    return [each for each in home().rglob("*") if each.is_file() and secret in each.read_bytes()]


def test_killing_the_server_mid_job_loses_nothing_and_keeps_no_key():
    log = []
    with LoopbackServer(stalls_at(35)) as model:
        with served(log, "--allow", f"127.0.0.1:{model.port}") as (process, host):
            team = host.team("one")
            team.start_job(model, api_key=KEY, public=True, concurrency=4)
            queued = team.start_job(model, "second", api_key=KEY).json()
            team.await_job(1, "running", done=35)
            eventually(lambda: len(model.requests) == 39)
            process.kill()

        model.respond = knows_all
        with served(log, "--allow", f"127.0.0.1:{model.port}") as (_, host):
            team = Client(host.url, team.token)
            waiting = team.read("/api/submissions")
            assert [(each["status"], each["done"]) for each in waiting] == [
                ("waiting", 0),
                ("waiting", 35),
            ]
            assert waiting[0]["submission"] == queued["submission"]
            assert len(model.requests) == 39
            assert "Another `keju serve`" in keju("serve", "--port", 0, status=2).err
            team.sign_in()
            assert "never stores a key" in team.get("/team").text
            team.send_form("/submissions/1/resume", api_key=KEY)
            assert team.await_job(1, "scored")["score"]["value"] == 1

    asked = Counter(map(number_in, model.requests))
    assert asked == {n: 2 if 35 <= n < 39 else 1 for n in range(60)}
    assert {each.headers["Authorization"] for each in model.requests} == {f"Bearer {KEY}"}
    assert not kept_anywhere(KEY.encode())
    assert KEY not in "".join(log)
    assert "Traceback" not in "".join(log)


def test_a_job_waits_after_faults_and_never_uses_the_servers_own_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-operators-own-key")
    refusal = HttpError(401, {"error": {"message": f"Incorrect API key: {KEY}"}})
    with LoopbackServer(lambda request: refusal) as model, hosted(model) as host:
        team = host.team("one")
        team.start_job(model, api_key=KEY, endpoint_model="inner-name")
        message = team.await_job(1, "waiting")["message"]
        assert "refused the API key" in message
        assert "SECRET" not in message

        model.requests.clear()
        model.respond = lambda r: HttpError(400, "odd") if number_in(r) == 50 else knows_all(r)
        team.post("/api/submissions/1/resume", json={})
        stopped = team.await_job(1, "waiting", done=59)
        assert (stopped["score"], stopped["message"]) == (None, "1 request failed: HTTP 400: odd")
        team.post("/api/submissions/1/resume", json={"partial": True})
        assert team.await_job(1, "scored")["score"]["value"] > 0.9
        assert team.post("/api/submissions/1/resume", json={}).status_code == 409
        assert team.post("/api/submissions/1/cancel").status_code == 409
    assert len(model.requests) == 61
    assert all("Authorization" not in each.headers for each in model.requests)
    assert model.requests[0].body["model"] == "inner-name"
    assert not kept_anywhere(b"SECRET")


def test_cancelling_or_closing_stops_a_job_and_no_job_shares_anothers_replies():
    with LoopbackServer(stalls_at(20)) as model, hosted(model) as host:
        team = host.team("one")
        for _ in range(2):
            team.start_job(model, concurrency=1)
        assert team.await_job(1, "running", done=20)["score"] is None
        assert team.read("/api/submissions/2")["status"] == "queued"
        cancelled = team.post("/api/submissions/1/cancel").json()
        assert (cancelled["status"], cancelled["submissions_left"]) == ("cancelled", 2)

        team.await_job(2, "running", done=20)
        assert has_ended(1)
        keju("round", "close", "r1")
        eventually(lambda: has_ended(2))
        assert "round was closed" in team.await_job(2, "cancelled")["message"]
        assert team.start_job(model).status_code == 409
    assert Counter(map(number_in, model.requests))[0] == 2
