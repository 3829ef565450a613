from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from tests.retraining.conftest import finished
from workers.models import Job, Schedule
from workers.services import schedules

BODY = {"model": "ours", "dataset": "pilot", "kind": "embedding-svm", "base": "general", "min_labels": 30}


@pytest.fixture
def schedule(api, dataset, correction):
    return Schedule.objects.get(pk=api.post("/api/v1/schedules/", BODY).data["id"])


def next_slot():
    Schedule.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    schedules.run_schedules()
    return Schedule.objects.get().note


def test_it_trains_once_enough_labels_are_new_or_changed(schedule, dataset, add_labels):
    texts = add_labels(29)
    add_labels(10, split="test")
    assert "labels: 29. It waits for 30" in next_slot()

    texts += add_labels(11)
    schedules.run_schedules()
    assert not Job.objects.exists()
    assert next_slot().startswith("Started")
    assert "still training" in next_slot()

    finished(Job.objects.get())
    assert "labels: 0." in next_slot()

    dataset.texts.filter(pk__in=[each.pk for each in texts[:25]]).update(label=F("label") * 0.9)
    dataset.texts.filter(pk__in=[each.pk for each in texts[-5:]]).update(label=None)
    assert next_slot() == "Started. New or changed labels: 30."
    assert Schedule.objects.get().job == Job.objects.get(state="queued")


def test_two_clocks_start_one_job_for_a_slot(transactional_db, schedule, add_labels, monkeypatch):
    add_labels(40)
    look, both = schedules._look, Barrier(2, timeout=20)
    monkeypatch.setattr(schedules, "_look", lambda schedule: (look(schedule), both.wait())[0])

    def tick(_):
        schedules.run_schedules()
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(tick, range(2)))

    assert Job.objects.count() == 1


def test_it_is_changed_through_the_api_and_the_admin(api, admin_client, schedule, add_labels):
    address, page = f"/api/v1/schedules/{schedule.pk}/", f"/admin/workers/schedule/{schedule.pk}/change/"
    add_labels(40)

    changed = api.patch(address, {"enabled": False, "folds": 3}).data
    schedules.run_schedules()

    assert (changed["base"], changed["folds"], changed["min_labels"], Job.objects.count()) == (
        "general",
        3,
        30,
        0,
    )
    assert api.post("/api/v1/schedules/", BODY).status_code == 409
    assert api.patch(address, {"every_minutes": 0}).status_code == 400
    assert api.patch(address, {"model": "fast", "enabled": True}).status_code == 400
    assert 'value="general"' in admin_client.get(page).text
    form = {**BODY, "name": "ours", "enabled": "on"}
    assert admin_client.post(page, {**form, "every_minutes": 0}).context["form"].errors.keys() == {
        "every_minutes"
    }
    admin_client.post(page, {**form, "every_minutes": 5})
    assert [each["every_minutes"] for each in api.get("/api/v1/schedules/?model=ours").data["results"]] == [5]
    assert api.delete(address).status_code == 204
