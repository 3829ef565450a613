"""Time the starters beside BERT-base, from text in to result out, and on a book and the command line."""

import gc
import statistics
import time
from collections import Counter
from functools import partial
from pathlib import Path

import click

import readscale
from benchmarks import corpora, peers
from benchmarks.harness import scratch_home, seconds
from readscale.cli.output import print_table

ROUNDS = 5
SLOW_EVERY = 4
"""The slower models get every fourth sentence of a round."""
READMEPP, EXPERT = "readmepp's method", "BERT-base, batched and quantised"
TARGETS = [("fast", READMEPP, 50), ("fast", EXPERT, 5), ("accurate", READMEPP, 3)]


@click.command(help=__doc__)
@corpora.data_option
def main(data: Path) -> None:
    rows = [*command_times(), *sentence_rates(data), *other_rates(data), *book_times(data)]
    print_table(["measure", "result", "target"], rows)


def sentence_rates(data: Path) -> list[list[str]]:
    """They take turns, and no sentence comes twice. The language is not given, so it is detected."""
    runners = {
        READMEPP: peers.readmepp_method(),
        EXPERT: peers.batched_and_quantised(),
        "fast": readscale.score,
        "accurate": partial(readscale.score, model="accurate"),
    }
    english = list(dict.fromkeys(each.text for each in corpora.readme(data, "train", "en")))
    for run in runners.values():
        run([each.text for each in corpora.readme(data, "val")[::50]])
    gc.collect()  # Building the peers leaves a full collection due, which would fall in some turn.
    counts, times = Counter[str](), dict.fromkeys(runners, 0.0)
    for turn in range(ROUNDS):
        for name, run in runners.items():
            texts = english[turn::ROUNDS][:: 1 if name == "fast" else SLOW_EVERY]
            counts[name] += len(texts)
            time.sleep(0.2)  # ONNX Runtime's threads spin on after a turn, and would take from the next.
            times[name] += seconds(run, texts)
    rates = {name: counts[name] / times[name] for name in runners}
    return [
        *([f"{name}: English sentences a second", f"{rate:.1f}", ""] for name, rate in rates.items()),
        *([f"{a} against {b}", f"{rates[a] / rates[b]:.1f} times", f"{times}"] for a, b, times in TARGETS),
    ]


def other_rates(data: Path) -> list[list[str]]:
    mixed = [each.text for each in corpora.readme(data, "test")]
    singly = [seconds(readscale.score, [each.text]) for each in corpora.readme(data, "val", "en")]
    return [
        ["fast: five languages mixed, a second", f"{len(mixed) / seconds(readscale.score, mixed):.0f}", ""],
        ["fast: one English sentence a call, a second", f"{1 / statistics.mean(singly):.0f}", ""],
    ]


def book_times(data: Path) -> list[list[str]]:
    words = "\n\n".join(each.text for each in corpora.clear(data, "test")).split(" ")
    return [
        [
            f"one text of {size:,} words",
            f"{seconds(readscale.score, ' '.join(words[size : 2 * size])):.1f} s",
            target,
        ]
        for size, target in ((10_000, ""), (100_000, "20 s"))
    ]


def command_times() -> list[list[str]]:
    rows = []
    with scratch_home() as home:
        for call, target in (["--help"], "0.3 s"), (["score", "--text", "Hello there."], "2.5 s"):
            usage = sorted(home.measure(*call) for _ in range(5))[2]
            rows.append(
                [f"readscale {' '.join(call)}", f"{usage.seconds:.2f} s; {usage.megabytes:.0f} MB", target]
            )
    return rows


if __name__ == "__main__":
    main()
