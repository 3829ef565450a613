import numpy as np
import pytest
import torch

from scoring.errors import Refusal
from scoring.pacing import watched
from scoring.rsrs.network import Network
from tests.rsrs.reference import causal_losses, losses_of, masked_losses, rsrs
from tests.rsrs.tiny import POSITIONS, save_language_model
from tests.tiny import made_up_examples

SENTENCE = "Oh, the well-fed dog is big, and 2 cats nap!"


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "distilbert", "electra", "gpt2", "llama"])
def test_losses_and_score_agree_with_the_plain_reference(make_rsrs, tmp_path, family):
    folder = save_language_model(tmp_path, family)
    expected = (causal_losses if family in ("gpt2", "llama") else masked_losses)(folder, SENTENCE)

    [result] = make_rsrs(folder).score([SENTENCE], ["en"])

    assert len(expected) == 10
    assert losses_of(result) == pytest.approx(expected, abs=1e-3)
    assert result["score"] == pytest.approx(rsrs(expected), abs=2e-3)
    assert (result["scale"], result["level"], result["interval"]) == ("rsrs", None, None)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return save_language_model(tmp_path_factory.mktemp("wide"), "bert", width=256)


def test_eight_bits_stay_close_to_the_reference_and_the_default_meets_it(make_rsrs, wide):
    expected = masked_losses(wide, SENTENCE)

    [quick], [exact] = (
        each.score([SENTENCE]) for each in (make_rsrs(wide, eight_bits=True), make_rsrs(wide))
    )

    assert losses_of(exact) == pytest.approx(expected, abs=1e-3)
    assert losses_of(quick) == pytest.approx(expected, rel=0.03)
    assert losses_of(quick) != losses_of(exact)


def test_a_score_does_not_depend_on_the_batch(make_rsrs, wide, tiny_causal):
    texts = [example.text for example in made_up_examples(36) if example.label < 3]
    for scorer in make_rsrs(wide, eight_bits=True), make_rsrs(tiny_causal):
        alone = [scorer.score([text])[0]["score"] for text in texts]

        assert [each["score"] for each in scorer.score(texts)] == pytest.approx(alone, abs=0.0011)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta", "distilbert", "gpt2", "llama"])
def test_the_padded_batches_of_a_gpu_change_no_loss(make_rsrs, tmp_path, family):
    scorer = make_rsrs(save_language_model(tmp_path, family))
    texts = ["A dog.", "The cat is big.", "Oh, my!", SENTENCE]
    unpadded = scorer.score(texts, ["en"] * 4)

    scorer.estimator._language_model("en")._network._pads = True

    for result, expected in zip(scorer.score(texts, ["en"] * 4), unpadded, strict=True):
        assert losses_of(result) == pytest.approx(losses_of(expected), abs=1e-3)


def test_a_document_is_the_mean_of_its_sentences(plain):
    first, second = "The dog is big.", "A cat naps on the mat."

    both, *alone = plain.score([f"{first} {second} {first}", first, second, first], ["en"] * 4)

    assert [each["score"] for each in both["sentences"]] == [each["score"] for each in alone]
    assert both["score"] == pytest.approx(np.mean([each["score"] for each in alone]), abs=1e-3)


def test_a_masked_word_of_a_long_sentence_sees_the_window_around_it(plain, tiny_masked):
    words = np.random.default_rng(0).choice(["the", "dog", "cat", "is", "big"], 150).tolist()
    room = POSITIONS - 4

    [result] = plain.score([" ".join(words)], ["en"])

    for word, start in (3, 0), (80, 50), (147, 150 - room):
        expected = masked_losses(tiny_masked, " ".join(words[start : start + room]))[word - start]
        assert result["words"][word]["loss"] == pytest.approx(expected, abs=1e-3)


def test_a_causal_model_carries_half_a_window_over(make_rsrs, tiny_causal):
    words = np.random.default_rng(0).choice(["the", "dog", "cat", "is", "big"], 100).tolist()

    [result] = make_rsrs(tiny_causal).score([" ".join(words)], ["en"])

    windows = [causal_losses(tiny_causal, " ".join(words[start:][:64])) for start in (0, 32, 64)]
    assert losses_of(result) == pytest.approx(windows[0] + windows[1][32:] + windows[2][32:], abs=1e-3)


def test_every_piece_of_a_word_longer_than_the_window_counts(plain):
    short, long = (losses_of(each)[1] for each in plain.score([f"A {'x' * n} dog." for n in (30, 90)]))

    assert long > 2 * short


def test_a_batch_is_halved_when_memory_runs_out(plain, monkeypatch):
    [expected], run = plain.score([SENTENCE]), Network._run

    def cramped(self, batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return run(self, batch)

    monkeypatch.setattr(Network, "_run", cramped)

    assert losses_of(plain.score([SENTENCE])[0]) == pytest.approx(losses_of(expected), abs=1e-3)


def test_scoring_can_be_stopped_inside_one_text(plain):
    def stop():
        raise InterruptedError

    with watched(stop), pytest.raises(InterruptedError):
        plain.score([SENTENCE])


def test_an_encoder_that_cannot_predict_words_is_refused(make_rsrs, tiny_encoder):
    with pytest.raises(Refusal, match="no weights for predicting words"):
        make_rsrs(tiny_encoder)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", '{"model_type": "t5"}', "encoder-decoder"),
        ("config.json", '{"model_type": "homemade"}', "Cannot load"),
        ("model.safetensors", "damaged", "Cannot load"),
    ],
)
def test_an_unusable_model_is_refused_with_the_cause(make_rsrs, tmp_path, name, content, message):
    (save_language_model(tmp_path, "bert") / name).write_text(content)

    with pytest.raises(Refusal, match=message):
        make_rsrs(tmp_path)
