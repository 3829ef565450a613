import threading
import time
from dataclasses import replace

import pytest

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.prompting import endpoint as client
from scoring.runtime import Runtime
from tests.prompting.parts import KEY, true_level
from tests.tiny import made_up_examples
from workers.services import versions

EASY, HARD = made_up_examples(6, seed=9)[0].text, made_up_examples(6, seed=9)[5].text


@pytest.fixture
def scorer(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "RETRY", client.RETRY.new(backoff_factor=0))
    return endpoint.train(tmp_path)


def in_turn(*answers):
    left = iter(answers)
    return lambda text: next(left)


def test_a_text_is_sent_with_demonstrations_in_its_language(endpoint, scorer):
    [result] = scorer.score([HARD], ["en"])

    [sent] = endpoint.requests
    assert (sent["path"], sent["key"], sent["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "their-model",
    )
    assert [each["role"] for each in sent["messages"]] == ["user", "assistant"] * 5 + ["user"]
    assert "é" not in str(sent["messages"])
    assert (result["level"], result["flags"]) == ("C2", [])


def test_a_lenient_model_is_brought_to_the_raters_scale(endpoint, tmp_path):
    endpoint.answer = lambda text: str((int(true_level(text)[-1]) + 1) / 2)

    results = endpoint.train(tmp_path).score([EASY, HARD])

    assert [result["level"] for result in results] == ["A1", "C2"]


def test_on_the_ease_scale_a_harder_text_scores_lower(endpoint, tmp_path):
    examples = [replace(each, label=1 - each.label / 2) for each in made_up_examples(48)]

    results = endpoint.train(tmp_path, examples=examples, scale="ease").score([EASY, HARD])

    assert [result["score"] for result in results] == pytest.approx([0.5, -2], abs=0.01)


def test_a_copied_version_knows_no_address_or_key(endpoint, scorer):
    stored = b"".join(file.read_bytes() for file in scorer.folder.iterdir())

    assert KEY.encode() not in stored
    assert b"127.0.0.1" not in stored
    with pytest.raises(Refusal, match="READSCALE_PROMPT_URL"):
        open_folder(scorer.folder, replace(endpoint.runtime, prompt_url=""), name="a", version="1")


def test_a_rate_limit_is_waited_out(endpoint, scorer):
    endpoint.answer = in_turn((429, {"Retry-After": "1"}, {}), (503, {}, {}), "2")
    began = time.monotonic()

    assert scorer.score([EASY])[0]["level"] == "A2"
    assert time.monotonic() - began >= 1


def test_a_silent_endpoint_is_tried_three_times(endpoint, scorer, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    over = threading.Event()
    endpoint.answer = lambda text: over.wait() and "3"

    with pytest.raises(Refusal, match="on every try"):
        scorer.score([EASY])

    over.set()
    assert len(endpoint.requests) == 3


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        ((429, {}, {}), "rate limit"),
        ((500, {}, "down"), "Check its log"),
        ((401, {}, {"error": {"message": f"Wrong key {KEY}"}}), "READSCALE_PROMPT_KEY"),
        ((404, {}, {"error": {"message": f"No such model for {KEY}"}}), "No such model"),
        ((200, {}, ["a page"]), "no chat completion"),
        ((307, {"Location": "/elsewhere"}, {}), "no redirect"),
    ],
)
def test_a_failure_names_its_remedy_and_no_secret(endpoint, scorer, answer, remedy):
    endpoint.answer = lambda text: answer

    with pytest.raises(Refusal, match=remedy) as refusal:
        scorer.score([EASY])

    assert KEY not in str(refusal.value)
    assert {sent["path"] for sent in endpoint.requests} == {"/v1/chat/completions"}


def test_a_reply_without_a_level_gets_one_reminder(endpoint, scorer):
    endpoint.answer = in_turn("It is rather hard.", "5")

    assert scorer.score([HARD])[0]["level"] == "C1"


@pytest.mark.parametrize("answer", ["No idea.", None, (400, {}, {"error": {"code": "content_filter"}})])
def test_an_unparseable_reply_leaves_only_its_own_text_unscored(endpoint, scorer, answer):
    endpoint.answer = lambda text: "1" if text == EASY else answer

    lost, kept, partly = scorer.score([HARD, EASY, f"{EASY} {HARD}"])

    assert (lost["score"], lost["interval"], lost["flags"]) == (None, None, ["unparseable_reply"])
    assert (kept["level"], kept["flags"]) == ("A1", [])
    assert [each["level"] for each in partly["sentences"]] == ["A1", None]
    assert (partly["level"], partly["flags"]) == ("A1", ["unparseable_reply"])


def test_a_model_that_seldom_names_a_level_is_not_kept(endpoint, tmp_path):
    endpoint.answer = lambda text: "No idea."

    with pytest.raises(Refusal, match="only 0 of 12"):
        endpoint.train(tmp_path)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("READSCALE_PROMPT_URL", "127.0.0.1:8080"),
        ("READSCALE_PROMPT_URL", "http://user:hidden@127.0.0.1/v1"),
        ("READSCALE_PROMPT_URL", "http://127.0.0.1/v1?key=hidden"),
        ("READSCALE_PROMPT_KEY", "hidden\nkey"),
    ],
)
def test_a_bad_setting_is_refused_by_name(variable, value):
    with pytest.raises(Refusal, match=f"^{variable}") as refusal:
        Runtime.from_variables({variable: value})

    assert "hidden" not in str(refusal.value)


def test_the_command_line_trains_on_an_endpoint_and_scores(db, cli, endpoint, settings, tmp_path):
    settings.READSCALE_RUNTIME = endpoint.runtime
    rows = [
        f"{each.text},{each.language},{each.label},d{index % 4}"
        for index, each in enumerate(made_up_examples(48))
    ]
    (tmp_path / "rated.csv").write_text("\n".join(["text,language,label,domain", *rows]))
    cli("import", tmp_path / "rated.csv", "--dataset", "pilot")

    trained = cli(
        *[
            "train",
            "prompt",
            "--dataset",
            "pilot",
            "--name",
            "asked",
            "--endpoint",
            "--encoder",
            "theirs",
            "--shots",
            "3",
        ]
    )

    assert trained.exit_code == 0, trained.output
    assert len(endpoint.requests[0]["messages"]) == 7
    assert versions.open_scorer("asked").score([HARD])[0]["level"] == "C2"
