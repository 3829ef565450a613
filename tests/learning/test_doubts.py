from dataclasses import replace

import pytest

from annotations.models import Campaign, Rating, Text
from annotations.services.campaigns.setup import create_campaign
from annotations.services.labels import refresh_labels
from scoring.recipes import Recipe
from tests.tiny import made_up_examples
from workers.runners.execute import execute
from workers.services import training

ADDRESS = "/api/v1/datasets/pilot/doubts/"


@pytest.fixture
def wrong(add_texts, dataset, make_user, tiny_model, tiny_encoder):
    """An easy English text that a rater called C2, and a hard French one imported as A2, among good labels."""
    examples = made_up_examples(132)
    add_texts(examples[12:], labelled=True)
    [rated], [imported] = add_texts(examples[:1]), add_texts([replace(examples[11], label=2)], labelled=True)
    Rating.objects.create(text=rated, rater=make_user("hasty"), level=6)
    refresh_labels(dataset.texts.all())
    create_campaign(Campaign(name="spring", dataset=dataset, languages=["en"]), {})
    execute(
        training.start_training("ours", dataset, Recipe("embedding-svm", {"encoder": str(tiny_encoder)})).pk
    )
    return rated, imported


def listed(api, **query):
    return {row["id"]: row for row in api.get(ADDRESS, query).json()["results"]}


def test_wrong_labels_are_listed_until_they_are_mended(wrong, api):
    rated, imported = wrong
    rows = listed(api)

    assert {rated.pk, imported.pk} <= set(rows)
    assert len(rows) < 8
    assert (rows[rated.pk]["version"], rows[rated.pk]["votes"]) == (
        "ours@1",
        [{"rater": "hasty", "level": 6}],
    )
    assert rows[rated.pk]["prediction"] < 2.5
    assert {rated.pk, imported.pk} & set(listed(api, campaign="spring")) == {rated.pk}

    Text.objects.filter(pk=imported.pk).update(label=6)
    assert imported.pk not in listed(api)


def test_the_lead_sees_the_worst_first_and_a_decision_closes_it(wrong, client, admin_user, api):
    client.force_login(admin_user)
    rated, _ = wrong

    assert client.get("/admin/agreement/pilot/doubts/").context["rows"][0][0] == rated
    decision = {"action": "settle", "text": rated.pk, "level": 6, "reason": "It is a riddle."}
    page = client.post("/admin/campaigns/spring/doubts/", decision, follow=True)

    assert "is settled as C2" in page.text
    assert rated.pk not in listed(api)


def test_before_any_training_the_list_is_empty_and_says_why(dataset, client, admin_user, api):
    client.force_login(admin_user)

    assert listed(api) == {}
    assert "train a model" in client.get("/admin/agreement/pilot/doubts/").text
    assert api.get("/api/v1/datasets/other/doubts/").status_code == 404
