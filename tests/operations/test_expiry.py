"""The embedding cache lets go of texts that nothing uses."""

import sqlite3
from contextlib import closing
from dataclasses import replace

from scoring.encoders import cache
from scoring.encoders.source import EncoderSpec
from scoring.manifest import read_manifest


def test_unused_vectors_are_erased_and_used_ones_stay(tiny_model, settings, tmp_path, monkeypatch):
    encoder = cache.CachedEncoder(
        EncoderSpec(**read_manifest(tiny_model)["encoder"]), settings.READSCALE_RUNTIME
    )
    encoder.path = tmp_path / "embeddings" / "own.sqlite3"
    runtime = replace(settings.READSCALE_RUNTIME, cache=tmp_path)

    def on_day(day, texts=()):
        monkeypatch.setattr(cache, "_today", lambda: day)
        cache.expire_embeddings(runtime)
        with cache.stored_texts():
            return texts and encoder.encode(texts)

    vectors = [row.tobytes() for row in on_day(0, ["we go home.", "a deleted text.", "an older one."])[0]]
    with closing(sqlite3.connect(encoder.path)) as database, database:
        database.execute("DELETE FROM uses WHERE digest = ?", [cache._digest("an older one.")])

    def kept():
        return [vector in encoder.path.read_bytes() for vector in vectors]

    on_day(cache.KEPT_DAYS, ["we go home."])
    assert kept() == [True, True, True]
    on_day(cache.KEPT_DAYS + 1)
    assert kept() == [True, False, True]
    on_day(2 * cache.KEPT_DAYS + 1)
    assert kept() == [False, False, False]
