"""A flag for each option that a kind of model declares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from scoring.recipes import SHARED, all_settings, checked_options, joint_help
from scoring.training.options import Setting


def kind_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command takes them as `**given`, and passes that to `read_options`."""
    flags = [(name, setting, setting.help) for name, setting in SHARED.items()]
    for name, meanings in all_settings().items():
        flags.append((name, next(iter(meanings.values())), joint_help(meanings)))
    for name, setting, help in reversed(flags):
        command = _option(name, setting, help)(command)
    return command


def read_options(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    """Keywords for `Options`."""
    # A worker that takes the job over has another working folder.
    if given["encoder"] and Path(given["encoder"]).exists():
        given = {**given, "encoder": str(Path(given["encoder"]).resolve())}
    return checked_options(kind, given)


def _option(name: str, setting: Setting, help: str) -> Callable[..., Any]:
    flag = name.replace("_", "-")
    if setting.type is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=help)
    return click.option(
        f"--{flag}", type=setting.type, metavar=None if setting.type is str else "N", help=help
    )
