"""Models that only workers open. Here that is a `prompt` model on a stand-in endpoint."""

import threading

import pytest
from django.db import connection

from scoring import pacing
from tests.installation import until
from tests.tiny import publish_version
from workers.models import Chunk, Job, State, Worker
from workers.runners import score
from workers.runners.execute import execute
from workers.runners.runner import Runner
from workers.services import lifecycle, scores, versions

TEXTS = [f"The dog slept {'very ' * (number % 15)}well on night {number}." for number in range(40)]


@pytest.fixture
def server(db, endpoint, settings, tmp_path):
    settings.READSCALE_RUNTIME = endpoint.runtime
    publish_version("slow", endpoint.train(tmp_path / "version").folder)
    return endpoint


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(scores, "WAIT_SECONDS", 0)
    monkeypatch.setattr(pacing, "STEP_SECONDS", 0)
    monkeypatch.setattr(lifecycle, "REPORT_SECONDS", 0)
    score.paces.clear()


def in_a_thread(work):
    def run():
        work()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_results_that_come_in_time_are_the_answer_and_nothing_is_kept(
    transactional_db, server, post, monkeypatch
):
    monkeypatch.setattr(scores, "WAIT_SECONDS", 60)
    runner = in_a_thread(lambda: execute(until(Job.objects.first).pk))

    answer = post("score/", {"texts": [TEXTS[0], None], "model": "slow"})

    runner.join()
    assert answer.json() == {"results": versions.open_scorer("slow").score([TEXTS[0], None])}
    assert not Job.objects.exists()
    assert not Chunk.objects.exists()


def test_otherwise_the_answer_is_a_job_with_the_same_results(server, impatient, post, client_api):
    answer = post("score/", {"texts": TEXTS, "model": "slow"})
    assert (answer.status_code, answer.data["state"], server.requests) == (202, "queued", [])

    execute(answer.data["id"])

    results = client_api.get(f"{answer['Location']}results/").json()["results"]
    assert results == versions.open_scorer("slow").score(TEXTS)
    assert Chunk.objects.count() > 3
    assert [text for text, _ in scores.read_scored_texts(Job.objects.get(), 0, 100)] == TEXTS


def test_a_worker_s_refusal_reaches_the_caller(server, post, monkeypatch):
    server.answer = lambda text: (401, {}, {})
    wait_for = scores.wait_for
    monkeypatch.setattr(scores, "wait_for", lambda job: execute(job.pk) and wait_for(job))

    answer = post("score/", {"texts": ["A dog."], "model": "slow"})

    assert (answer.status_code, "READSCALE_PROMPT_KEY" in answer.data["detail"]) == (400, True)


def test_callers_past_the_places_to_wait_get_their_job_at_once(server, post, monkeypatch):
    monkeypatch.setattr(scores, "_places_to_wait", threading.Semaphore(0))
    monkeypatch.setattr(scores, "time", None)  # Any wait would need it.

    assert post("score/", {"texts": ["A dog."], "model": "slow"}).status_code == 202


def test_a_long_job_gives_way_to_an_urgent_one_and_then_goes_on(server, impatient, client_user):
    long, runner = scores.start_job(TEXTS, owner=client_user, model="slow"), Runner("only", "score", "cpu")
    runner.take_turn()
    assert 0 < scores.scored_count(long) < len(TEXTS)
    scores.start_job(["A cat."], owner=client_user, model="slow")
    urgent = scores.score_now(["A dog."], owner=client_user, model="slow")

    runner.take_turn()

    assert list(Job.objects.filter(state=State.SUCCEEDED)) == [urgent]
    assert "slow@1" in Worker.objects.get().loaded
    runner.work()
    assert (scores.scored_count(long), len(server.requests)) == (len(TEXTS), len(TEXTS) + 2)


def test_cancelling_stops_a_job_in_the_middle_of_one_text(transactional_db, server, impatient, client_user):
    over = threading.Event()
    server.answer = lambda text: over.wait() and "3"
    job = scores.start_job([" ".join(TEXTS)], owner=client_user, model="slow")
    runner = in_a_thread(lambda: execute(job.pk))
    until(lambda: server.requests)

    lifecycle.cancel(job)

    runner.join(20)
    stopped = not runner.is_alive()
    over.set()
    assert (stopped, job.state) == (True, State.CANCELLED)


def test_steps_follow_a_model_s_speed(monkeypatch):
    def steps(seconds_a_text):
        pace, now, counts = pacing.Pace(), 0, []
        monkeypatch.setattr(pacing.time, "monotonic", lambda: now)
        for _ in range(5):
            counts.append(pace.fitting([100] * 500))
            with pace.timing(100 * counts[-1]):
                now += seconds_a_text * counts[-1]
        return counts

    assert steps(0.001) == [4, 32, 256, 500, 500]
    assert steps(0.125) == [4, 12, 12, 12, 12]
    assert steps(1) == [4] * 5
