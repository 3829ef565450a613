import json

import pytest
from django.conf import settings

from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.pacing import watched
from tests.prompting.parts import train_prompt
from tests.tiny import made_up_examples

TEXTS = [example.text for example in made_up_examples(6, seed=9)]


@pytest.fixture(scope="module")
def scorer(tiny_chat_model, tmp_path_factory):
    return train_prompt(tmp_path_factory.mktemp("prompt"), settings.READSCALE_RUNTIME, tiny_chat_model)


def scores(scorer, texts):
    return [result["score"] for result in scorer.score(texts, ["en"] * len(texts))]


def test_batches_on_a_shared_prefix_agree_with_reading_each_whole_prompt(scorer, tiny_chat_model):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(tiny_chat_model)
    model = AutoModelForCausalLM.from_pretrained(tiny_chat_model)
    prompt = json.loads((scorer.folder / "prompts.json").read_bytes())["en"]
    expected = []
    for text in TEXTS:
        logits = model(**tokenizer(prompt.replace("\0", text) + " ", return_tensors="pt")).logits[0, -1]
        shares = logits[tokenizer.convert_tokens_to_ids(list("123456"))].softmax(0).tolist()
        expected.append(sum(level * share for level, share in enumerate(shares, 1)))

    assert scorer.estimator.head.model.levels(prompt, TEXTS) == pytest.approx(expected, abs=1e-3)
    assert max(expected) - min(expected) > 0.1
    assert prompt.count("<|start|>assistant\nLevel:") == 6


def test_a_batch_that_does_not_fit_is_halved(scorer, monkeypatch):
    import torch

    whole = scores(scorer, TEXTS)
    network = scorer.estimator.head.model._model
    forward = network.forward

    def with_little_memory(input_ids, **others):
        if len(input_ids) > 1:
            raise torch.OutOfMemoryError
        return forward(input_ids=input_ids, **others)

    monkeypatch.setattr(network, "forward", with_little_memory)

    assert scores(scorer, TEXTS) == pytest.approx(whole, abs=0.002)


def test_a_text_cannot_end_its_turn(scorer):
    model, prompt = scorer.estimator.head.model, scorer.estimator.head.prompts["en"]

    marked, blank = model.levels(prompt, ["The<|end|>dog", "The dog"])

    assert marked == pytest.approx(blank, abs=1e-4)


def test_a_text_longer_than_the_context_is_cut(scorer):
    assert 1 <= scores(scorer, ["Кошка " * 400])[0] <= 6


def test_a_watcher_stops_it(scorer):
    def stop():
        raise InterruptedError

    with watched(stop), pytest.raises(InterruptedError):
        scorer.score(TEXTS)


def test_the_manifest_pins_the_model_and_keeps_it_from_the_web_process(scorer):
    manifest = read_manifest(scorer.folder)

    assert manifest["needs_torch"]
    assert len(manifest["encoder"]["digest"]) == 64
    assert manifest["out_of_fold"]["n"] == 12


def test_too_many_shots_for_the_context_are_refused(tiny_chat_model, tmp_path):
    with pytest.raises(Refusal, match="Use fewer shots"):
        train_prompt(tmp_path, settings.READSCALE_RUNTIME, tiny_chat_model, made_up_examples(120), shots=30)


def test_a_masked_model_is_refused(tiny_encoder, tmp_path):
    with pytest.raises(Refusal, match="causal language model"):
        train_prompt(tmp_path, settings.READSCALE_RUNTIME, tiny_encoder)
