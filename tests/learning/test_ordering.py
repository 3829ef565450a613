import shutil
from itertools import islice

import numpy as np
import pytest

from annotations.models import Campaign, Text
from annotations.services.campaigns.dealing import next_assignment
from annotations.services.campaigns.priorities import put_first
from annotations.services.campaigns.setup import change_campaign, create_campaign
from scoring.scorers.correction import GAMMA, NOISE
from scoring.training.examples import Example
from scoring.training.gain import by_gain, with_random_share
from scoring.training.kernel import kernel
from tests.campaigns.acting import answer_next, finish, ratings_per_text
from tests.tiny import made_up_examples, publish_version
from workers.models import Job
from workers.runners import clock
from workers.runners.execute import execute
from workers.services import ordering, versions


@pytest.fixture
def raters(make_user):
    return [make_user("first"), make_user("second")]


@pytest.fixture
def start(dataset, raters):
    def open_campaign(**fields):
        campaign = Campaign(name="spring", dataset=dataset, order="gain", raters_per_text=2, **fields)
        return create_campaign(campaign, dict.fromkeys(raters, ()))

    return open_campaign


@pytest.fixture
def tick(db, tiny_model, tmp_path):
    """Let the service look for work and do it. Says how many jobs there were."""
    publish_version("tiny", shutil.copytree(tiny_model, tmp_path / "copy"))
    versions.make_default("tiny")

    def run():
        clock.tick(), clock.tick()
        jobs = list(Job.objects.filter(state="queued").values_list("pk", flat=True))
        assert all(map(execute, jobs))
        assert not Job.objects.exclude(state="succeeded").values_list("error")
        return len(jobs)

    return run


def rate(rater, campaign, count):
    return [answer_next(rater, campaign, 3).texts[0].id for _ in range(count)]


def test_each_choice_lowers_the_summed_variance_most():
    points = np.random.default_rng(0).normal(size=(30, 3))
    candidates, known = points[:25], list(range(25, 30))

    def variance_after(rated):
        between = kernel(points[rated], candidates, GAMMA)
        noisy = kernel(points[rated], points[rated], GAMMA) + NOISE * np.eye(len(rated))
        return 25 - np.sum(between * np.linalg.solve(noisy, between))

    for choice in islice(by_gain(candidates, points[25:]), 8):
        assert choice == min(set(range(25)) - set(known), key=lambda each: variance_after([*known, each]))
        known.append(choice)


def test_every_fifth_is_random_and_none_comes_twice():
    assert with_random_share(list(range(8)), [20, 6, 21]) == [0, 1, 2, 3, 20, 4, 5, 7, 6]


def test_texts_unlike_the_labelled_ones_come_first(add_texts, start, tick, raters):
    examples = [each for each in made_up_examples(600) if each.language == "en"]
    easy = [each for each in examples if each.label == 1]
    add_texts(easy[:20], labelled=True), add_texts([*easy[20:], Example("...", "en", 1)])
    hard = add_texts([each for each in examples if each.label == 6][:10])
    add_texts([each for each in examples if each.label == 4], split="test")
    campaign = start()

    assert tick() == 1
    assert len(set(rate(raters[0], campaign, 4)) & {text.pk for text in hard}) >= 2


def test_it_is_refreshed_as_ratings_arrive_and_only_then(add_texts, start, tick, raters, monkeypatch, api):
    monkeypatch.setattr(ordering, "REFRESH_AFTER", 5)
    add_texts(made_up_examples(30))
    campaign = start()

    assert [tick(), tick()] == [1, 0]
    rate(raters[0], campaign, 4)
    assert tick() == 0
    rate(raters[0], campaign, 1)
    assert [tick(), tick(), Job.objects.count()] == [1, 0, 1]
    add_texts(made_up_examples(3, seed=1))
    api.post("/api/v1/campaigns/spring/add-texts/")
    assert tick() == 1


@pytest.mark.parametrize("mode", ["rate", "rank", "compare"])
def test_reordering_leaves_every_text_its_raters(add_texts, start, tick, raters, monkeypatch, mode):
    monkeypatch.setattr(ordering, "REFRESH_AFTER", 5)
    add_texts(made_up_examples(24))
    campaign = start(mode=mode)

    while answer_next(raters[0], campaign, len if mode == "compare" else 3):
        tick()
    finish(raters[1], campaign, len if mode == "compare" else 3)

    assert not campaign.items.filter(free_places__gt=0)
    assert ratings_per_text() == ({} if mode == "compare" else {2: 24})


def test_begun_texts_stay_ahead_and_a_rater_far_down_comes_back(add_texts, start, raters):
    add_texts(made_up_examples(20))
    campaign = start()
    begun = rate(raters[0], campaign, 3)

    for _ in range(2):
        last = list(campaign.items.order_by("priority")[:4])
        put_first(campaign, [item.pk for item in last])
        begun += rate(raters[0], campaign, 2)
        assert begun[-2:] == [item.text_id for item in last[:2]]

    assert rate(raters[1], campaign, 7) == begun


def test_going_back_to_random_ends_it(add_texts, start, tick, api):
    add_texts(made_up_examples(12))
    campaign = start()
    tick()

    assert api.patch("/api/v1/campaigns/spring/", {"order": "random"}, "json").json()["order"] == "random"
    assert (tick(), campaign.items.filter(priority__gt=1).count()) == (0, 0)
    change_campaign(campaign, order="gain")
    assert (tick(), campaign.items.filter(priority__gt=1).count()) == (1, Text.objects.count())


def test_raters_do_not_wait_for_it_and_a_deleted_campaign_fails_no_job(add_texts, start, tick, raters):
    add_texts(made_up_examples(12))
    campaign = start()
    clock.tick()

    assert next_assignment(raters[0], "spring")
    campaign.delete()
    assert tick() == 1
