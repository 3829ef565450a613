import numpy as np

from scoring.gate import Evidence, judge


def test_new_labels_of_much_the_same_level_are_not_taken_for_noise():
    chance = np.random.default_rng(0)
    truth = np.concatenate([chance.uniform(1, 6, 400), chance.normal(2, 0.05, 100)])
    labels = truth + np.concatenate([chance.normal(0, 0.6, 400), chance.normal(0, 0.3, 100)])
    scores = truth + chance.normal(0, 0.2, 500)
    batches = np.repeat([0, 1], [400, 100])

    verdict = judge(
        Evidence(labels, scores, scores + 0.5, np.full(500, "en"), np.arange(500), batches), "old"
    )

    assert abs(np.corrcoef(labels[400:], scores[400:])[0, 1]) < 0.25
    assert verdict["passed"]
