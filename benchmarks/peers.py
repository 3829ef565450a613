"""BERT-base with a six-way head, run as readmepp runs it and as an expert would.

The head is untrained and the encoder is not readmepp's own, but the arithmetic is the same.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic

from scoring.encoders.windows import longest_first

BERT = "google-bert/bert-base-uncased"
_BATCH_TOKENS = 512

Peer = Callable[[list[str]], list[int]]


def readmepp_method() -> Peer:
    """Full precision, one sentence a call."""
    tokenizer, model = _bert()

    @torch.inference_mode()
    def predict(texts: list[str]) -> list[int]:
        encoded = (tokenizer(text, return_tensors="pt", truncation=True) for text in texts)
        return [int(model(**each).logits.argmax()) + 1 for each in encoded]

    return predict


def batched_and_quantised() -> Peer:
    """ONNX Runtime's dynamic 8 bits, on batches of like length."""
    tokenizer, model = _bert()
    sample = tokenizer(["A dog.", "A big dog."], padding=True, return_tensors="pt")
    names, any_shape = ["input_ids", "attention_mask"], dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    inputs = tuple(sample[name] for name in names)
    graph = torch.onnx.export(model, inputs, dynamic_shapes=(any_shape,) * 2, verbose=False).model_proto
    del graph.graph.value_info[:]  # The quantiser infers shapes anew, and trips over these.
    with tempfile.TemporaryDirectory() as folder:
        quantize_dynamic(graph, Path(folder, "bert.onnx"), weight_type=QuantType.QInt8)
        session = onnxruntime.InferenceSession(Path(folder, "bert.onnx"))

    def predict(texts: list[str]) -> list[int]:
        ids, levels = tokenizer(texts, truncation=True)["input_ids"], np.zeros(len(texts), dtype=int)
        for batch in longest_first(list(map(len, ids)), _BATCH_TOKENS):
            padded = tokenizer.pad({"input_ids": [ids[index] for index in batch]}, return_tensors="np")
            levels[batch] = session.run(None, {name: padded[name] for name in names})[0].argmax(1) + 1
        return levels.tolist()

    return predict


def _bert() -> tuple[transformers.PreTrainedTokenizerBase, torch.nn.Module]:
    transformers.logging.set_verbosity_error()
    model = transformers.AutoModelForSequenceClassification.from_pretrained(BERT, num_labels=6)
    return transformers.AutoTokenizer.from_pretrained(BERT), model.eval()
