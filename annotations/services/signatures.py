"""A text's signature: a Bloom filter of the runs of three characters in its words, without their case.

A text that holds a string has every bit of that string's signature, so a search reads only such texts.
The databases' own trigram indexes would take about as long to fill as all the rest of an import.
Signatures are stored, so a change here needs a migration.
"""

from collections.abc import Sequence

import numpy as np

SIGNATURE = tuple(f"signature_{number}" for number in range(8))
"""The fields of a text that hold it, 64 bits each."""

_BITS = 64 * len(SIGNATURE)
_LONGEST = 10_000  # A longer text would set nearly every bit anyway.
_SCATTER = np.uint32(0x9E3779B1)


def signatures(texts: Sequence[str]) -> list[list[int]]:
    # The capital of a dotless i is I, so a search takes the two for one letter.
    folded = [text.casefold().replace("ı", "i") if len(text) <= _LONGEST else "" for text in texts]
    codes = np.frombuffer(" ".join([*folded, "  "]).encode("utf-32-le", "surrogatepass"), "<u4")
    solid = codes > ord(" ")
    in_word = solid[:-2] & solid[1:-1] & solid[2:]
    hashes = (((codes[:-2] * _SCATTER + codes[1:-1]) * _SCATTER + codes[2:]) * _SCATTER)[in_word]
    hashes = (hashes ^ hashes >> 15) * _SCATTER
    starts = np.repeat(np.arange(len(texts)) * _BITS, [len(text) + 1 for text in folded])[in_word]
    bits = np.repeat([len(text) > _LONGEST for text in texts], _BITS).astype(bool)
    for shift in (14, 23):
        bits[starts + (hashes >> shift & _BITS - 1)] = True
    return np.packbits(bits).view("<i8").reshape(-1, len(SIGNATURE)).tolist()


def text_signatures(texts: Sequence[tuple[str, str]]) -> list[list[int]]:
    """From each text's content and external id, which are what a search looks at."""
    return signatures([f"{content} {external_id}" for content, external_id in texts])
