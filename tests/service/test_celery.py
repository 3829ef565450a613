"""These run under `make test-stack`."""

import signal

import pytest
import redis
from django.conf import settings
from django.db.models.functions import Now

from tests.service.conftest import all_ended, until
from tests.stack import redis_server
from workers.models import Job, Kind, State
from workers.services import lifecycle, scores

pytestmark = pytest.mark.skipif(not settings.REDIS_URL, reason="Needs PostgreSQL and Redis.")


def succeeded(job_id):
    return Job.objects.filter(pk=job_id, state=State.SUCCEEDED).exists


def test_a_small_job_passes_a_huge_one_and_a_killed_worker_leaves_nothing(launch, publish, admin_user):
    publish("ours")
    worker = launch("readscale", "worker")
    huge = scores.start_job(["The dog slept on the floor. " * 20] * 40_000, owner=admin_user)
    until(Job.objects.filter(pk=huge.pk, progress__gt=0).exists)

    for _ in range(3):
        until(succeeded(scores.start_job(["A dog."], owner=admin_user, model="ours").pk))

    assert Job.objects.get(pk=huge.pk).state == State.RUNNING
    family = worker.process.children(recursive=True)
    worker.process.kill()
    until(lambda: all_ended(family), 15)


def test_training_has_a_low_priority_worker_which_sigterm_ends_too(launch):
    job = lifecycle.enqueue(kind=Kind.TRAIN, queue="train", model_name="ours", total=0)
    worker = launch("readscale", "worker")

    until(lambda: Job.objects.get(pk=job.pk).attempt)

    family = worker.process.children(recursive=True)
    scoring, training = (
        each for each in worker.process.children() if "spawn_main" in " ".join(each.cmdline())
    )
    assert training.nice() > scoring.nice()
    worker.process.terminate()
    until(lambda: all_ended([worker.process, *family]))


def test_beat_resends_a_job_whose_message_was_wiped(launch, admin_user):
    job = scores.start_job(["A dog."], owner=admin_user)
    redis.from_url(settings.REDIS_URL).flushdb()
    Job.objects.update(due_at=Now())

    launch("readscale", "worker")
    launch("celery", "-A", "readscale", "beat")

    until(succeeded(job.pk))
    assert Job.objects.get().sends >= 1


def test_a_frozen_redis_does_not_fail_a_submit(launch, serve, client_user):
    with redis_server() as (redis_url, process):
        service = serve(REDIS_URL=redis_url)
        url, api = service.url, service.api(client_user)
        process.send_signal(signal.SIGSTOP)
        try:
            answer = api.post(f"{url}/api/v1/jobs/", json={"kind": "score", "texts": ["A dog."]}, timeout=15)
        finally:
            process.send_signal(signal.SIGCONT)
        assert answer.status_code == 202

        Job.objects.update(due_at=Now())
        launch("readscale", "worker", REDIS_URL=redis_url)
        until(succeeded(answer.json()["id"]))
