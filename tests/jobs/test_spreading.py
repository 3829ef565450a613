from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Role
from scoring.pacing import runs
from tests.jobs.conftest import fresh, word_counts
from workers.models import State
from workers.runners import score
from workers.runners.shares import Shares
from workers.services import lifecycle, scores


def test_chunks_that_end_in_any_order_give_results_in_input_order(start):
    job = start(8)
    first, second, third = (lifecycle.claim(job.pk) for _ in range(3))

    score.run(third)
    score.run(first)
    assert (fresh(job).state, job.scored, scores.scored_count(job)) == (State.RUNNING, 5, 3)
    score.run(second)

    assert (fresh(job).state, job.progress, word_counts(job)) == (State.SUCCEEDED, 1, [*range(1, 9)])


def test_a_cancelled_job_gives_only_the_results_before_its_first_gap(start, client_api):
    job = start(9)
    first, _, third = (lifecycle.claim(job.pk) for _ in range(3))
    score.run(first)
    score.run(third)

    lifecycle.cancel(job)

    page = client_api.get(f"/api/v1/jobs/{job.pk}/results/").json()
    assert (page["count"], page["next"], [each["score"] for each in page["results"]]) == (3, None, [1, 2, 3])


def test_a_small_job_passes_a_huge_one_on_a_single_runner(start, runner):
    huge, only = start(30), runner("only")
    only.take_turn()
    small = start(2)

    only.take_turn()

    assert (fresh(small).state, fresh(huge).scored) == (State.SUCCEEDED, 3)


def test_another_client_does_not_wait_behind_a_flood_of_jobs(start, runner, make_user):
    only = runner("only")
    for _ in range(10):
        start(1)
    only.take_turn()
    late = start(3, owner=make_user("other", Role.CLIENT))

    only.take_turn()

    assert fresh(late).state == State.SUCCEEDED


def served(jobs, seconds_a_turn, turns=2000):
    """Each client's share of the time."""
    shares, spent = Shares(), dict.fromkeys(seconds_a_turn, 0)
    for _ in range(turns):
        job = shares.first(jobs)
        shares.charge(job, seconds_a_turn[job.owner_id])
        spent[job.owner_id] += seconds_a_turn[job.owner_id]
    return [seconds / sum(spent.values()) for seconds in spent.values()]


def waiting(pk, client, urgent=False):
    return SimpleNamespace(pk=pk, owner_id=client, urgent=urgent, total=1)


def test_clients_share_the_time_whatever_their_number_of_jobs_and_length_of_steps():
    jobs = [waiting(0, 1), *(waiting(pk, 2) for pk in range(1, 20))]

    assert all(0.4 < share < 0.6 for share in served(jobs, {1: 1.5, 2: 0.05}))


def test_urgent_jobs_have_more_of_the_time_but_not_all():
    ordinary, _ = served([waiting(0, 1), waiting(1, 2, urgent=True)], {1: 0.5, 2: 0.5})

    assert 0.1 < ordinary < 0.3


@given(st.lists(st.integers(0, 30)), st.integers(1, 50), st.integers(1, 6))
def test_runs_keep_every_item_in_order_and_end_only_when_full(sizes, full, most):
    found = list(runs(sizes, int, full, most))

    assert [size for run in found for size in run] == sizes
    assert all(0 < len(run) <= most and sum(run[:-1]) < full for run in found)
    assert all(len(run) == most or sum(run) >= full for run in found[:-1])
