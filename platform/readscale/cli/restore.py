from pathlib import Path

import click


@click.command("restore")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Delete the data that is here. Stop the service first.")
def command(file: Path, replace: bool) -> None:
    """Read a backup into an empty installation, on SQLite or PostgreSQL.

    A backup that is damaged, or from a newer release, changes nothing.

    \b
    Example:
      readscale restore readscale.zip
    """
    from readscale.database import start_django

    start_django()
    from readscale.backups.archive import in_words
    from readscale.backups.restoring import restore

    click.echo(f"Restored {click.format_filename(file)} ({in_words(restore(file, overwrite=replace))}).")
