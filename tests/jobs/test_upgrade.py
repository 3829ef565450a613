"""Jobs as the release before leases on chunks left them."""

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from tests.jobs.conftest import word_counts
from workers.models import Job, State
from workers.runners import clock
from workers.services import scores, versions

BEFORE = [("workers", "0002_retraining")]
TEXTS = ["word " * count for count in range(1, 7)]


def test_half_done_jobs_finish_and_old_results_stay(transactional_db, runner):
    results = versions.open_scorer("length").score(TEXTS)
    executor = MigrationExecutor(connection)
    try:
        executor.migrate(BEFORE)
        old = executor.loader.project_state(BEFORE).apps.get_model("workers", "Job").objects
        long_ago = timezone.now().replace(year=2020, day=1)
        for state, scored in [("queued", 0), ("running", 2), ("queued", 4), ("running", 6), ("succeeded", 6)]:
            job = old.create(
                kind="score", queue="score", model_name="length", total=6, state=state, due_at=long_ago
            )
            for at in range(0, 6, 2):
                done = scores.pack(results[at : at + 2]) if at < scored else None
                inputs = scores.pack(TEXTS[at : at + 2])
                job.chunks.create(start=at, end=at + 2, stored_texts=False, inputs=inputs, results=done)
        old.filter(state="succeeded").update(finished_at=long_ago)
        for kind, request in [("train", {}), ("evaluate", {"plan": {}}), ("evaluate", {}), ("gate", {})]:
            old.create(kind=kind, queue="train", request=request, total=0, state="running", due_at=long_ago)
    finally:
        call_command("migrate", verbosity=0)

    runner("new").work()
    clock.tick()

    ended = [(job.state, job.expires_at, word_counts(job)) for job in Job.objects.filter(kind="score")]
    assert ended == [(State.SUCCEEDED, None, [1, 2, 3, 4, 5, 6])] * 5
    others = Job.objects.filter(state=State.QUEUED).order_by("pk").values_list("queue", flat=True)
    assert list(others) == ["train", "train", "evaluate", "evaluate"]
