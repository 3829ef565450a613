import signal

import psycopg2
import pytest
import redis

from tests.faults.conftest import (
    BOTH_MODES,
    ONE_SCORER,
    RESUMES_WITHIN,
    TEXTS,
    check_one_version,
    check_results,
    wait_for_workers,
)
from tests.installation import until

pytestmark = pytest.mark.slow

_SCHEDULE = """
from annotations.models import Dataset
from scoring.recipes import Recipe
from workers.models import Schedule
from workers.services import schedules, versions

recipe = Recipe(**versions.live_version("slow").training["recipe"])
schedules.save_schedule(Schedule(model="ours", dataset=Dataset.objects.get(), min_labels=1), recipe)
"""
_BLOCKED = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted"


def test_jobs_go_on_while_redis_is_frozen_or_down_and_after_it_is_wiped(site):
    site.serve()
    messages = redis.from_url(site.redis.url)
    wiped = site.admin.submit(TEXTS, language="en")
    assert messages.delete("score") == 1
    site.worker(*ONE_SCORER)
    check_results(site, wiped)

    site.redis.process.send_signal(signal.SIGSTOP)
    frozen = site.admin.submit(TEXTS, language="en")
    site.redis.stop(signal.SIGKILL)
    down = site.admin.submit(TEXTS, language="en")
    for job in (frozen, down):
        site.admin.ended(job, RESUMES_WITHIN)
        check_results(site, job)

    site.redis.start()
    until(lambda: any(client["cmd"] == "brpop" for client in messages.client_list()))
    messages.flushall()
    check_results(site, site.admin.submit(TEXTS, language="en"))
    until(lambda: messages.llen("score") == 0)


def test_doubled_messages_score_each_text_once(site, endpoint):
    site.serve()
    messages = redis.from_url(site.redis.url)
    job = site.admin.submit(TEXTS, model="slow", language="en")
    messages.lpush("score", *messages.lrange("score", 0, -1) * 20)

    site.worker("--queue", "score")

    site.admin.ended(job)
    until(lambda: messages.llen("score") == 0)
    assert len(endpoint.requests) == len(TEXTS)
    assert '"ERROR"' not in site.logs
    check_results(site, job)


def test_two_beats_start_a_schedule_once(site):
    site.python(_SCHEDULE)
    with psycopg2.connect(site.postgres.url) as database, database.cursor() as cursor:
        # Both see that it is due, and then wait here.
        cursor.execute("SELECT 1 FROM workers_schedule FOR UPDATE")
        site.beat(), site.beat()
        until(lambda: cursor.execute(_BLOCKED) or cursor.fetchone() == (2,))
    database.close()

    site.start("--queue", "train")

    [job] = [each for each in site.admin.rows("jobs/?kind=train") if each["model"].startswith("ours")]
    check_one_version(site, job["id"])


@BOTH_MODES
def test_a_job_s_chunks_run_on_two_workers_at_once(site, hold):
    site.start("--queue", "score")
    wait_for_workers(site, 2)
    texts = [*TEXTS[:2], *[""] * 498, *TEXTS[2:4]]
    traps = [hold(TEXTS[0]), hold(TEXTS[2])]

    job = site.admin.submit(texts, model="slow", language="en")

    assert all(trap.sprung.wait(RESUMES_WITHIN) for trap in traps)
    assert [each["job"] for each in site.admin.rows("workers/") if each["queue"] == "score"] == [job, job]
    for trap in traps:
        trap.opened.set()
    results = site.admin.results(job)
    assert [each["sentences"][0]["end"] if each["sentences"] else 0 for each in results] == [*map(len, texts)]
