"""With real processes: `serve`, or under `make test-stack` Celery beat and a worker."""

from django.conf import settings

from tests.installation import until
from tests.service.conftest import launch  # noqa: F401
from workers.models import Job, Schedule
from workers.services import versions
from workers.services.schedules import save_schedule


def test_a_schedule_retrains_and_promotes_by_itself(launch, dataset, add_labels, publish, correction):  # noqa: F811
    publish("ours")
    add_labels(60, shift=1)
    save_schedule(Schedule(model="ours", dataset=dataset), correction)

    if settings.REDIS_URL:
        launch("celery", "-A", "readscale", "beat"), launch("readscale", "worker")
    else:
        launch("readscale", "serve", "--port", 0)
    until(Job.objects.filter(finished_at__isnull=False).exists)

    job = Job.objects.get()
    assert (job.error, job.owner) == ("", None)
    assert versions.live_version("ours") == job.version
