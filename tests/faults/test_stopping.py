import pytest

from tests.faults.conftest import TEXTS, check_one_version, held_job, held_training, wait_for_workers
from tests.installation import until
from tests.service.conftest import all_ended

pytestmark = pytest.mark.slow


def test_a_celery_worker_finishes_its_turns_on_sigterm_and_signs_off(site, hold):
    worker = site.worker("--processes", 1)
    site.serve()
    job = held_job(site, in_scoring := hold(TEXTS[15]))
    training = held_training(site, in_training := hold())
    wait_for_workers(site, 3)
    site.run("worker", "--check")
    family = [worker.process, *worker.process.children(recursive=True)]

    worker.process.terminate()
    in_scoring.opened.set()
    in_training.opened.set()

    until(lambda: all_ended(family))
    assert (site.admin.rows("workers/"), "Traceback" in worker.output) == ([], False)
    assert site.admin.call(f"jobs/{job}/")["progress"] > 15 / len(TEXTS)
    check_one_version(site, training)


def test_a_killed_celery_worker_leaves_no_process_and_its_jobs_say_so(site):
    worker = site.worker("--queue", "score")
    site.serve()
    wait_for_workers(site, 2)
    family = worker.process.children(recursive=True)

    worker.process.kill()

    until(lambda: all_ended(family))
    job = site.admin.submit(TEXTS)
    assert "No worker" in until(lambda: site.admin.call(f"jobs/{job}/")["notice"], pause=1)
