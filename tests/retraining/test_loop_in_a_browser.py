import random

import pytest
from playwright.sync_api import expect

from annotations.models import Campaign
from annotations.services.campaigns.setup import create_campaign
from annotations.services.labels import refresh_labels
from tests.retraining.conftest import finished
from workers.models import Job


def test_from_rating_to_retraining_to_promotion_and_back(
    page_for, api, admin_user, make_user, dataset, add_labels, correction
):
    def scored():
        [result] = api.post(
            "/api/v1/score/", {"texts": ["The dog is big we go notwithstanding ostensibly."], "model": "ours"}
        ).data["results"]
        return result["version"], result["score"]

    def wait_for_the_worker(shown):
        expect(page.get_by_text("Training ours on pilot")).to_be_visible()
        finished(Job.objects.get(state="queued"))
        expect(page.get_by_text(shown).first).to_be_visible()

    texts = add_labels(36)
    page = page_for(admin_user)
    page.get_by_role("link", name="Models").first.click()
    page.get_by_role("link", name="Train a model").click()
    page.get_by_label("Name", exact=True).fill("ours")
    page.get_by_label("Dataset", exact=True).select_option("pilot")
    page.get_by_label("Base").fill("general")
    page.get_by_role("button", name="Start training").click()
    wait_for_the_worker("Promoted ours@1")
    before = scored()

    # A rater finds every text one level harder than its imported label.
    levels = {each.content: min(int(each.label) + 1, 6) for each in texts}
    rater = make_user("rater")
    create_campaign(Campaign(name="harsh", dataset=dataset, raters_per_text=1), {rater: []})
    rating = page_for(rater)
    for done in range(len(texts)):
        expect(rating.locator("#done")).to_have_text(f"{done} done")
        rating.keyboard.press(str(levels[rating.locator(".words").text_content()]))
    expect(rating.locator("#done")).to_have_text(f"{len(texts)} done")

    page.get_by_role("link", name="ours", exact=True).click()
    page.get_by_role("button", name="Retrain on pilot").click()
    wait_for_the_worker("It is better than ours@1")
    after = scored()
    assert (before[0], after[0]) == ("1", "2")
    assert after[1] - before[1] == pytest.approx(1, abs=0.5)

    page.get_by_role("button", name="Roll back ours@2").click()
    expect(page.get_by_text("Rolled back to ours@1")).to_be_visible()
    assert scored() == before

    page.get_by_role("button", name="Promote ours@2").click()
    expect(page.get_by_text("ours@2 is live.")).to_be_visible()
    assert scored() == after

    shuffled = list(dataset.texts.values_list("label", flat=True))
    random.Random(0).shuffle(shuffled)
    for text, level in zip(texts, shuffled, strict=True):
        text.ratings.update(level=level)
    refresh_labels(dataset.texts.all())
    page.get_by_role("button", name="Retrain on pilot").click()
    wait_for_the_worker("no more than chance")
    assert scored() == after

    page.get_by_role("link", name="ours@3").click()
    expect(page.get_by_role("heading", name="The gate: not passed")).to_be_visible()
    expect(page.locator("figure.chart")).to_have_count(2)
