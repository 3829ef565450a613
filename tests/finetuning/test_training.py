from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from django.conf import settings
from sklearn.svm import SVR

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.finetuning import models, tuning
from scoring.finetuning.layers import Tower, Trunk
from scoring.scorers.pieces import whole_piece
from scoring.text.reading import read
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

EXAMPLES = [replace(each, fold=index % 5 % 2) for index, each in enumerate(made_up_examples(48))]


@pytest.fixture
def runtime(tmp_path):
    return replace(settings.READSCALE_RUNTIME, cache=tmp_path / "cache", threads=1)


@pytest.fixture
def train(tiny_encoder, tmp_path, runtime):
    numbers = count()

    def run(kind="finetune", examples=EXAMPLES, runtime=runtime, progress=lambda share: None, **chosen):
        folder = tmp_path / f"model-{next(numbers)}"
        folder.mkdir()
        chosen = {"frozen": 1, "epochs": 2, "batch": 6, **chosen}
        options = Options(scale="ease", encoder=str(tiny_encoder), folds=2, settings=chosen)
        return folder, train_model(kind, examples, folder, options, runtime, progress=progress).out_of_fold

    return run


@pytest.mark.parametrize("recipe", [{"frozen": 0, "rank": 0, "rate": 2e-4}, {"merge": 2, "rate": 2e-3}])
def test_tuning_learns_what_the_head_alone_does_not(train, runtime, recipe):
    labels, folds = np.array([[each.label, each.fold] for each in EXAMPLES]).T

    def errors(**chosen):
        folder, out_of_fold = train(epochs=10, batch=16, **chosen)
        head = open_folder(folder, runtime, name="tuned", version="1").estimator.head
        first_fold = head.fold_scores(head.towers.by_fold([each.text for each in EXAMPLES]))[:, 0]
        return np.var((labels - first_fold)[folds != 0]), np.var(labels - out_of_fold) / labels.var()

    (tuned, unexplained), (untuned, _) = errors(**recipe), errors(**{**recipe, "rate": 1e-8})

    assert tuned < 0.97 * untuned
    assert unexplained < 0.7


@pytest.mark.parametrize("kind", ["finetune", "roberta-svm"])
def test_no_fold_sees_its_own_labels(train, kind):
    held_out = np.array([each.fold == 0 for each in EXAMPLES])
    changed = [replace(each, label=9 - 2 * each.label) if each.fold == 0 else each for each in EXAMPLES]

    before, after = train(kind)[1], train(kind, changed)[1]

    np.testing.assert_allclose(after[held_out], before[held_out], atol=1e-5)
    assert np.abs(after - before)[~held_out].min() > 1e-3


def test_the_score_is_the_mean_of_an_rbf_svr_on_each_folds_vectors(train, runtime):
    folder, _ = train("roberta-svm")
    scorer = open_folder(folder, runtime, name="tuned", version="1")
    texts = [each.text for each in EXAMPLES]
    vectors = scorer.estimator.head.towers.by_fold([whole_piece(read(text)).cased for text in texts])
    labels, folds = np.array([[each.label, each.fold] for each in EXAMPLES]).T
    by_fold = []
    for fold in (0, 1):
        own, unit = vectors[folds != fold, fold], labels[folds != fold].std()
        svr = SVR(gamma=models.GAMMA / own.var(0).sum(), C=models.C * unit, epsilon=models.EPSILON * unit)
        by_fold.append(svr.fit(own, labels[folds != fold]).predict(vectors[:, fold]))

    assert [each["score"] for each in scorer.score(texts)] == pytest.approx(np.mean(by_fold, 0), abs=0.01)


def test_a_stopped_run_resumes_where_it_was_and_ends_the_same(train, runtime, tmp_path, monkeypatch):
    unbroken = train(rank=0, runtime=replace(runtime, cache=tmp_path / "other"))[1]
    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", 0)
    steps, step = [], tuning.Tuner._step
    monkeypatch.setattr(tuning.Tuner, "_step", lambda *given: (step(*given), steps.append(given[2])))

    def stop_in_the_second_fold(share):
        if len(steps) == 11:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(rank=0, progress=stop_in_the_second_fold)
    monkeypatch.setattr(Trunk, "__call__", None)
    resumed = train(rank=0)[1]

    assert steps == [*range(8), *range(10)]
    np.testing.assert_allclose(resumed, unbroken, atol=1e-5)


def test_roberta_svm_reuses_the_run_before_it_and_older_runs_go(train, runtime, monkeypatch):
    train(epochs=1)
    train()
    monkeypatch.setattr(tuning.Tuner, "run", None)

    train("roberta-svm")

    assert len(list((runtime.cache / "finetuning").glob("*/"))) == 1


def test_a_batch_that_does_not_fit_is_halved(train, runtime, tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "HEAD_DROPOUT", 0)
    roomy, forward, most = train()[1], Tower.forward, 2

    def cramped(tower, rows, offset=0):
        if len(rows) > most:
            raise torch.OutOfMemoryError
        return forward(tower, rows, offset)

    monkeypatch.setattr(Tower, "forward", cramped)
    np.testing.assert_allclose(train(runtime=replace(runtime, cache=tmp_path / "other"))[1], roomy, atol=2e-3)
    most = 0
    with pytest.raises(Refusal, match="too little free memory"):
        train(epochs=1)


def test_progress_rises_to_the_end(train):
    shares = []

    train(progress=shares.append)

    assert np.diff(shares).min() > -1e-9
    assert np.diff(shares).max() < 0.25
    assert shares[-1] == 1
