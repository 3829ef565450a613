"""RSRS against minicons' masked-LM scorer on one model, and its memory at ReadMe++'s longest sentence.

minicons is in the `bench` extra, which `make bench` installs.
"""

import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks import corpora
from benchmarks.harness import scratch_home
from benchmarks.rsrs import LANGUAGES, MULTILINGUAL, RUNTIME, plain_rsrs, sample
from readscale.cli.output import print_table


def timed(work: Callable[[], object]) -> np.ndarray:
    """Seconds on the clock, and of processor time."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


@click.command(help=__doc__)
@corpora.data_option
@click.option("--encoder", metavar="ID", default=MULTILINGUAL, show_default=True)
@click.option(
    "--sample", "size", type=click.IntRange(1), default=3, show_default=True, help="Sentences a language."
)
def main(data: Path, encoder: str, size: int) -> None:
    longest = max(corpora.readme(data, "*"), key=lambda each: len(each.text) * (each.language != "en"))
    with scratch_home() as home:
        used = home.measure("score", "--model", "rsrs", "--lang", longest.language, "--text", longest.text)

    import torch
    from minicons.scorer import MaskedLMScorer

    torch.set_num_threads(RUNTIME.cores)
    examples = [each for language in LANGUAGES for each in sample(data, "val", language, size)]
    texts, languages = [each.text for each in examples], [each.language for each in examples]
    peer = MaskedLMScorer(encoder)
    peer.tokenizer.batch_encode_plus = peer.tokenizer  # minicons calls it, and transformers 5 dropped it.
    ours = {
        name: plain_rsrs(encoder, data, eight_bits=name != "default") for name in ("default", "eight bits")
    }
    peer.sequence_score("Warm up.")
    # One sentence a call is its quickest: a batch would be padded.
    seconds = {"minicons": timed(lambda: [peer.sequence_score(text) for text in texts])}
    scores = {}
    for name, scorer in ours.items():
        scorer.score(["Warm up."] * len(LANGUAGES), LANGUAGES)
        results = []
        seconds[f"rsrs, {name}"] = timed(lambda s=scorer, r=results: r.extend(s.score(texts, languages)))
        scores[name] = np.array([each["score"] for each in results])
    rows = [
        [name, f"{len(texts) / own[0]:.2f}", *(f"{ratio:.1f}" for ratio in seconds["minicons"] / own)]
        for name, own in seconds.items()
    ]
    print_table(["", "sentences a second", "times minicons (target 8)", "by processor time"], rows)
    moved = np.abs(scores["default"] - scores["eight bits"])
    click.echo(
        f"Eight bits move a score by {moved.mean():.2f} on average and {moved.max():.2f} at most; "
        f"the mean score is {scores['default'].mean():.1f}.\n"
        f"The built-in rsrs peaks at {used.megabytes / 1000:.1f} GB on {len(longest.text):,} characters "
        "(target: under 4)."
    )


if __name__ == "__main__":
    main()
