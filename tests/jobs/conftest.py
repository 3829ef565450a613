import pytest

from tests.service.conftest import client_api, client_user, dataset, post, small_chunks  # noqa: F401
from workers.runners.runner import Runner
from workers.services import queues, scores


@pytest.fixture
def start(client_user, small_chunks):  # noqa: F811
    """A job whose chunks hold three texts. Each text has one word more than the one before."""

    def start_job(count, owner=client_user, **fields):
        texts = ["word " * (number + 1) for number in range(count)]
        return scores.start_job(texts, owner=owner, model="length", **fields)

    return start_job


@pytest.fixture
def runner(db):
    """One that has said that it is alive."""

    def make(name, queue="score", device="cpu"):
        made = Runner(name, queue, device)
        queues.report(made.worker)
        return made

    return make


def fresh(job):
    job.refresh_from_db()
    return job


def word_counts(job):
    return [result["score"] for result in scores.read_results(job, 0, job.total)]
