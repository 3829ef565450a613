"""Keeping the embeddings of stored texts, so that a retrain encodes only new ones.

Each encoder and backend has one SQLite file, which processes can share and a kill cannot damage.
It holds a digest of each text, never the text. It knows nothing of datasets, and may be on any host,
so the vectors of deleted texts leave it by expiring.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from itertools import batched
from pathlib import Path

import numpy as np

from scoring.encoders import preparation
from scoring.encoders.backends import open_encoder
from scoring.encoders.base import Embeddings
from scoring.encoders.source import EncoderSpec
from scoring.encoders.student import pinned
from scoring.errors import Refusal
from scoring.runtime import Runtime

KEPT_DAYS = 30
_STEP = 2000
"""How many texts are looked up, encoded and committed at a time. A kill loses no more."""
_LOCK_SECONDS = 120
_SCHEMA = """
    PRAGMA page_size = 32768;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS embeddings (digest BLOB PRIMARY KEY, numbers BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS uses (digest BLOB PRIMARY KEY, day INTEGER NOT NULL) WITHOUT ROWID;
"""

_texts_are_stored = ContextVar("texts_are_stored", default=False)


@contextmanager
def stored_texts() -> Iterator[None]:
    """Use the cache within this block and thread. What clients send for scoring must stay outside."""
    token = _texts_are_stored.set(True)
    try:
        yield
    finally:
        _texts_are_stored.reset(token)


def expire_embeddings(runtime: Runtime) -> None:
    """Erase the vectors that nothing has used for `KEPT_DAYS`. One of unknown age starts today."""
    for path in (runtime.cache / "embeddings").glob("*.sqlite3"):
        with _database(path) as database:
            database.execute("INSERT OR IGNORE INTO uses SELECT digest, ? FROM embeddings", [_today()])
            for table in ("embeddings", "uses"):
                database.execute(
                    f"DELETE FROM {table} WHERE digest IN (SELECT digest FROM uses WHERE day < ?)",
                    [_today() - KEPT_DAYS],
                )


class CachedEncoder:
    """An encoder that uses the cache within `stored_texts()`, and never elsewhere."""

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        self.spec = spec
        self._encoder = open_encoder(spec, runtime)
        self.backend = self._encoder.backend
        identity = json.dumps([pinned(spec), self.backend, preparation.FORMAT], sort_keys=True)
        self.path = runtime.cache / "embeddings" / f"{_digest(identity).hex()}.sqlite3"

    def encode(self, texts: Sequence[str]) -> Embeddings:
        if not _texts_are_stored.get():
            return self._encoder.encode(texts)
        rows = [row for step in batched(texts, _STEP) for row in self._rows(step)]
        numbers = np.frombuffer(b"".join(rows), dtype="<f4").reshape(len(texts), -1)
        return Embeddings(numbers[:, :-1], numbers[:, -1])

    def keep(self, texts: Sequence[str], embeddings: Embeddings) -> dict[bytes, bytes]:
        numbers = np.column_stack(embeddings).astype("<f4")
        rows = {_digest(text): row.tobytes() for text, row in zip(texts, numbers, strict=True)}
        with _database(self.path) as database:
            database.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows.items())
        return rows

    def _rows(self, texts: Sequence[str]) -> list[bytes]:
        digests = {text: _digest(text) for text in texts}
        query = f"SELECT digest, numbers FROM embeddings WHERE digest IN ({','.join('?' * len(digests))})"
        with _database(self.path) as database:
            database.executemany(
                "INSERT INTO uses VALUES (?, ?) "
                "ON CONFLICT (digest) DO UPDATE SET day = excluded.day WHERE day < excluded.day",
                [(digest, _today()) for digest in digests.values()],
            )
            rows = dict(database.execute(query, list(digests.values())))
        if new := [text for text, digest in digests.items() if digest not in rows]:
            rows |= self.keep(new, self._encoder.encode(new))
        return [rows[digests[text]] for text in texts]


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except (OSError, sqlite3.DatabaseError) as error:
        raise Refusal(
            f"Cannot use the embedding cache {path}: {error}. Delete that file, which loses "
            "nothing, or set READSCALE_CACHE to a writable folder with free space."
        ) from None


def _today() -> int:
    return int(time.time() // 86_400)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
