import click

from readscale.cli.output import progress_bar
from scoring.evaluation.plans import SPLITS


@click.command("evaluate")
@click.argument("model")
@click.option("--dataset", required=True)
@click.option("--split", type=click.Choice(SPLITS), default="test", show_default=True)
@click.option("--against", metavar="MODEL", help="A second model, for a paired comparison.")
@click.option("--format", type=click.Choice(["table", "json"]), default="table", show_default=True)
def command(model: str, dataset: str, split: str, against: str | None, format: str) -> None:
    """Compare a model's scores with a dataset's labels, by language and domain.

    For learning curves, held-out domains and cross-language transfer, see `readscale study`.

    \b
    Examples:
      readscale evaluate fast --dataset readme --split test
      readscale evaluate ours@2 --against ours@1 --dataset readme
    """
    from readscale.database import open_database

    open_database()
    from annotations.services.datasets import find_dataset
    from readscale.cli.figures import print_report
    from scoring.evaluation.tables import evaluation_tables, summary
    from workers.services.evaluation import evaluate_model

    with progress_bar("Scoring") as progress:
        report = evaluate_model(model, find_dataset(dataset), split, progress, against=against)
    print_report(report, evaluation_tables(report), format, summary(report))
