import numpy as np
import pytest
from scipy import stats

from scoring.evaluation.bootstrap import Resampling, compare_rmse, interval
from scoring.evaluation.metrics import add_up


def made_up(count, seed=0):
    chance = np.random.default_rng(seed)
    labels = chance.integers(1, 7, count).astype(float)
    return labels, labels + chance.normal(0, 0.9, count)


def rmse(labels, scores, axis=-1):
    return np.sqrt(np.mean((labels - scores) ** 2, axis))


def pearson(labels, scores, axis):
    return stats.pearsonr(labels, scores, axis=axis).statistic


def spearman(labels, scores, axis):
    return pearson(stats.rankdata(labels, axis=axis), stats.rankdata(scores, axis=axis), axis)


def assert_as_scipy(ours, statistic, *samples):
    low, high = stats.bootstrap(
        samples, statistic, paired=True, method="percentile", n_resamples=1000, rng=1
    ).confidence_interval
    assert ours == pytest.approx([low, high], abs=0.15 * (high - low))


@pytest.mark.parametrize("count", [100, 2500])
@pytest.mark.parametrize("statistic", [rmse, pearson, spearman])
def test_intervals_agree_with_scipy_with_and_without_bundles(statistic, count):
    labels, scores = made_up(count)
    resampling = Resampling(count)

    draws = resampling.draw(add_up(labels, scores, resampling.units, levels=True))

    assert_as_scipy(interval(draws[statistic.__name__]), statistic, labels, scores)


def test_pairing_finds_a_gain_far_smaller_than_either_interval():
    labels, first = made_up(200)
    second = labels + 1.01 * (first - labels)

    found = compare_rmse(labels, first, second)

    assert found[:3] == pytest.approx(rmse(labels, first) * np.array([1, 1.01, -0.01]))
    assert found.interval[1] < 0
    assert_as_scipy(found.interval, lambda y, a, b, axis: rmse(y, a) - rmse(y, b), labels, first, second)


def test_copies_in_one_group_add_no_confidence():
    labels, first = made_up(60)
    second = labels + np.random.default_rng(1).normal(0, 0.9, 60)
    copies = [np.tile(each, 9) for each in (labels, first, second)]

    once = compare_rmse(labels, first, second).interval

    assert compare_rmse(*copies, groups=np.tile(np.arange(60), 9)).interval == pytest.approx(once)
    assert np.ptp(compare_rmse(*copies).interval) < np.ptp(once) / 2


def test_a_handful_of_texts_gets_no_interval():
    labels, scores = made_up(9)

    assert compare_rmse(labels, scores, labels).interval is None
