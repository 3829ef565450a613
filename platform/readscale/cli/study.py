from typing import Any

import click

from readscale.cli.kind_options import kind_options, read_options
from readscale.cli.output import progress_bar
from scoring.evaluation.plans import (
    SPLIT_HELP,
    SPLITS,
    STUDIES,
    TRAIN_ON_HELP,
    Plan,
    read_domain_set,
    usual_split,
)


@click.command("study")
@click.argument("study", type=click.Choice(list(STUDIES)))
@click.argument("kind")
@click.option("--dataset", required=True)
@click.option("--split", type=click.Choice(SPLITS), help=SPLIT_HELP)
@click.option("--train-on", metavar="DATASET", help=TRAIN_ON_HELP)
@click.option(
    "--hold-out",
    metavar="DOMAINS",
    multiple=True,
    help="Domains to hold out together, between commas. Repeat it for more sets.  [default: each in turn]",
)
@click.option(
    "--source", metavar="CODE", multiple=True, help="A language to train on.  [default: each in turn]"
)
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
@kind_options
def command(
    study: str,
    kind: str,
    dataset: str,
    split: str | None,
    train_on: str | None,
    hold_out: tuple[str, ...],
    source: tuple[str, ...],
    format: str,
    **given: Any,
) -> None:
    """Measure a learning curve, held-out domains or cross-language transfer.

    It trains models of a KIND that `readscale train` knows, tests them and throws them away.

    \b
    Examples:
      readscale study curve embedding-svm --dataset readme
      readscale study domains embedding-svm --dataset readme --hold-out "Legal, Poetry"
      readscale study languages embedding-svm --dataset readme --source en
    """
    plan = Plan(study, kind, split or usual_split(study), [*map(read_domain_set, hold_out)], list(source))
    options = read_options(kind, given)

    from readscale.database import open_database

    open_database()
    from annotations.services.datasets import find_dataset
    from readscale.cli.figures import print_report
    from scoring.evaluation.tables import study_table
    from workers.services.evaluation import study_kind

    other = find_dataset(train_on) if train_on else None
    with progress_bar(STUDIES[study]) as progress:
        report = study_kind(plan, find_dataset(dataset), options, progress, train_on=other)
    print_report(report, [study_table(report)], format)
