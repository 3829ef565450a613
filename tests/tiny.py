"""A small encoder with random weights and a model trained on it, so that tests need no download."""

import random
import shutil
import string

import pytest
from django.conf import settings

from annotations.models import Text
from scoring.catalog import open_folder
from scoring.training.examples import Example
from scoring.training.options import Options
from scoring.training.train import train_model
from workers.services.versions import add_version, stored

PLAIN = {
    "en": "the dog cat is big we go home see you my red eat",
    "fr": "le un chat est grand nous va la mer",
}
RARE = {
    "en": "notwithstanding jurisprudence heterogeneous epistemology ramifications ostensibly",
    "fr": "nonobstant jurisprudence hétérogène épistémologie ramifications prétendument",
}


def made_up_examples(count, seed=0):
    """Strings of words whose label rises with their length and their share of rare words."""
    chance = random.Random(seed)
    examples = []
    for index in range(count):
        level, language = index % 6 + 1, ("en", "fr")[index // 6 % 2]
        words = chance.choices(PLAIN[language].split(), k=3 + level)
        words += chance.choices(RARE[language].split(), k=2 * (level - 1))
        chance.shuffle(words)
        examples.append(Example(" ".join(words).capitalize() + ".", language, level))
    return examples


def publish_version(name, folder, **fields):
    with stored(name, folder) as files:
        return add_version(name, files, **fields)


def store_texts(dataset, examples, labels, **fields):
    return Text.objects.bulk_create(
        Text(
            dataset=dataset,
            content=each.text,
            language=each.language,
            imported_label=label,
            label=label,
            **fields,
        )
        for each, label in zip(examples, labels, strict=True)
    )


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("encoder")
    letters = [*string.ascii_lowercase, *"éèà"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ".", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({piece: id for id, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=128, initializer_range=0.2, **shape)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    options = Options(encoder=str(tiny_encoder))
    train_model("embedding-svm", made_up_examples(120), folder, options, settings.READSCALE_RUNTIME)
    return folder


@pytest.fixture(scope="session")
def tiny_scorer(tiny_model):
    return open_folder(tiny_model, settings.READSCALE_RUNTIME, name="tiny", version="1")


@pytest.fixture
def publish(db, tiny_model, tmp_path):
    """Publish a copy of the tiny model under a name."""
    return lambda name: publish_version(name, shutil.copytree(tiny_model, tmp_path / "finished"))
