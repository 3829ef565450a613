"""Time scoring, RSRS and fine-tuning on a GPU beside plain batched transformers, and compare with the CPU.

The models have the real ones' shapes and random weights, so the figures say nothing of accuracy.
"""

import os
import shlex
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import torch
import transformers

from benchmarks import corpora
from benchmarks.gpu.lookalikes import Workshop
from benchmarks.gpu.plain import Plain, Run
from benchmarks.harness import seconds
from benchmarks.peers import BERT
from readscale.cli.output import print_table
from scoring.catalog import STARTERS
from scoring.encoders.backends import choose_device
from scoring.finetuning.settings import Settings
from scoring.finetuning.towers import ENGLISH_ENCODER
from scoring.manifest import read_manifest
from scoring.runtime import Runtime

ROUNDS = 3
FOLDS = 5
DEPTH = 12
PEERS = [Plain("cuda", expert=False), Plain("cuda", expert=True)]


class Contest(NamedTuple):
    name: str
    """Of our model."""
    peer: Callable[[Plain], Run]
    texts: list[str]
    compared: int
    """How many of them are also scored alone, and on the CPU."""


@click.command(help=__doc__)
@corpora.data_option
@click.option("--epochs", type=click.IntRange(1), default=3, show_default=True, help="Of fine-tuning.")
@click.argument("parts", nargs=-1, type=click.Choice(["scoring", "rsrs", "finetuning"]))
def main(data: Path, epochs: int, parts: tuple[str, ...]) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    contests = {"scoring": scoring, "rsrs": rsrs, "finetuning": partial(finetuning, epochs=epochs)}
    with tempfile.TemporaryDirectory() as folder:
        runtime = replace(Runtime.from_variables(os.environ), device="cuda", cache=Path(folder, "cache"))
        choose_device(runtime)
        click.echo(f"{torch.cuda.get_device_name()}, {runtime.cores} cores, torch {torch.__version__}")
        shop = Workshop(Path(folder), runtime)
        for name in parts or contests:
            print_table(
                ["model", "texts a second", "plain", "expert", "GB", "mean gap to the CPU", "batch gap"],
                [[each.name, *rates(each, shop), *gaps(each, shop)] for each in contests[name](shop, data)],
            )


def scoring(shop: Workshop, data: Path) -> Iterator[Contest]:
    """Heads are fitted as the starters' were, on ReadMe++. They score CEFR-SP."""
    examples = [*corpora.readme(data, "train"), *corpora.readme(data, "val")]
    texts = [each.text for each in corpora.cefr_sp(data, "*")]
    fast = shop.train("fast", "embedding-svm", examples, encoder=str(shop.student()))
    yield Contest(fast, lambda plain: plain.encoders([(shop.encoder(BERT), DEPTH)]), texts, 200)

    specs = [member["encoder"] for member in read_manifest(STARTERS / "accurate")["members"]]
    members = " + ".join(
        f"embedding-svm encoder={shlex.quote(str(shop.encoder(spec['id'])))} layers={spec['layers']} "
        f"pooled={spec['pooled']} whole={str(spec['whole']).lower()}"
        for spec in specs
    )
    accurate = shop.train("accurate", "blend", examples, settings={"members": members})
    own = [(shop.encoder(spec["id"]), spec["layers"]) for spec in specs]
    yield Contest(accurate, lambda plain: plain.encoders(own), texts, 200)


def rsrs(shop: Workshop, data: Path) -> Iterator[Contest]:
    manifest, examples = read_manifest(STARTERS / "rsrs"), corpora.readme(data, "val", "en")
    masked = shop.encoder(manifest["encoder"]["id"], transformers.AutoModelForMaskedLM)
    others = [each.text for each in corpora.readme(data, "train")[::3] if each.language != "en"]
    name = shop.train("rsrs-masked", "rsrs", examples, encoder=str(masked))
    yield Contest(name, lambda plain: plain.masked_rsrs(masked), others, 30)

    causal = shop.encoder(manifest["language_encoders"]["en"]["id"], transformers.AutoModelForCausalLM)
    name = shop.train("rsrs-causal", "rsrs", examples, encoder=str(causal))
    english = [each.text for each in corpora.cefr_sp(data, "*")]
    yield Contest(name, lambda plain: plain.causal_rsrs(causal), english, 100)


def finetuning(shop: Workshop, data: Path, epochs: int) -> Iterator[Contest]:
    """The paper's recipe on CLEAR, from texts to saved folds. Then the five folds score its test passages."""
    folder, examples = shop.encoder(ENGLISH_ENCODER), corpora.clear(data, "train")
    options = {"encoder": str(folder), "scale": "ease", "folds": FOLDS, "settings": {"epochs": epochs}}
    recipe = Settings(epochs=epochs).recipe(DEPTH, "cuda", passages=True)
    for plain in PEERS:  # The first steps of a process load its kernels.
        plain.finetune(folder, examples[:100], recipe, 2, shop.folder / "plain")
    torch.cuda.reset_peak_memory_stats()
    own = seconds(partial(shop.train, "finetune", "finetune", examples, **options))
    memory = torch.cuda.max_memory_allocated() / 1e9
    others = [
        seconds(each.finetune, folder, examples, recipe, FOLDS, shop.folder / "plain") for each in PEERS
    ]
    print_table(
        ["fine-tuning", "seconds", "plain", "expert", "GB"],
        [
            [
                "finetune",
                f"{own:.1f}",
                *(f"{each:.1f} ({each / own:.1f}x)" for each in others),
                f"{memory:.1f}",
            ]
        ],
    )
    name = shop.train("roberta-svm", "roberta-svm", examples, **options)
    texts = [each.text for each in corpora.clear(data, "test")]
    yield Contest(name, lambda plain: plain.encoders([(folder, DEPTH)] * FOLDS), texts, 20)


def rates(contest: Contest, shop: Workshop) -> list[str]:
    """They take turns, and the first round is not counted. No text comes twice."""
    ours = shop.open(contest.name, "cuda")
    runs = [ours.score, *map(contest.peer, PEERS)]
    rounds = [contest.texts[turn :: ROUNDS + 1] for turn in range(ROUNDS + 1)]
    times = np.array([[seconds(run, texts) for run in runs] for texts in rounds])
    own, *others = sum(map(len, rounds[1:])) / times[1:].sum(axis=0)
    held = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    ours.score(rounds[0])
    working = (torch.cuda.max_memory_allocated() - held) / 1e9
    return [f"{own:.0f}", *(f"{each:.0f} ({own / each:.1f}x)" for each in others), f"{working:.1f}"]


def gaps(contest: Contest, shop: Workshop) -> list[str]:
    def scores(device: str, texts: list[str]) -> np.ndarray:
        return np.array([each["score"] for each in shop.open(contest.name, device).score(texts)], dtype=float)

    chosen = slice(0, None, len(contest.texts) // contest.compared)
    together = scores("cuda", contest.texts)[chosen]
    alone = np.concatenate([scores("cuda", [text]) for text in contest.texts[chosen]])
    on_cpu = scores("cpu", contest.texts[chosen])
    return [f"{np.nanmean(abs(together - on_cpu)):.4f}", f"{np.nanmax(abs(together - alone)):.4f}"]


if __name__ == "__main__":
    main()
