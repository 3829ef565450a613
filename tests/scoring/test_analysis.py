import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from annotations.models import Role
from scoring.analysis import report_on
from scoring.scorers.base import Estimate, Scorer
from tests.tiny import publish_version
from workers.services import versions

EASY = "We see Okonkwo 🎉 go home."
HARD = "Notwithstanding the heterogeneous jurisprudence, epistemology ostensibly is <b>ramifications</b> jurisprudence."
TEXT = f"{EASY} {HARD}"


@pytest.fixture
def default_model(db, tiny_model, tmp_path):
    publish_version("tiny", shutil.copytree(tiny_model, tmp_path / "model"))
    versions.make_default("tiny")


def test_a_report_marks_hard_sentences_and_rare_words_but_not_names(tiny_scorer):
    report = report_on(TEXT, tiny_scorer, None, 2)
    words = {TEXT[word["start"] : word["end"]] for word in report["hard_words"]}

    assert (report["target"], report["above_target"]) == ("A2", [1])
    assert {"Notwithstanding", "epistemology"} <= words
    assert not words & {"Okonkwo", "home"}
    assert sum(report["levels"].values()) == 2
    assert (report["formulas"]["length"], report["formulas"]["osman"]) == (7, None)


def test_the_api_and_the_terminal_give_the_same_report(cli, api_for, make_user, default_model, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "set, so that the command looks for stored models")
    api = api_for(make_user("shop", Role.CLIENT))
    upload = SimpleUploadedFile("essay.txt", TEXT.encode("utf-16"))

    printed = json.loads(cli("analyse", "--text", TEXT, "--target", "a2", "--format", "json").stdout)

    assert api.post("/api/v1/analyse/", {"text": TEXT, "target": "A2"}).json() == printed
    assert api.post("/api/v1/analyse/", {"file": upload, "target": 2}, format="multipart").json() == printed
    assert "Sentences above A2, marked !: 1." in cli("analyse", "--text", TEXT, "--target", "A2").stdout


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({}, "Send either"),
        ({"text": "Hi.", "target": "D1"}, "not a CEFR level"),
        ({"text": "Hi.", "model": "flesch"}, "has the formulas"),
        ({"text": "a" * 100_001}, "jobs"),
    ],
)
def test_the_api_refuses_with_the_cause(api, body, message):
    response = api.post("/api/v1/analyse/", body)

    assert response.status_code == 400
    assert message in response.content.decode()


class Passages:
    scale = "ease"

    def predict(self, readings):
        return [Estimate(-0.5, [None] * len(each.spans), (-1.1, 0.1), percentile=66.6) for each in readings]


def test_a_model_of_passages_shows_its_percentile_and_no_levels(cli, client, admin_user, monkeypatch):
    scorer = Scorer("passage", "starter", Passages())
    monkeypatch.setattr("readscale.library.open_model", lambda model: scorer)
    monkeypatch.setattr(versions, "open_version", lambda name, version: scorer)
    client.force_login(admin_user)

    page = client.post("/admin/analyse/", {"text": TEXT}).content.decode()
    header, row = cli("score", "--text", f"{EASY} {EASY}", "--format", "csv").stdout.splitlines()

    assert "easier than 67%" in page
    assert "None" not in page.split('id="report"')[1]
    assert "easier than 67%" in cli("analyse", "--text", TEXT).stdout
    assert "66.6" in cli("score", "--text", TEXT).stdout
    assert (header.split(",")[-1], row.split(",")[-1]) == ("percentile", "66.6")


@pytest.fixture
def page(page_for, admin_user, default_model):
    page = page_for(admin_user)
    page.get_by_role("link", name="Analyse").first.click()
    page.wait_for_url("/admin/analyse/")  # and so for its script
    return page


def test_a_text_is_edited_until_it_meets_its_target(page):
    page.fill("[name=text]", TEXT.replace("home. ", "home.\n\n"))
    page.select_option("[name=target]", label="A2")

    expect(page.locator("#above")).to_contain_text("1 of 2 above A2")
    expect(page.locator(".sentence.above")).to_contain_text(HARD)
    expect(page.locator(".marked mark").first).to_have_text("Notwithstanding")

    page.click(".sentence.above")
    page.keyboard.type("My cat is big.")

    expect(page.locator("#above")).to_have_text("No sentence is above A2")
    expect(page.locator("[name=text]")).to_have_value(f"{EASY}\n\nMy cat is big.")


def test_a_dropped_arabic_document_reads_right_to_left_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    dropped = page.evaluate_handle(
        "html => { const d = new DataTransfer(); d.items.add(new File([html], 'a.html')); return d }",
        "<p>ذهب الولد إلى المدرسة. عاد في المساء.</p>",
    )

    page.dispatch_event("[name=text]", "drop", {"dataTransfer": dropped})

    expect(page.locator(".marked[lang=ar][dir=rtl] .sentence")).to_have_count(2)
    expect(page.locator("#formulas")).to_contain_text("OSMAN")
    assert page.input_value("[name=text]").startswith("ذهب الولد")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bad_file_or_an_expired_login_loses_no_text(page):
    page.fill("[name=text]", EASY)
    page.set_input_files(
        "[name=file]", {"name": "<i>.pdf", "mimeType": "application/pdf", "buffer": b"broken"}
    )
    expect(page.locator("#report .errornote")).to_contain_text("<i>.pdf: The file is damaged")

    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Analyse").click()

    expect(page.locator("#trouble")).to_contain_text("login has expired")
    expect(page.locator("[name=text]")).to_have_value(EASY)


def test_the_page_works_without_its_script(client, admin_user, default_model):
    client.force_login(admin_user)

    response = client.post("/admin/analyse/", {"file": SimpleUploadedFile("a.md", b"We *go* home.")})

    assert response.context["form"]["text"].value().strip() == "We go home."
    assert response.context["report"]["level"] == "A1"
