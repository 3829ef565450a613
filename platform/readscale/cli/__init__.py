"""The `readscale` command. A command's module imports its heavy parts only when it runs."""

from importlib import import_module
from typing import Any

import click

from scoring.errors import Refusal

COMMANDS = {
    "score": "score",
    "analyse": "analyse",
    "serve": "serve",
    "worker": "worker",
    "migrate": "migrate",
    "backup": "backup",
    "restore": "restore",
    "import": "imports",
    "export": "exports",
    "corpus": "corpus",
    "agreement": "agreement",
    "train": "train",
    "model": "models",
    "evaluate": "evaluate",
    "study": "study",
    "user": "users",
    "token": "tokens",
}
"""Each command's module in this package, which calls it `command`."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__name__}.{COMMANDS[name]}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(str(refusal)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="readscale")
def main() -> None:
    """Tell how hard a text is to read.

    \b
    Example:
      readscale score --text "The dog slept on the floor."
    """
