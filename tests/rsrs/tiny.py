"""Small language models with random weights."""

import string

import pytest

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
LETTERS = [*string.ascii_letters, *"éèà"]
PIECES = [*SPECIAL, *".,-'!", "the", "dog", "cat", "is", "big", *LETTERS, *(f"##{each}" for each in LETTERS)]
POSITIONS = 66


def save_language_model(folder, family, width=32):
    """`family` is a model type of transformers. All read with one tokenizer, which spells most words out."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    causal = family in ("gpt2", "llama")
    tokenizer = Tokenizer(models.WordPiece({piece: id for id, piece in enumerate(PIECES)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    if not causal:
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    shape = {"hidden_size": width, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(PIECES),
        max_position_embeddings=POSITIONS,
        initializer_range=1.2 / width**0.5,
        **shape,
        **({"hidden_dim": 64} if family == "distilbert" else {}),
        pad_token_id=0,
        bos_token_id=2,
        eos_token_id=3,
    )
    torch.manual_seed(0)
    loader = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForMaskedLM
    loader.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_masked(tmp_path_factory):
    return save_language_model(tmp_path_factory.mktemp("masked"), "bert")


@pytest.fixture(scope="session")
def tiny_causal(tmp_path_factory):
    return save_language_model(tmp_path_factory.mktemp("causal"), "gpt2")
