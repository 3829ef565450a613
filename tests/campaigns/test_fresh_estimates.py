"""A list of labels trusts `note_change`, where an export reads every judgement. They must agree."""

from itertools import pairwise

import pytest

from annotations.models import Estimate, Text
from annotations.services import decisions, estimates
from annotations.services.campaigns import answers
from annotations.services.texts import delete_text, save_text
from tests.campaigns.acting import answer_next, finish


@pytest.fixture
def listed(api, dataset):
    """The estimates that the list shows, once they are known to be those of a full check."""

    def stored():
        return list(Estimate.objects.order_by("pk").values_list())

    def look():
        assert api.get(f"/api/v1/datasets/{dataset}/labels/").status_code == 200
        shown = stored()
        estimates.refresh_estimates(dataset)
        assert shown == stored()
        return shown

    return look


@pytest.mark.parametrize("mode", ["rate", "compare"])
def test_the_list_follows_answers_and_exclusions(listed, add_texts, start, raters, admin_user, mode):
    add_texts(6)
    campaign = start(mode=mode)
    seen = [listed()]
    finish(raters[0], campaign)
    seen.append(listed())
    lease = answer_next(raters[1], campaign, lambda text: 7 - int(text[-1]))
    seen.append(listed())
    answers.undo(raters[1], lease.id)
    seen.append(listed())
    exclusion = decisions.exclude_rater(
        dataset=campaign.dataset, rater=raters[0], by=admin_user, reason="Lax."
    )
    seen.append(listed())
    decisions.reinstate_rater(exclusion)
    seen.append(listed())

    assert all(before != after for before, after in pairwise(seen))


def test_the_list_follows_an_import(listed, cli, dataset, tmp_path):
    seen = [listed()]
    for level in (2, 5):
        (file := tmp_path / "rated.csv").write_text(f"text,rating:one\nThe dog slept.,{level}\n")
        assert cli("import", file, "--dataset", dataset, "--lang", "en").exit_code == 0
        seen.append(listed())

    assert all(before != after for before, after in pairwise(seen))


def test_the_list_follows_the_imported_labels_that_anchor_comparisons(
    listed, dataset, add_texts, start, rater
):
    dataset.scale = "ease"
    dataset.save()
    add_texts(4)
    finish(rater, start(mode="compare"))
    anchor = Text(dataset=dataset, content="An anchor.", language="en", imported_label=2)
    seen = [listed()]
    save_text(anchor)
    seen.append(listed())
    delete_text(anchor)
    seen.append(listed())

    assert all(before != after for before, after in pairwise(seen))


def test_an_unchanged_dataset_is_not_read_again(listed, api, add_texts, start, rater, monkeypatch):
    add_texts(3)
    finish(rater, start())
    listed()
    monkeypatch.delattr(estimates, "rating_rows")

    assert len(api.get("/api/v1/datasets/sentences/labels/").json()["results"]) == 3


def test_an_answer_during_a_fit_is_not_missed(listed, api, add_texts, start, raters, monkeypatch):
    add_texts(3)
    campaign = start()
    finish(raters[0], campaign)
    read = estimates.rating_rows

    def overtaken(dataset):
        rows = read(dataset)
        answer_next(raters[1], campaign, 6)
        return rows

    with monkeypatch.context() as patch:
        patch.setattr(estimates, "rating_rows", overtaken)
        api.get("/api/v1/datasets/sentences/labels/")
    before = list(Estimate.objects.order_by("pk").values_list())

    assert listed() != before
