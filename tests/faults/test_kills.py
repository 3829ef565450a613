import pytest

from tests.faults.conftest import (
    BOTH_MODES,
    ONE_SCORER,
    RESUMES_WITHIN,
    TEXTS,
    check_one_version,
    check_results,
    held_job,
    held_training,
    rating_all_along,
    worker_on,
)

pytestmark = pytest.mark.slow


@BOTH_MODES
def test_a_worker_is_killed_in_scoring_and_in_training(site, hold, endpoint):
    site.start("--processes", 1)
    job = held_job(site, in_scoring := hold(TEXTS[15]))
    training = held_training(site, in_training := hold())

    worker_on(site, job).kill()
    worker_on(site, training).kill()

    assert in_scoring.asked_again.wait(RESUMES_WITHIN)
    assert in_training.asked_again.wait(RESUMES_WITHIN)
    site.admin.ended(job)
    assert sum(sent["messages"][-1]["content"].endswith(TEXTS[0]) for sent in endpoint.requests) == 1
    check_results(site, job)
    check_one_version(site, training)


def test_another_worker_takes_over_from_one_that_never_comes_back(site, hold):
    first = site.worker(*ONE_SCORER)
    site.serve()
    job = held_job(site, trap := hold(TEXTS[15]))
    site.worker(*ONE_SCORER)

    first.kill()

    assert trap.asked_again.wait(RESUMES_WITHIN)
    check_results(site, job)


@BOTH_MODES
def test_the_whole_service_is_killed(site, hold):
    site.start("--processes", 1)
    with rating_all_along(site):
        job = held_job(site, in_scoring := hold(TEXTS[15]))
        training = held_training(site, in_training := hold())
        just_accepted = site.admin.submit(TEXTS, language="en")

        site.kill()
        site.start("--processes", 1)

        assert in_scoring.asked_again.wait(RESUMES_WITHIN)
        assert in_training.asked_again.wait(RESUMES_WITHIN)
    check_results(site, job)
    check_results(site, just_accepted)
    check_one_version(site, training)


@BOTH_MODES
def test_a_job_that_always_kills_its_worker_fails_and_the_others_go_on(site, hold):
    site.start(*ONE_SCORER)
    traps = [hold("This text is fatal.") for _ in range(4)]
    fatal = site.admin.submit([*TEXTS, "This text is fatal."], model="slow", language="en")
    others = []

    for trap in traps:
        assert trap.sprung.wait(180)
        others.append(site.admin.submit(TEXTS, language="en"))
        worker_on(site, fatal).kill()

    ended = site.admin.ended(fatal)
    assert (ended["state"], "4 times" in ended["error"]) == ("failed", True)
    for job in others:
        check_results(site, job)
