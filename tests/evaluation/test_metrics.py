import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from scoring.evaluation.metrics import measure, picture
from scoring.levels import nearest_level

quarters = st.integers(0, 28).map(lambda number: number / 4)


@given(st.lists(st.tuples(quarters, quarters), min_size=3, max_size=40))
def test_metrics_agree_with_scipy_and_scikit_learn(pairs):
    labels, scores = np.array(pairs).T
    true, given = ([nearest_level(each) for each in side] for side in (labels, scores))
    assume(len(set(true)) > 1 and len(set(given)) > 1)

    assert measure(labels, scores, levels=True) == pytest.approx(
        {
            "n": len(pairs),
            "rmse": reference.root_mean_squared_error(labels, scores),
            "pearson": stats.pearsonr(labels, scores).statistic,
            "pearson_levels": stats.pearsonr(labels, given).statistic,
            "spearman": stats.spearmanr(labels, scores).statistic,
            "macro_f1": reference.f1_score(true, given, average="macro"),
            "kappa": reference.cohen_kappa_score(true, given, labels=range(1, 7), weights="quadratic"),
            "within_one": np.mean(np.abs(np.subtract(true, given)) <= 1),
        }
    )


@pytest.mark.filterwarnings("error")
def test_what_is_not_defined_is_null():
    metrics = measure(np.full(3, 2.1), np.full(3, 2.1), levels=True)

    undefined = [name for name, value in json.loads(json.dumps(metrics)).items() if value is None]
    assert undefined == ["pearson", "spearman", "pearson_levels", "kappa"]


def test_large_units_cost_no_precision():
    labels = np.array([1.0, 2, 3, 4])

    assert measure(labels, 1e9 + labels[::-1], levels=False, same_scale=False) == pytest.approx(
        {"n": 4, "pearson": -1, "spearman": -1}
    )


def test_a_picture_has_a_row_for_each_label():
    confusion = picture(np.array([1, 1, 5.5]), np.array([2.4, 1.5, 9]), levels=True)["confusion"]

    assert (confusion[0][1], confusion[5][5], np.sum(confusion)) == (2, 1, 3)
