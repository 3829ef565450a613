from pathlib import Path

import click


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Write the database and the trained models to a new FILE. The service may go on running.

    The file holds all texts and the hashes of passwords and tokens, so only you can read it.

    \b
    Example:
      readscale backup readscale.zip
    """
    from readscale.database import connect

    connect()
    from readscale.backups.archive import in_words
    from readscale.backups.making import back_up

    click.echo(f"Wrote {click.format_filename(file)} ({in_words(back_up(file))}).")
