import click

from readscale.cli.output import print_table


@click.group("user")
def command() -> None:
    """Add, list and unlock users, and reset passwords.

    \b
    Example:
      readscale user add rater1 --role annotator
    """


@command.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["admin", "annotator", "client"]),
    required=True,
    help="An admin runs the site, an annotator rates texts, and a client calls the scoring API.",
)
def add(name: str, role: str) -> None:
    """Add a user, and show their random password once.

    \b
    Example:
      readscale user add rater1 --role annotator
    """
    from readscale.database import open_database

    open_database()
    from annotations.services.users import add_user

    user, password = add_user(name, role)
    click.echo(f"Added {user} as {role}.")
    click.echo(f"Password: {password}" if password else f"Make a token with: readscale token {user}")


@command.command("password")
@click.argument("name")
def reset(name: str) -> None:
    """Give a user a new random password, and log them out.

    \b
    Example:
      readscale user password admin
    """
    from readscale.database import open_database

    open_database()
    from annotations.services.users import find_user, reset_password

    click.echo(f"Password: {reset_password(find_user(name))}")


@command.command()
@click.argument("name")
def unlock(name: str) -> None:
    """Forget a user's failed logins, which ends a lockout.

    \b
    Example:
      readscale user unlock admin
    """
    from readscale.database import open_database

    open_database()
    from annotations.services import logins, users

    logins.unlock(users.find_user(name))
    click.echo(f"The failed logins of {name} are forgotten.")


@command.command("list")
def show() -> None:
    """List the users and their roles.

    \b
    Example:
      readscale user list
    """
    from readscale.database import open_database

    open_database()
    from annotations.models import User

    rows = [
        (user, user.role, "yes" if user.is_active else "no") for user in User.objects.order_by("username")
    ]
    print_table(["name", "role", "active"], rows)
