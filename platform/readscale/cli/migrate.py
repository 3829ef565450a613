import click


@click.command("migrate")
def command() -> None:
    """Make or upgrade the database, and do nothing else.

    Every command that stores something does this first. Any number may run at once.

    \b
    Example:
      readscale migrate
    """
    from readscale.database import open_database

    open_database()
    click.echo("The database is up to date.")
