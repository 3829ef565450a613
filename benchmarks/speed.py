"""Time the starters beside readmepp's method, from text in to result out, and on a book and the command line.

readmepp runs a fine-tuned BERT-base in fp32, one sentence a call. This times that method on
google-bert/bert-base-uncased with an untrained six-way head, which does the same arithmetic.
"""

import statistics
from collections.abc import Callable
from pathlib import Path

import click

import readscale
from benchmarks import corpora
from benchmarks.harness import scratch_home, seconds
from readscale.cli.output import print_table

PEER = "google-bert/bert-base-uncased"
ROUNDS = 5
PEER_EVERY = 4
"""The slower models get every fourth sentence of a round."""


@click.command(help=__doc__)
@corpora.data_option
def main(data: Path) -> None:
    rows = [*sentence_rates(data), *book_times(data), *command_times()]
    print_table(["measure", "result", "target"], rows)


def readmepp_method() -> Callable[[list[str]], list[int]]:
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(PEER, num_labels=6).eval()

    @torch.inference_mode()
    def predict(texts: list[str]) -> list[int]:
        encoded = (tokenizer(text, return_tensors="pt", truncation=True) for text in texts)
        return [int(model(**each).logits.argmax()) + 1 for each in encoded]

    return predict


def sentence_rates(data: Path) -> list[list[str]]:
    """They take turns, and no sentence comes twice. The language is not given, so it is detected."""
    peer = readmepp_method()
    others = [each.text for each in corpora.readme(data, "val")]
    english = list(dict.fromkeys(each.text for each in corpora.readme(data, "train", "en")))
    peer(others[:3])
    readscale.score(others[::20])
    readscale.score(others[::50], "accurate")
    ours = theirs = accurate = their_count = 0.0
    for turn in range(ROUNDS):
        texts = english[turn::ROUNDS]
        theirs += seconds(peer, texts[::PEER_EVERY])
        their_count += len(texts[::PEER_EVERY])
        ours += seconds(readscale.score, texts)
        accurate += seconds(readscale.score, texts[::PEER_EVERY], "accurate")
    our_rate, their_rate = len(english) / ours, their_count / theirs
    mixed = [each.text for each in corpora.readme(data, "test")]
    singly = [seconds(readscale.score, [each.text]) for each in corpora.readme(data, "val", "en")]
    return [
        ["readmepp's method, English sentences a second", f"{their_rate:.1f}", ""],
        ["fast, English sentences a second", f"{our_rate:.0f}", ""],
        ["ratio", f"{our_rate / their_rate:.1f}", "at least 25"],
        ["accurate, English sentences a second", f"{their_count / accurate:.1f}", ""],
        [
            "fast, sentences a second in five languages",
            f"{len(mixed) / seconds(readscale.score, mixed):.0f}",
            "",
        ],
        ["fast, one English sentence a call, a second", f"{1 / statistics.mean(singly):.0f}", ""],
    ]


def book_times(data: Path) -> list[list[str]]:
    words = "\n\n".join(corpora.passages(data)).split(" ")
    return [
        [
            f"one text of {size:,} words",
            f"{seconds(readscale.score, ' '.join(words[size : 2 * size])):.1f} s",
            "",
        ]
        for size in (10_000, 100_000)
    ]


def command_times() -> list[list[str]]:
    with scratch_home() as home:
        return [
            [
                f"readscale {' '.join(call)}",
                f"{statistics.median(seconds(home.run, *call) for _ in range(5)):.2f} s",
                "",
            ]
            for call in (["--help"], ["score", "--text", "Hello there."])
        ]


if __name__ == "__main__":
    main()
