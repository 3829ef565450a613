import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.training import correcting
from scoring.training.examples import Base
from scoring.training.options import Options
from scoring.training.seen import read_seen, text_digests
from scoring.training.train import train_model
from tests.tiny import made_up_examples

RUNTIME = settings.READSCALE_RUNTIME


def rated(count, seed, language="en", shift=1):
    """By a team that finds texts `shift` levels harder, within the scale."""
    examples = [each for each in made_up_examples(count * 3, seed) if each.language == language]
    return [replace(each, label=each.label + shift) for each in examples if 2 <= each.label <= 5][:count]


def scores(scorer, examples):
    results = scorer.score([each.text for each in examples], [each.language for each in examples])
    return np.array([result["score"] for result in results])


def rmse(scorer, examples):
    return np.sqrt(np.mean((scores(scorer, examples) - [each.label for each in examples]) ** 2))


@pytest.fixture
def correct(tiny_model, tmp_path_factory):
    def train(examples, base=tiny_model, kind="embedding-svm", documents=None, **options):
        folder = tmp_path_factory.mktemp("corrected")
        given = {"base": Base(base, "old", "7"), "documents": documents}
        train_model(kind, examples, folder, Options(**options), RUNTIME, **given)
        return open_folder(folder, RUNTIME, name="team", version="1")

    return train


@pytest.fixture
def base_copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "base")


def test_twenty_ratings_move_it_to_the_teams_standard(correct, tiny_scorer):
    new = rated(60, seed=2)

    assert rmse(correct(rated(20, seed=1)), new) < 0.5 * rmse(tiny_scorer, new)


def test_a_language_without_ratings_keeps_its_whole_result(correct, tiny_scorer):
    french = [each.text for each in rated(8, seed=2, language="fr")]
    team = correct(rated(40, seed=1) + rated(2, seed=1, language="fr"))

    for ours, theirs in zip(
        team.score(french, ["fr"] * 8), tiny_scorer.score(french, ["fr"] * 8), strict=True
    ):
        assert ours == theirs | {"model": "team"}


def test_a_language_that_only_the_ratings_have_is_no_longer_flagged(correct):
    team = correct([replace(each, language="de") for each in rated(20, seed=1)])

    assert team.score(["Wir gehen heute nach Hause."], ["de"])[0]["flags"] == []
    assert set(read_manifest(team.folder)["languages"]) == {"de", "en", "fr"}


def test_a_document_moves_as_its_sentences_do_and_is_not_stretched_again(correct, tiny_scorer):
    team, sentences = correct(rated(40, seed=1)), [each for each in rated(60, seed=2) if each.label == 4]
    document = [replace(sentences[0], text=" ".join(each.text for each in sentences))]

    moved = np.mean(scores(team, sentences) - scores(tiny_scorer, sentences))

    assert moved > 0.3
    assert scores(team, document) - scores(tiny_scorer, document) == pytest.approx(moved, abs=0.05)


def test_ratings_of_passages_correct_passages(correct, tiny_scorer):
    def passages(seed):
        examples = sorted(rated(120, seed, shift=0), key=lambda each: each.label)
        runs = [examples[start : start + 6] for start in range(0, 120, 6)]
        return [replace(run[0], text=" ".join(each.text for each in run)) for run in runs]

    assert rmse(correct(passages(1)), passages(2)) < 0.5 * rmse(tiny_scorer, passages(2))


def test_its_interval_holds_most_new_labels_of_noisy_raters(correct):
    noise = iter(np.random.default_rng(0).normal(0, 0.8, 400))
    noisy = [replace(each, label=np.clip(each.label + next(noise), 1, 6)) for each in rated(400, seed=1)]

    results = correct(noisy[:150]).score([each.text for each in noisy[150:]], ["en"] * 250)

    inside = [
        own["interval"][0] <= each.label <= own["interval"][1]
        for own, each in zip(results, noisy[150:], strict=True)
    ]
    assert 0.72 < np.mean(inside) < 0.92


def test_the_bases_own_labels_do_not_flatter_it(correct, tiny_model):
    team = correct(made_up_examples(120))
    manifest, usual = read_manifest(team.folder), read_manifest(tiny_model)

    assert manifest["base"]["out_of_fold"]["rmse"] == pytest.approx(usual["out_of_fold"]["rmse"], abs=0.02)
    assert manifest["out_of_fold"]["rmse"] > rmse(team, made_up_examples(240, seed=1))


