import sqlite3
import threading
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from scoring.errors import Refusal
from tests.installation import until
from workers.models import Chunk, Job, Kind, State
from workers.runners.execute import execute
from workers.runners.runner import Runner
from workers.services import lifecycle, scores, timing, versions

TEXTS = [f"Sentence number {number}." for number in range(9)]


@pytest.fixture
def job(client_user, small_chunks):
    return scores.start_job(TEXTS, owner=client_user, model="length")


@pytest.fixture
def scored(monkeypatch):
    """Records the texts that reach the real scorer, and calls `on_second_chunk` once before that chunk."""
    scorer = versions.open_scorer("length")

    class Watched:
        texts = []
        folder = None
        on_second_chunk = None

        def score(self, texts, languages, transliterated):
            if texts == TEXTS[3:6] and self.on_second_chunk:
                interrupt, self.on_second_chunk = self.on_second_chunk, None
                interrupt()
            self.texts += texts
            return scorer.score(texts, languages)

    watched = Watched()
    monkeypatch.setattr(versions, "open_version", lambda name, version: watched)
    return watched


@pytest.fixture
def training(db):
    return lifecycle.enqueue(kind=Kind.TRAIN, queue="train", model_name="ours", total=0)


def age_the_lease():
    for leased in (Job, Chunk):
        leased.objects.exclude(due_at=None).update(due_at=timezone.now() - timedelta(seconds=1))


def lose_the_lease():
    age_the_lease()
    lifecycle.tick()


def raising(error):
    def interrupt():
        raise error

    return interrupt


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_doubled_message_runs_once(job, scored):
    scored.on_second_chunk = lambda: execute(job.pk)

    execute(job.pk)
    execute(job.pk)

    assert (state(job), sorted(scored.texts)) == (State.SUCCEEDED, TEXTS)
    assert (job.scored, len(scores.read_results(job, 0, 100))) == (9, 9)


def test_a_stopped_worker_hands_the_job_back_and_the_next_resumes(job, scored):
    scored.on_second_chunk = raising(SystemExit())
    with pytest.raises(SystemExit):
        execute(job.pk)
    assert Job.objects.get().progress == pytest.approx(1 / 3)

    execute(job.pk)

    assert (state(job), scored.texts) == (State.SUCCEEDED, TEXTS)
    assert len(scores.read_results(job, 0, 100)) == len(TEXTS)


def test_a_frozen_worker_that_wakes_writes_nothing(job, scored):
    scored.on_second_chunk = lambda: (lose_the_lease(), lifecycle.claim(job.pk))

    execute(job.pk)

    assert (state(job), job.scored, job.chunks.get(start=3).results) == (State.RUNNING, 3, None)


def test_cancelling_stops_a_running_job_and_keeps_its_results(job, scored):
    scored.on_second_chunk = lambda: lifecycle.cancel(job)

    execute(job.pk)

    assert (state(job), len(scores.read_results(job, 0, 100)), scored.texts) == (
        State.CANCELLED,
        3,
        TEXTS[:6],
    )


def test_a_job_that_keeps_killing_its_worker_fails(job):
    for _ in range(lifecycle.ALLOWED_LOSSES + 1):
        assert lifecycle.claim(job.pk).chunk.start == 0
        lifecycle.tick()
        assert state(job) == State.RUNNING
        lose_the_lease()

    assert state(job) == State.FAILED
    assert "worker died" in job.error


def test_losses_on_different_chunks_do_not_add_up(job):
    for _ in range(3):
        for _ in range(lifecycle.ALLOWED_LOSSES):
            lifecycle.claim(job.pk)
            lose_the_lease()
        assert Runner("next", "score", "cpu").take_turn()

    assert state(job) == State.SUCCEEDED


def test_a_training_that_advances_outlives_any_number_of_losses(training):
    for number in range(lifecycle.ALLOWED_LOSSES + 2):
        lifecycle.advance(lifecycle.claim(training.pk), (number + 1) / 10)
        lose_the_lease()

    assert state(training) == State.QUEUED


def test_a_training_that_always_dies_at_the_same_point_fails(training):
    for _ in range(lifecycle.ALLOWED_LOSSES + 1):
        attempt = lifecycle.claim(training.pk)
        lifecycle.advance(attempt, 0.1)
        lifecycle.advance(attempt, 0.5)
        lose_the_lease()

    assert state(training) == State.FAILED


@pytest.mark.parametrize(
    ("error", "shown"),
    [(Refusal("No encoder."), "No encoder."), (KeyError("private"), "unexpected KeyError")],
)
def test_an_error_fails_the_job(job, scored, error, shown):
    scored.on_second_chunk = raising(error)

    execute(job.pk)

    assert state(job) == State.FAILED
    assert shown in job.error
    assert "private" not in job.error


def test_heartbeats_renew_the_lease_during_a_slow_chunk(transactional_db, job, scored, monkeypatch):
    monkeypatch.setattr(timing, "HEARTBEAT_SECONDS", 0.02)

    def outlast_the_lease():
        age_the_lease()
        until(Chunk.objects.filter(due_at__gt=timezone.now()).exists, 10)
        lifecycle.tick()

    scored.on_second_chunk = outlast_the_lease
    execute(job.pk)

    assert (state(job), scored.texts) == (State.SUCCEEDED, TEXTS)


def test_claims_at_once_each_get_a_chunk_of_their_own(transactional_db, job):
    gate, winners = threading.Barrier(4), []

    def race():
        gate.wait()
        attempt = lifecycle.claim(job.pk)
        winners.append(attempt.chunk.start if attempt else -1)
        connection.close()

    threads = [threading.Thread(target=race) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    assert sorted(winners) == [-1, 0, 3, 6]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite locks the whole database.")
def test_a_long_lock_neither_fails_the_job_nor_the_runner(transactional_db, job, scored):
    connection.cursor().execute("PRAGMA busy_timeout = 20")
    runner = Runner("only", "score", "cpu")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as big_import:
        scored.on_second_chunk = lambda: big_import.execute("BEGIN IMMEDIATE")
        runner.take_turn()
        with pytest.raises(OperationalError, match="locked"):
            runner.take_turn()

    runner.work()

    assert (state(job), len(scores.read_results(job, 0, 100))) == (State.SUCCEEDED, len(TEXTS))
