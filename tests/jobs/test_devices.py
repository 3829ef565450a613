"""No GPU is needed: a runner is told that it has one, and scores with a formula."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.models import Text
from tests.jobs.conftest import fresh, word_counts
from workers.models import Job, Schedule, State, Worker
from workers.services import lifecycle
from workers.services.schedules import run_schedules


def silence(runner):
    Worker.objects.filter(pk=runner.worker.pk).update(seen_at=timezone.now() - timedelta(minutes=1))


@pytest.mark.parametrize(("device", "other"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_job_that_names_a_device_waits_for_it_and_says_so(post, client_api, runner, device, other):
    wrong = runner("wrong", device=other)
    job = post("jobs/", {"kind": "score", "texts": ["A dog."], "model": "length", "device": device})

    assert not wrong.take_turn()
    assert ("GPU" in job.data["notice"], "DEVICE=cpu" in job.data["notice"]) == (
        other == "cpu",
        other != "cpu",
    )

    runner("right", device=device).work()
    done = client_api.get(job["Location"]).data
    assert (done["state"], done["device"], done["ran_on"], done["notice"]) == (
        "succeeded",
        device,
        [device],
        None,
    )


def test_an_ordinary_job_begins_on_an_idle_gpu_and_stays_there(start, runner):
    cpu, gpu, job = runner("cpu"), runner("gpu", device="cuda"), start(9)

    assert (cpu.take_turn(), gpu.take_turn(), cpu.take_turn()) == (False, True, False)
    assert lifecycle.claim(job.pk, cpu.worker) is None
    gpu.work()

    assert (fresh(job).state, job.ran_on) == (State.SUCCEEDED, ["cuda"])


def test_an_ordinary_job_does_not_wait_for_a_busy_gpu(start, runner):
    cpu, gpu = runner("cpu"), runner("gpu", device="cuda")
    lifecycle.claim(start(3).pk, gpu.worker)
    job = start(9)

    cpu.work()

    assert (fresh(job).state, job.ran_on) == (State.SUCCEEDED, ["cpu"])


def test_an_ordinary_job_moves_on_once_its_device_has_no_live_worker(start, runner):
    cpu, gpu, job = runner("cpu"), runner("gpu", device="cuda"), start(9)
    gpu.take_turn()

    silence(gpu)
    cpu.work()

    assert (fresh(job).ran_on, word_counts(job)) == (["cuda", "cpu"], [*range(1, 10)])


def test_the_same_key_with_another_device_is_another_request(post):
    body, key = {"kind": "score", "texts": ["A dog."], "model": "length"}, {"Idempotency-Key": "1"}
    post("jobs/", body, headers=key)

    assert post("jobs/", {**body, "device": "auto"}, headers=key).status_code == 202
    assert post("jobs/", {**body, "device": "cuda"}, headers=key).status_code == 409
    assert post("jobs/", {**body, "device": "tpu"}).status_code == 400


def test_every_door_passes_the_device_on(api, admin_client, dataset):
    Text.objects.bulk_create(
        Text(dataset=dataset, content=f"Text {number}.", language="en", label=1 + number % 6)
        for number in range(40)
    )
    recipe = {"kind": "embedding-svm", "dataset": "news", "device": "cuda"}
    timing = {"every_minutes": 60, "min_labels": 1, "enabled": True}

    api.post("/api/v1/models/first/train/", recipe)
    admin_client.post("/admin/workers/trainedmodel/add/", {**recipe, "name": "second"})
    admin_client.post("/admin/workers/job/add/", {"dataset": dataset.pk, "model": "length", "device": "cuda"})
    admin_client.post("/admin/workers/schedule/add/", {**recipe, **timing, "name": "third"})
    schedule = api.post("/api/v1/schedules/", {**recipe, **timing, "model": "fourth"}).data
    assert api.patch(f"/api/v1/schedules/{schedule['id']}/", {"min_labels": 2}).data["device"] == "cuda"
    Schedule.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    run_schedules()

    assert list(Job.objects.values_list("device", flat=True)) == ["cuda"] * 5
