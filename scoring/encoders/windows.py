"""Cutting texts into windows of token ids that fit an encoder."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tokenizers import Tokenizer

Window = list[int]


class WindowCutter:
    def __init__(self, folder: Path) -> None:
        positions = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings", 512)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "<s>" in a user's text is text
        # What does not fit overflows into further windows. RoBERTa reserves two positions.
        self._tokenizer.enable_truncation(min(positions - 2, 512))

    def __call__(self, texts: Sequence[str]) -> tuple[list[Window], list[int]]:
        """The windows of all the texts, and where each text's begin among them."""
        windows: list[Window] = []
        starts = []
        for encoding in self._tokenizer.encode_batch_fast(list(texts)):
            starts.append(len(windows))
            windows += [window.ids for window in (encoding, *encoding.overflowing)]
        return windows, starts


def longest_first(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Positions in batches that hold about this many tokens once they are padded."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    done = 0
    while done < len(order):
        batch = order[done : done + max(tokens // lengths[order[done]], 1)]
        done += len(batch)
        yield batch


def of_one_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Positions in batches that hold up to this many tokens and need no padding, the longest first."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    for length, group in groupby(order, lengths.__getitem__):
        alike = list(group)
        count = -(-len(alike) // max(tokens // length, 1))
        yield from (alike[start::count] for start in range(count))
