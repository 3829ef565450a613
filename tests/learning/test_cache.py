import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from scoring.catalog import open_folder
from scoring.encoders.backends import open_encoder
from scoring.encoders.cache import CachedEncoder, stored_texts
from scoring.encoders.source import EncoderSpec
from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

TEXTS = ["we go home.", "the secret dog is big.", "we go home."]

HALF_A_WRITE = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.execute("UPDATE embeddings SET numbers = zeroblob(500000)")
os._exit(9)
"""


@pytest.fixture
def spec(tiny_model):
    return EncoderSpec(**read_manifest(tiny_model)["encoder"])


@stored_texts()
def encode(spec, runtime, texts=TEXTS):
    return np.column_stack(CachedEncoder(spec, runtime).encode(texts))


def test_a_retrain_encodes_only_new_texts(tiny_encoder, runtime, encoded, tmp_path_factory):
    def train(examples):
        options = Options(encoder=str(tiny_encoder))
        return train_model("embedding-svm", examples, tmp_path_factory.mktemp("version"), options, runtime)

    examples = made_up_examples(42)
    train(examples[:40])
    encoded.clear()
    train(examples)

    assert encoded == [example.text.lower() for example in examples[40:]]


def test_it_gives_what_the_encoder_gives_and_keeps_no_text(spec, runtime):
    plain = np.column_stack(open_encoder(spec, runtime).encode(TEXTS))

    for _ in range(2):
        np.testing.assert_allclose(encode(spec, runtime), plain, atol=1e-6)
    assert b"secret" not in CachedEncoder(spec, runtime).path.read_bytes()


def test_what_another_thread_scores_meanwhile_is_not_kept(tiny_model, runtime):
    scorer = open_folder(tiny_model, runtime, name="tiny", version="1")

    with stored_texts(), ThreadPoolExecutor() as pool:
        pool.submit(scorer.score, TEXTS).result()
    scorer.score(TEXTS)

    assert not (runtime.cache / "embeddings").exists()


def test_another_revision_or_backend_shares_nothing(spec, runtime, encoded, monkeypatch):
    encode(spec, runtime)
    encode(replace(spec, revision="another"), runtime)
    monkeypatch.setattr(open_encoder(spec, runtime), "backend", "cuda-fp32")
    encode(spec, runtime)

    assert encoded == TEXTS[:2] * 3


def test_writers_can_overlap(spec, runtime):
    texts = [example.text.lower() for example in made_up_examples(30)]

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: encode(spec, runtime, texts), range(6)))

    np.testing.assert_allclose(answers, [encode(spec, runtime, texts)] * 6, atol=1e-6)


def test_a_process_that_dies_in_a_write_does_no_harm(spec, runtime, encoded):
    before, path = encode(spec, runtime), CachedEncoder(spec, runtime).path
    subprocess.run([sys.executable, "-c", HALF_A_WRITE, path], check=False)
    encoded.clear()

    assert path.stat().st_size > 500_000
    np.testing.assert_array_equal(encode(spec, runtime), before)
    assert not encoded


def test_a_damaged_cache_is_refused_with_the_remedy(spec, runtime):
    encode(spec, runtime)
    CachedEncoder(spec, runtime).path.write_bytes(b"not a database" * 100)

    with pytest.raises(Refusal, match="Delete that file"):
        encode(spec, runtime)
