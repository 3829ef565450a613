import shutil
import signal
from types import SimpleNamespace

import pytest
import redis

from annotations.models import Role
from readscale.api import rates
from tests import stack
from tests.installation import until


@pytest.fixture
def clock(monkeypatch, settings):
    """A limit of three calls, at 20 s into a minute."""
    settings.READSCALE_RATE_LIMIT = 3
    now, calls = SimpleNamespace(seconds=6020), rates.Calls("")
    monkeypatch.setattr(rates, "_calls", lambda: calls)
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: now.seconds, sleep=rates.time.sleep))
    return now


def statuses(api, count):
    return [api.get("/api/v1/jobs/").status_code for _ in range(count)]


def test_a_client_is_told_to_wait_and_is_then_let_in(clock, api_for, make_user):
    shop = make_user("shop", Role.CLIENT)
    assert statuses(api_for(shop), 3) == [200] * 3

    refused = api_for(shop).get("/api/v1/jobs/")
    assert (refused.status_code, refused["Retry-After"]) == (429, "40")
    assert "READSCALE_RATE_LIMIT" in refused.data["detail"]

    clock.seconds += 40
    assert statuses(api_for(shop), 1) == [200]


def test_other_clients_and_admins_go_on(clock, api, api_for, make_user):
    assert statuses(api_for(make_user("shop", Role.CLIENT)), 4)[-1] == 429
    assert statuses(api_for(make_user("school", Role.CLIENT)), 3) + statuses(api, 4) == [200] * 7


def test_zero_is_no_limit(clock, settings, api_for, make_user):
    settings.READSCALE_RATE_LIMIT = 0

    assert statuses(api_for(make_user("shop", Role.CLIENT)), 4) == [200] * 4


@pytest.fixture
def broker(monkeypatch):
    if not shutil.which("redis-server"):
        pytest.skip("It needs redis-server.")
    monkeypatch.setattr(rates, "RETRY_SECONDS", 0)
    with stack.broker() as server:
        yield server


def shared(broker, minute):
    return int(redis.from_url(broker.url).get(f"readscale:calls:{minute}:1") or 0)


def test_processes_learn_of_each_others_calls(broker):
    one, other = rates.Calls(broker.url), rates.Calls(broker.url)
    for _ in range(100_000):
        one.add(1, 0)
    until(lambda: shared(broker, 0) == 100_000)

    assert until(lambda: other.add(1, 0) > 100_000)
    assert other.add(2, 0) == other.add(1, 1) == 1


@pytest.mark.parametrize("fault", ["down", "frozen", "wiped"])
def test_a_process_counts_on_by_itself_and_shares_again_afterwards(broker, fault, caplog):
    calls = rates.Calls(broker.url)
    calls.add(1, 0)
    until(lambda: shared(broker, 0))
    if fault == "down":
        broker.stop()
    elif fault == "frozen":
        broker.process.send_signal(signal.SIGSTOP)
    else:
        redis.from_url(broker.url).flushall()

    try:
        assert [calls.add(1, 0) for _ in range(3)] == [2, 3, 4]
        until(lambda: shared(broker, 0) == 3 if fault == "wiped" else "Redis is away" in caplog.text)
        assert calls.add(1, 0) == 5
    finally:
        broker.start() if fault == "down" else broker.process.send_signal(signal.SIGCONT)

    assert until(lambda: calls.add(1, 1) and shared(broker, 1))
