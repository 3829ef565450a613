import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.jobs.conftest import fresh
from workers import storage
from workers.models import Job, Kind, State, Worker
from workers.services import lifecycle, queues, versions

NOBODY = "No worker that could take this job is alive"


def unheard_for(**span):
    Worker.objects.update(seen_at=timezone.now() - timedelta(**span))


def test_the_page_and_the_api_say_when_no_worker_is_alive(start, runner, client_api, admin_client):
    job = start(1)

    def told():
        address = f"/api/v1/jobs/{job.pk}/"
        answers = [client_api.get(address), client_api.get(f"{address}results/")]
        answers.append(admin_client.get(f"/admin/workers/job/{job.pk}/change/"))
        return [NOBODY in answer.text for answer in answers]

    runner("trainer", "train")
    assert told() == [True] * 3
    runner("scorer")
    assert told() == [False] * 3
    unheard_for(seconds=30)
    assert told() == [True] * 3


def test_a_training_that_a_command_runs_needs_no_worker(db):
    job = lifecycle.enqueue(kind=Kind.TRAIN, queue="train", total=0)
    assert "--queue train" in queues.notice(job, [])

    lifecycle.claim(job.pk)

    assert queues.notice(fresh(job), []) is None


def test_workers_and_queues_are_listed(start, runner, api, admin_client):
    busy, job = runner("busy"), start(9)
    busy.take_turn()
    lifecycle.claim(job.pk, busy.worker)
    start(4, device="cuda")
    runner("trainer", "train", "cuda")

    workers = api.get("/api/v1/workers/").data["results"]
    scoring, training, _ = api.get("/api/v1/queues/").data["results"]

    assert [(each["queue"], each["device"], each["alive"], each["job"]) for each in workers] == [
        ("score", "cpu", True, job.pk),
        ("train", "cuda", True, None),
    ]
    counts = ("queued", "running", "stranded", "texts_left", "workers", "busy_workers", "gpu_workers")
    assert [scoring[name] for name in counts] == [1, 1, 1, 10, 1, 1, 0]
    assert [training[name] for name in counts] == [0, 0, 0, 0, 1, 0, 1]
    assert 0 <= scoring["oldest_seconds"] < 600
    assert "1 job in the score queue" in admin_client.get("/admin/workers/worker/").text
    assert admin_client.get("/admin/workers/job/?queue=score&state__in=queued,running").status_code == 200


def test_a_silent_worker_is_shown_for_a_while(runner, admin_client):
    runner("gone")
    unheard_for(minutes=5)
    queues.forget_dead_workers()
    assert "Silent" in admin_client.get("/admin/workers/worker/").text

    unheard_for(hours=2)
    queues.forget_dead_workers()
    assert not Worker.objects.exists()


def test_the_health_check_asks_for_this_host(transactional_db, runner, cli):
    runner("here")
    assert [cli("worker", "--check", *queue).exit_code for queue in ([], ["--queue", "train"])] == [0, 1]

    Worker.objects.update(host="elsewhere")
    assert "No worker on" in cli("worker", "--check").output


def test_a_replaced_process_takes_up_its_work_without_waiting_for_the_lease(start, runner):
    job = start(3)
    lifecycle.claim(job.pk, runner("same").worker)

    runner("same").work()

    assert (fresh(job).state, job.chunks.get().losses) == (State.SUCCEEDED, 1)


@pytest.mark.parametrize(
    ("error", "told"),
    [(OSError(errno.ENOSPC, "No space left on device"), "is full"), (storage.Unavailable("Away."), "Away.")],
)
def test_a_job_waits_for_room_or_storage_and_says_why(start, runner, client_api, monkeypatch, error, told):
    def refuse(*model):
        raise error

    job, only = start(3), runner("only")
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(versions, "open_version", refuse)
        only.work()
    waiting = client_api.get(f"/api/v1/jobs/{job.pk}/").data
    assert (waiting["finished_at"], waiting["error"], told in waiting["notice"]) == (None, None, True)

    Job.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    only.work()

    assert (fresh(job).state, job.error, job.chunks.get().losses) == (State.SUCCEEDED, "", 0)
