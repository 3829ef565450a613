import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.faults.conftest import BOTH_MODES, RESUMES_WITHIN, TEXTS, check_results, held_job, worker_on
from tests.installation import until

pytestmark = pytest.mark.slow


def freeze_between_writes(site, worker):
    with closing(sqlite3.connect(site.home / "readscale.sqlite3", timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        worker.suspend()
        until(lambda: worker.status() == psutil.STATUS_STOPPED)


@BOTH_MODES
def test_a_frozen_worker_that_wakes_changes_nothing(site, hold, scaled):
    site.start("--queue", "score")
    job = held_job(site, trap := hold(TEXTS[18], reply="Level: 6"))
    worker = worker_on(site, job)

    worker.suspend() if scaled else freeze_between_writes(site, worker)

    assert trap.asked_again.wait(RESUMES_WITHIN)
    site.admin.ended(job)
    trap.opened.set()
    if scaled:  # On SQLite the service wakes it.
        worker.resume()
    until(lambda: '"Superseded"' in site.logs)
    until(lambda: any(each["alive"] and each["pid"] == worker.pid for each in site.admin.rows("workers/")))
    check_results(site, job)
