import numpy as np
import pytest

from scoring.gate import Evidence, judge

COUNT = 400
chance = np.random.default_rng(0)
LABELS = chance.integers(1, 7, COUNT).astype(float)
NOISE, OTHER_NOISE = chance.normal(size=(2, COUNT))
FRENCH = np.arange(COUNT) < 60


def verdict(candidate, rival, labels=LABELS, count=COUNT, groups=None, new=None):
    groups = np.arange(COUNT) if groups is None else groups
    columns = (
        labels,
        candidate,
        rival,
        np.where(FRENCH, "fr", "en"),
        groups,
        np.ones(COUNT, bool) if new is None else new,
    )
    return judge(Evidence(*(column[:count] for column in columns)), "ours@1")


def test_a_clearly_better_model_passes():
    found = verdict(LABELS + 0.5 * NOISE, LABELS + OTHER_NOISE)

    assert found["passed"]
    assert found["overall"]["candidate"] == pytest.approx(0.5 * np.sqrt(np.mean(NOISE**2)))
    assert {code: each["texts"] for code, each in found["languages"].items()} == {"en": 340, "fr": 60}


@pytest.mark.parametrize(
    ("candidate", "changes", "reason"),
    [
        (LABELS + 2 * NOISE, {}, "It is worse"),
        (LABELS + 0.98 * NOISE, {}, "not clearly better"),
        (LABELS + OTHER_NOISE * (1 - 1e-7), {}, "not clearly better"),
        (LABELS + np.where(FRENCH, 1.6, 0.3) * NOISE, {}, "worse in fr"),
        (LABELS, {"count": 19}, "there are 19"),
        (LABELS, {"groups": np.arange(COUNT) % 5}, "too few paragraphs"),
    ],
)
def test_any_other_is_kept_with_the_reason(candidate, changes, reason):
    found = verdict(candidate, LABELS + OTHER_NOISE, **changes)

    assert not found["passed"]
    assert reason in found["reason"]


def test_saying_the_mean_of_shuffled_labels_wins_on_rmse_and_still_fails():
    found = verdict(
        3.5 + 0.1 * NOISE, LABELS + OTHER_NOISE, labels=np.random.default_rng(1).permutation(LABELS)
    )

    assert found["overall"]["interval"][1] < 0
    assert not found["passed"]


def test_so_does_a_model_that_only_shuffled_new_labels_have_flattened():
    new = np.arange(COUNT) >= COUNT / 2
    labels = np.where(new, np.random.default_rng(1).permutation(LABELS), LABELS)

    found = verdict(3.5 + (LABELS - 3.5) / 2, LABELS, labels=labels, new=new)

    assert found["overall"]["interval"][1] < 0
    assert "do not follow 200 of the new labels" in found["reason"]
