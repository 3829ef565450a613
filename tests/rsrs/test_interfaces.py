import csv
import io
import json
import shutil

import pytest
from playwright.sync_api import expect

from annotations.models import Role
from tests.rsrs.reference import losses_of
from tests.tiny import publish_version
from workers.models import Job
from workers.runners.execute import execute
from workers.services import scores

TEXT = "The <dog> is big. A cat naps."


@pytest.fixture
def stored(db, make_rsrs, tiny_masked, tmp_path):
    scorer = make_rsrs(tiny_masked, penalty=8)
    publish_version("ours", shutil.copytree(scorer.folder, tmp_path / "model"))
    return scorer


@pytest.fixture
def worker(monkeypatch):
    """Runs a job when it is waited for, once `worker["busy"]` waits have passed."""
    state, wait_for = {"busy": 0}, scores.wait_for

    def run_first(job):
        state["busy"] -= 1
        if state["busy"] < 0:
            execute(job.pk)
        return wait_for(job)

    monkeypatch.setattr(scores, "WAIT_SECONDS", 0)
    monkeypatch.setattr(scores, "wait_for", run_first)
    return state


def test_the_score_command_takes_marks_from_a_column_or_an_option(cli, make_rsrs, tiny_masked, tmp_path):
    model, table = make_rsrs(tiny_masked, penalty=8).folder, tmp_path / "rows.csv"
    table.write_text("text,Transliteration\nThe dog is big.,true\nThe dog is big.,false\nThe dog is big.,\n")

    def scored(*options):
        printed = cli("score", table, "--model", model, "--format", "csv", *options).stdout
        return [float(row["score"]) for row in csv.DictReader(io.StringIO(printed.lstrip("\ufeff")))]

    marked, *unmarked = scored()

    assert unmarked == pytest.approx([marked + 2] * 2, abs=2e-3)
    assert scored("--transliterated") == [marked] * 3


def test_the_terminal_lists_each_word_with_its_loss(cli, plain):
    report = json.loads(cli("analyse", "--text", TEXT, "--model", plain.folder, "--format", "json").stdout)

    rows = [
        line.split()[:2]
        for line in cli("analyse", "--text", TEXT, "--model", plain.folder).stdout.splitlines()
    ]

    assert [f"{losses_of(report)[1]:.2f}", "dog"] in rows
    assert (
        "needs CEFR levels"
        in cli("analyse", "--text", TEXT, "--model", plain.folder, "--target", "B1").output
    )


@pytest.mark.django_db(transaction=True)
def test_a_slow_report_is_fetched_with_its_job_which_is_then_deleted(api_for, make_user, stored, worker):
    api, other = (api_for(make_user(name, Role.CLIENT)) for name in ("shop", "other"))
    body = {"text": TEXT, "model": "ours", "transliterated": True}
    worker["busy"] = 2

    first = api.post("/api/v1/analyse/", body)
    stranger = other.post("/api/v1/analyse/", {**body, "job": first.json()["id"]})
    Job.objects.filter(owner__username="other").delete()
    report = api.post("/api/v1/analyse/", {**body, "job": first.json()["id"]}).json()

    assert first.status_code == 202
    assert stranger.json()["id"] != first.json()["id"]
    assert report["score"] == stored.score([TEXT], transliterated=[True])[0]["score"]
    assert not Job.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_job_for_another_text_never_answers(api, stored, worker):
    worker["busy"] = 1
    job = api.post("/api/v1/analyse/", {"text": TEXT, "model": "ours"}).json()["id"]

    report = api.post("/api/v1/analyse/", {"text": "A dog.", "model": "ours", "job": job}).json()

    assert len(report["words"]) == 2
    assert not Job.objects.exists()


def test_the_page_waits_for_the_worker_and_shows_each_loss(page_for, admin_user, stored, worker):
    page = page_for(admin_user, viewport={"width": 360, "height": 740})
    page.goto("/admin/analyse/")
    page.select_option("[name=model]", "ours")
    page.select_option("[name=target]", label="B1")
    worker["busy"] = 2
    [plain], [marked] = (stored.score([TEXT], transliterated=[each]) for each in (False, True))

    page.fill("[name=text]", TEXT)

    expect(page.locator("#waiting")).to_contain_text("Waiting for a worker")
    expect(page.locator("#losses rt")).to_have_text([f"{loss:.1f}" for loss in losses_of(plain)])
    expect(page.locator("#losses")).to_contain_text("<dog")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.get_by_label("It has transliterated words").check()

    expect(page.locator("#status")).to_have_text(f"Score {marked['score']:.2f}.")
    assert not Job.objects.exists()
