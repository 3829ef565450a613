"""How far CEFR-SP ratings cut the starter's error, with texts dealt at random and by expected gain.

Ratings come from CEFR-SP's train files. Errors are measured on its dev files, on which no setting was chosen.
"""

import json
import os
import random
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
import numpy as np
from scipy import stats

from benchmarks import corpora
from scoring.catalog import DEFAULT_MODEL, STARTERS, open_built_in, open_folder
from scoring.encoders.cache import CachedEncoder, stored_texts
from scoring.runtime import Runtime, ignore_progress
from scoring.scorers.base import Scorer
from scoring.scorers.embedding_svm import usual_encoder
from scoring.scorers.features import described_once
from scoring.text.cleaning import plain
from scoring.training.examples import CORRECTING, Base, Example
from scoring.training.gain import CANDIDATES, most_gainful, with_random_share
from scoring.training.options import Options
from scoring.training.train import train_model

SIZES = (25, 50, 100, 200, 500, 1000, 2000)
STARTER = Base(STARTERS / DEFAULT_MODEL, DEFAULT_MODEL, "starter")


@click.command(help=__doc__)
@corpora.data_option
@click.option("--seeds", default=10, show_default=True, type=click.IntRange(2), help="How many campaigns.")
@click.option("--most", default=SIZES[-1], show_default=True, help="The most ratings.")
@click.option("--keep", type=click.Path(path_type=Path), help="A file of finished campaigns, to resume from.")
@stored_texts()
@described_once()
def main(data: Path, seeds: int, most: int, keep: Path | None) -> None:
    runtime, others = Runtime.from_variables(os.environ), corpora.cefr_sp(data, "val")
    measured = {plain(each.text) for each in others}
    texts = [each for each in corpora.cefr_sp(data, "train") if plain(each.text) not in measured]
    sizes = [size for size in SIZES if size <= most]
    runs = json.loads(keep.read_text()) if keep and keep.exists() else []
    for seed in range(len(runs), seeds):
        queue = random.Random(seed).sample(texts, len(texts))
        orders = queue, list(islice(_by_gain(queue, runtime), sizes[-1]))
        runs.append([[_corrected(order[:size], others, runtime) for size in sizes] for order in orders])
        click.echo(f"Campaign {seed + 1} of {seeds} is done.", err=True)
        if keep:
            keep.write_text(json.dumps(runs))
    _show(sizes, np.array(runs[:seeds]), _errors(open_built_in(DEFAULT_MODEL, runtime), others))


def _by_gain(queue: list[Example], runtime: Runtime) -> Iterator[Example]:
    """As a campaign deals them, but chosen anew only once each choice is used up."""
    encoder, waiting = CachedEncoder(usual_encoder(STARTER.folder), runtime), dict(enumerate(queue))
    rated: list[str] = []
    while waiting:
        ids = list(waiting)[:CANDIDATES]
        best = most_gainful([waiting[each].text for each in ids], rated, "en", encoder, ignore_progress)
        for each in with_random_share([ids[position] for position in best], ids):
            rated.append(waiting[each].text)
            yield waiting.pop(each)


def _corrected(rated: list[Example], others: list[Example], runtime: Runtime) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        train_model(CORRECTING, rated, Path(folder), Options(), runtime, base=STARTER)
        return _errors(open_folder(Path(folder), runtime, name="team", version="1"), others)


def _errors(scorer: Scorer, examples: list[Example]) -> tuple[float, float]:
    """The RMSE, and the share of labels within their interval."""
    results = scorer.score([each.text for each in examples], [each.language for each in examples])
    labels, scores = (
        np.array([each.label for each in examples]),
        np.array([each["score"] for each in results]),
    )
    low, high = np.array([each["interval"] for each in results]).T
    return float(np.sqrt(np.mean((scores - labels) ** 2))), float(np.mean((low <= labels) & (labels <= high)))


def _show(sizes: list[int], runs: np.ndarray, starter: tuple[float, float]) -> None:
    """`runs` has the axes seed, order, size and figure."""
    click.echo(f"The starter: RMSE {starter[0]:.3f}, {starter[1]:.0%} within the interval.")
    click.echo("The target: a cut of 30% at 200 ratings.\n")
    click.echo(
        "| Ratings | Random: RMSE | Cut | Within interval | By gain: RMSE | Cut | Within interval "
        "| Gain minus random, 95% interval |\n" + "|---" * 8 + "|"
    )
    for size, figures in zip(sizes, runs.transpose(2, 0, 1, 3), strict=True):
        cells = [
            f"{rmse:.3f} | {1 - rmse / starter[0]:.1%} | {inside:.0%}" for rmse, inside in figures.mean(0)
        ]
        gaps = figures[:, 1, 0] - figures[:, 0, 0]
        low, high = stats.ttest_1samp(gaps, 0).confidence_interval()
        click.echo(f"| {size:,} | {' | '.join(cells)} | {gaps.mean():+.3f} ({low:+.3f} to {high:+.3f}) |")


if __name__ == "__main__":
    main()