def test_a_base_that_learnt_the_labels_and_kept_no_record_is_refused(correct, base_copy):
    (base_copy / "seen.safetensors").unlink()
    manifest = read_manifest(base_copy)
    manifest["out_of_fold"]["rmse"] = 0.7
    (base_copy / "manifest.json").write_text(json.dumps(manifest))

    with pytest.raises(Refusal, match="has learnt these labels already"):
        correct(made_up_examples(120), base_copy)
    assert correct(rated(20, seed=1), base_copy).folder


def test_its_folder_stands_alone_and_remembers_its_base(correct, base_copy, tmp_path):
    (base_copy / "manifest.json").write_text(json.dumps(read_manifest(base_copy) | {"needs_torch": True}))
    examples = rated(20, seed=1)
    team = correct(examples, base_copy)
    shutil.rmtree(base_copy)
    moved = shutil.move(team.folder, tmp_path / "moved")

    assert list(scores(open_folder(moved, RUNTIME, name="a", version="1"), examples)) == list(
        scores(team, examples)
    )
    manifest = read_manifest(moved)
    assert (manifest["base"]["name"], manifest["base"]["version"], manifest["needs_torch"]) == (
        "old",
        "7",
        True,
    )
    assert np.isin(
        text_digests(each.text for each in examples + made_up_examples(120)), read_seen(moved)
    ).all()


def test_it_encodes_a_text_once_and_scores_it_alike_in_any_batch(correct, encoded):
    examples = rated(20, seed=1)
    team = correct(examples)
    encoded.clear()

    together = scores(team, examples)

    assert sorted(encoded) == sorted(each.text.lower() for each in examples)
    assert [scores(team, [each])[0] for each in examples] == pytest.approx(together, abs=0.005)


def test_correcting_a_correction_keeps_what_it_knew_and_grows_no_chain(correct, monkeypatch):
    monkeypatch.setattr(correcting, "CENTRES", 40)
    english, french = rated(40, seed=9), rated(40, seed=9, language="fr", shift=-1)
    first = team = correct(rated(30, seed=1))
    for seed in range(2, 6):
        team = correct(rated(30, seed, "fr", shift=-1), team.folder)

    assert not (team.folder / "base" / "base").exists()
    assert len(team.estimator.shifts.support) <= 80
    assert np.abs(scores(team, english) - scores(first, english)).mean() < 0.06
    assert rmse(team, french) < 0.5 * rmse(first, french)


def test_labels_that_cover_a_corrections_texts_replace_it(correct):
    examples, new = rated(40, seed=1), rated(10, seed=2)

    again = correct(examples, correct(examples[:25]).folder)

    assert scores(again, new) == pytest.approx(scores(correct(examples), new), abs=0.002)


def test_a_label_with_little_weight_counts_for_little(correct):
    doubtful = [replace(each, weight=0.02) for each in rated(20, seed=2, shift=-1)]

    assert rmse(correct(rated(20, seed=1) + doubtful), rated(40, seed=3)) < 0.5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"examples": rated(19, seed=1)}, "at least 20 different"),
        ({"examples": [replace(each, label=3) for each in rated(20, seed=1)]}, "every label is 3"),
        ({"examples": [replace(each, fold=0) for each in rated(20, seed=1)]}, "more paragraphs"),
        ({"base": None}, "is a formula"),
        ({"scale": "ease"}, "is on the cefr scale"),
        ({"kind": "finetune"}, "Only embedding-svm"),
        ({"documents": rated(20, seed=2)}, "keeps its base's document levels"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(correct, given, message):
    with pytest.raises(Refusal, match=message):
        correct(**{"examples": rated(20, seed=1), **given})


def test_on_the_ease_scale_the_percentile_is_among_the_teams_labels(correct, tiny_encoder, tmp_path):
    def on_ease(examples, shift):
        return [replace(each, label=shift - each.label) for each in examples]

    train_model(
        "embedding-svm",
        on_ease(made_up_examples(60), 0),
        tmp_path,
        Options("ease", str(tiny_encoder)),
        RUNTIME,
    )
    team, new = correct(on_ease(rated(40, seed=1), 20), tmp_path, scale="ease"), on_ease(rated(4, seed=2), 20)

    assert rmse(team, new) < 0.7
    assert team.score([new[-1].text], ["en"])[0]["percentile"] < 30
