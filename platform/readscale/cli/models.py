from pathlib import Path
from typing import TYPE_CHECKING

import click

from readscale.cli.output import print_table

if TYPE_CHECKING:
    from workers.models import ModelVersion


@click.group("model")
def command() -> None:
    """List, promote, roll back, export and prune the versions of trained models.

    \b
    Example:
      readscale model export ours@2 ours-2
    """


@command.command("list")
def show() -> None:
    """List the versions, and what the gate said of each.

    \b
    Example:
      readscale model list
    """
    from readscale.database import open_database

    open_database()
    from workers.models import ModelVersion

    rows = [
        (each, each.state, each.kind, each.created_at.date(), each.gate and each.gate["reason"])
        for each in ModelVersion.objects.select_related("model").order_by("model__name", "number")
    ]
    print_table(["version", "state", "kind", "made", "gate"], rows)


@command.command()
@click.argument("reference", metavar="NAME@VERSION")
def promote(reference: str) -> None:
    """Make a version live, whatever the gate said.

    \b
    Example:
      readscale model promote ours@2
    """
    version = _find(reference)
    from workers.services.versions import make_live

    make_live(version, reason="From the command line.")
    click.echo(f"{version} is live.")


@command.command("roll-back")
@click.argument("name")
def roll_back(name: str) -> None:
    """Go back to the version that the live one replaced.

    \b
    Example:
      readscale model roll-back ours
    """
    version = _find(name)
    from workers.services import versions

    click.echo(f"{versions.roll_back(version, reason='From the command line.')} is live again.")


@command.command()
@click.argument("reference", metavar="NAME[@VERSION]")
@click.argument("folder", type=click.Path(path_type=Path))
def export(reference: str, folder: Path) -> None:
    """Copy a version into a new folder, which `--model` takes on any machine.

    \b
    Example:
      readscale model export ours ours-model
      readscale score --model ./ours-model --text "The dog slept."
    """
    version = _find(reference)
    from workers.services.downloads import export_version

    export_version(version, folder)
    click.echo(f"Exported {version} to {folder}.")


@command.command()
@click.argument("reference", metavar="NAME[@VERSION]")
def repeat(reference: str) -> None:
    """Train a new version from an old one's snapshot.

    \b
    Example:
      readscale model repeat ours@2
    """
    version = _find(reference)
    from readscale.cli.train import train_here
    from workers.services import training

    train_here(lambda: training.repeat(version))


@command.command()
@click.argument("reference", metavar="NAME[@VERSION]")
@click.option("--keep", type=click.IntRange(0, 10**6), help="How many of the newest stay.  [default: 3]")
def prune(reference: str, keep: int | None) -> None:
    """Delete the files of one version, or of a model's old ones. A version that is in use stays.

    \b
    Example:
      readscale model prune ours --keep 2
    """
    version = _find(reference)
    from workers.services import pruning

    if "@" in reference:
        pruning.prune(version)
        click.echo(f"Pruned {version}.")
    else:
        click.echo(pruning.in_words(pruning.prune_model(reference, pruning.KEPT if keep is None else keep)))


def _find(reference: str) -> ModelVersion:
    from readscale.database import open_database

    open_database()
    from workers.services.versions import find_version

    return find_version(reference)
