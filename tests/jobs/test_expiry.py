from datetime import timedelta

from django.utils import timezone

from annotations.models import Role
from tests.jobs.conftest import fresh
from workers.models import Chunk, Job
from workers.runners import clock
from workers.runners.execute import execute
from workers.services import lifecycle, versions


def test_inputs_and_results_expire_and_the_job_says_so(start, client_api, admin_client, settings):
    settings.READSCALE_KEEP_JOB_DAYS = 7
    job, waiting = start(4, key="order-1"), start(4)
    execute(job.pk)
    assert (fresh(job).expires_at - job.finished_at, fresh(waiting).expires_at) == (timedelta(days=7), None)
    clock.tick()
    assert client_api.get(f"/api/v1/jobs/{job.pk}/results/").data["count"] == 4

    Job.objects.filter(pk=job.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
    clock.tick()

    assert set(Chunk.objects.values_list("job", flat=True)) == {waiting.pk}
    gone = client_api.get(f"/api/v1/jobs/{job.pk}/results/")
    assert (gone.status_code, "expired on" in gone.data["detail"]) == (410, True)
    assert client_api.get(f"/api/v1/jobs/{job.pk}/").data["expired"] is True
    assert "expired on" in admin_client.get(f"/admin/workers/job/{job.pk}/results.csv", follow=True).text
    assert start(4, key="order-1") != job


def test_a_cancelled_job_expires_too_unless_jobs_are_kept_for_ever(start, settings):
    usual = start(1)
    settings.READSCALE_KEEP_JOB_DAYS = 0
    kept = start(1)

    lifecycle.cancel(usual)
    lifecycle.cancel(kept)

    assert (usual.expires_at - usual.finished_at, kept.expires_at) == (timedelta(days=30), None)


def test_only_its_owner_or_an_admin_deletes_a_job(start, client_api, api, api_for, make_user):
    first, second = start(4), start(4)
    other = api_for(make_user("other", Role.CLIENT))

    assert other.delete(f"/api/v1/jobs/{first.pk}/").status_code == 404
    assert client_api.delete(f"/api/v1/jobs/{first.pk}/").status_code == 204
    assert api.delete(f"/api/v1/jobs/{second.pk}/").status_code == 204
    assert (Job.objects.count(), Chunk.objects.count()) == (0, 0)


def test_a_job_can_be_deleted_under_its_worker(start, client_api, monkeypatch):
    job, open_version = start(4), versions.open_version

    def delete_and_open(*model):
        client_api.delete(f"/api/v1/jobs/{job.pk}/")
        return open_version(*model)

    monkeypatch.setattr(versions, "open_version", delete_and_open)

    assert execute(job.pk)
    assert (Job.objects.count(), Chunk.objects.count()) == (0, 0)


def test_the_site_deletes_one_job_or_several_after_asking(start, admin_client):
    one, *several = (start(4) for _ in range(3))
    address = f"/admin/workers/job/{one.pk}/delete/"
    assert "with its texts and results" in admin_client.get(address).text

    admin_client.post(address, {"post": "yes"})
    assert Job.objects.count() == 2
    chosen = {"action": "delete_selected", "_selected_action": [job.pk for job in several], "post": "yes"}
    admin_client.post("/admin/workers/job/", chosen)

    assert (Job.objects.count(), Chunk.objects.count()) == (0, 0)
