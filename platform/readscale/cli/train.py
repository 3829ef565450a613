from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

from readscale.cli.kind_options import kind_options, read_options
from readscale.cli.output import progress_bar
from scoring.kinds import KINDS
from scoring.recipes import BASE_HELP, DOCUMENTS_HELP, Recipe

if TYPE_CHECKING:
    from workers.models import Job

_KINDS = "\n".join(["\b", "Kinds:", *(f"  {name:15}{kind.description}" for name, kind in KINDS.items())])


@click.command("train", epilog=_KINDS)
@click.argument("kind")
@click.option("--dataset", required=True, help="Its labelled texts are used, but never its test split.")
@click.option("--name", required=True, help="The model's name.")
@click.option("--base", metavar="MODEL", help=BASE_HELP)
@click.option("--documents", metavar="DATASET", help=DOCUMENTS_HELP)
@kind_options
def command(
    kind: str, dataset: str, name: str, base: str | None, documents: str | None, **given: Any
) -> None:
    """Train a model on a dataset's labels.

    A new name's first version is live. A later one goes live only if the gate finds it better.

    \b
    Examples:
      readscale train embedding-svm --dataset pilot --name ours
      readscale train roberta-svm --dataset clear --name passages --folds 5
    """
    recipe = Recipe(kind, read_options(kind, given), base, documents)

    from readscale.database import open_database

    open_database()
    from annotations.services.datasets import find_dataset
    from workers.services import training

    texts = find_dataset(dataset)
    settled, labels = training.settle(name, texts, recipe), training.count_labels(texts)
    train_here(lambda: training.queue_training(name, texts, settled, None, labels))


def train_here(start: Callable[[], Job]) -> None:
    """Run a training job in this process, and say what came of it."""
    from workers.runners import train
    from workers.runners.execute import execute_here

    with progress_bar("Training") as progress:
        job = execute_here(start, lambda job: train.run(job, progress))
    version = job.version
    assert version and version.training and job.outcome
    click.echo(
        " ".join([f"Trained {version} on {version.training['texts']:,} texts.", *_facts(version.manifest)])
    )
    click.echo(job.outcome["summary"])
    if version.live:
        click.echo(f"Use it with --model {version.model}.")
    else:
        click.echo(f"Try it with --model {version}. `readscale model promote {version}` overrules the gate.")


def _facts(manifest: dict[str, Any]) -> Iterator[str]:
    if base := manifest.get("base"):
        yield f"It corrects {base['name']}@{base['version']}."
    fit = manifest["out_of_fold"] or {}
    figures = {"r": fit.get("pearson"), "RMSE": fit.get("rmse")}
    if known := [f"{name} {value:.3f}" for name, value in figures.items() if value is not None]:
        yield f"Out of fold: {', '.join(known)}."
    if penalties := [f"{each:g} ({code})" for code, each in manifest.get("penalties", {}).items() if each]:
        yield f"Transliteration penalty: {', '.join(penalties)}."
