"""RSRS in the plainest way: a whole forward pass for each word, or for each token."""

import math
import re

import torch
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM


def masked_losses(folder, sentence, mask="[MASK]"):
    model = AutoModelForMaskedLM.from_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    encoding, losses = tokenizer.encode(sentence), []
    for pieces in _pieces(encoding, sentence):
        ids = [tokenizer.token_to_id(mask) if at in pieces else id for at, id in enumerate(encoding.ids)]
        predicted = _predict(model, ids)
        losses.append(-sum(predicted[at, encoding.ids[at]].item() for at in pieces))
    return losses


def causal_losses(folder, sentence):
    model = AutoModelForCausalLM.from_pretrained(folder)
    encoding = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(sentence)
    start, ids = [model.config.bos_token_id], encoding.ids
    return [
        -sum(_predict(model, start + ids[:at])[-1, ids[at]].item() for at in pieces)
        for pieces in _pieces(encoding, sentence)
    ]


def rsrs(losses):
    return sum(math.sqrt(rank) * loss for rank, loss in enumerate(sorted(losses), 1)) / len(losses)


def losses_of(result):
    return [word["loss"] for word in result["words"]]


def _pieces(encoding, sentence):
    words = re.finditer(r"[^\W\d]+", sentence)
    return [{encoding.char_to_token(at) for at in range(*word.span())} for word in words]


def _predict(model, ids):
    with torch.no_grad():
        return model(torch.tensor([ids])).logits[0].log_softmax(-1)
