from dataclasses import replace

import pytest
from django.conf import settings

from scoring.encoders.base import Encoder
from tests.tiny import store_texts


@pytest.fixture
def runtime(tiny_model, tmp_path):
    """Has the tiny encoder prepared, and no embeddings yet."""
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "encoders").symlink_to(settings.READSCALE_RUNTIME.cache / "encoders")
    return replace(settings.READSCALE_RUNTIME, cache=cache)


@pytest.fixture
def encoded(tiny_model, monkeypatch):
    """Every text that goes through an encoder."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, given: texts.extend(given) or encode(self, given))
    return texts


@pytest.fixture
def add_texts(dataset):
    """Store examples as texts. Only those that are `labelled` get their label."""

    def add(examples, labelled=False, **fields):
        return store_texts(
            dataset, examples, [each.label if labelled else None for each in examples], **fields
        )

    return add
