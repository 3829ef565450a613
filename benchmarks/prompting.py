"""Measure `prompt` by its number of shots and of domains, on a sample of ReadMe++'s English test file."""

import os
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks import corpora
from readscale.cli.output import print_table
from scoring.catalog import open_folder
from scoring.evaluation.metrics import measure
from scoring.prompting.settings import FEWEST_TRIALS
from scoring.runtime import Runtime
from scoring.training.examples import Example
from scoring.training.options import Options
from scoring.training.train import train_model

SHOTS_AND_DOMAINS = [(0, 1), (2, 2), (4, 4), (8, 8), (16, 16), (8, 1), (8, 2), (8, 4)]
PAPER = {"GPT-4": 0.736, "GPT-3.5": 0.721, "Llama 3.1 8B": 0.720, "Aya 23 8B": 0.691, "Llama 2 7B": 0.581}
"""English, five shots, whole levels. Read from the plots of Naous et al. (2024)."""


@click.command(help=__doc__)
@corpora.data_option
@click.option("--encoder", help="The language model.  [default: that of the kind]")
@click.option("--endpoint", is_flag=True, help="Ask the endpoint in READSCALE_PROMPT_URL.")
@click.option("--sample", default=60, show_default=True, help="Test sentences for the sweep.")
@click.option("--draws", default=2, show_default=True, help="Draws of demonstrations for each row.")
def main(data: Path, encoder: str | None, endpoint: bool, sample: int, draws: int) -> None:
    train, test = corpora.readme(data, "train", "en"), corpora.readme(data, "test", "en")
    some = random.Random(0).sample(test, min(sample, len(test)))

    def run(texts: list[Example], seed: int, **settings: int) -> dict[str, float]:
        options = Options(encoder=encoder, seed=seed, settings={"endpoint": endpoint, **settings})
        figures = prompted(train, texts, options)
        click.echo(f"{settings}, seed {seed}: {figures}", err=True)
        return figures

    rows = []
    for shots, domains in SHOTS_AND_DOMAINS:
        settings = {"shots": shots, "domains": domains, "trials": FEWEST_TRIALS}
        each = [run(some, seed, **settings)["pearson"] for seed in range(draws if shots else 1)]
        shown = ", ".join(f"{r:.2f}" for r in each)
        rows.append([str(shots), str(domains) if shots else "", f"{np.mean(each):.2f}", shown])
    rows.append(["length in words", "", f"{length_baseline(some):.2f}", ""])
    print_table(["shots", "domains", f"r on {len(some)} sentences", "by draw"], rows)

    default = run(test, 0)
    rows = [["prompt, default settings", f"{default['pearson']:.3f}", f"{default['pearson_levels']:.3f}"]]
    rows += [["length in words", f"{length_baseline(test):.3f}", ""]]
    rows += [[f"paper: {name}", "", f"{r:.3f}"] for name, r in PAPER.items()]
    print_table([f"five shots, {len(test)} sentences", "r", "r of whole levels"], rows)


def prompted(train: list[Example], test: list[Example], options: Options) -> dict[str, float]:
    runtime = Runtime.from_variables(os.environ)
    with TemporaryDirectory() as folder:
        train_model("prompt", train, Path(folder), options, runtime)
        scorer = open_folder(Path(folder), runtime, name="prompt", version="1")
        results = scorer.score([each.text for each in test], ["en"] * len(test))
    pairs = np.array(
        [(each.label, result["score"]) for each, result in zip(test, results, strict=True)], float
    )
    labels, scores = pairs[np.isfinite(pairs[:, 1])].T
    return measure(labels, scores, levels=True)


def length_baseline(test: list[Example]) -> float:
    return np.corrcoef([each.label for each in test], [len(each.text.split()) for each in test])[0, 1]


if __name__ == "__main__":
    main()
