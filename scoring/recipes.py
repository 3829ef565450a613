"""What a person asks for when they train a model. The command line, the API and the admin all make one."""

from dataclasses import dataclass, field
from typing import Any

from scoring.errors import Refusal
from scoring.kinds import KINDS, find_kind
from scoring.training.options import Options, Setting, describe_settings

NO_BASE = "none"

SHARED = {
    "encoder": Setting(str, "A Hub name or a folder. Default: the kind's own.", None, None),
    "folds": Setting(int, "How many fits are averaged. Default: 5.", 2, 20),
    "seed": Setting(int, "Fixes the random choices of a fit. Default: 0.", 0, 2**31 - 1),
}
"""The fields of `Options` that people set, besides a kind's own settings."""

BASE_HELP = (
    f"A model to learn a correction for, or '{NO_BASE}'. Default for embedding-svm: the live version's "
    "base, or 'fast' on a CEFR dataset; none if you give an encoder, a setting or documents."
)
DOCUMENTS_HELP = "A dataset of labelled documents that calibrate long texts' levels."


@dataclass(frozen=True)
class Recipe:
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    """Keywords for `Options`."""
    base: str | None = None
    """None leaves the choice to Readscale."""
    documents: str | None = None
    device: str = "auto"
    """Which workers may train it."""


def settings_of(kind: str) -> dict[str, Setting]:
    """With their defaults in their help."""
    declared = find_kind(kind).settings
    defaults = vars(declared())
    return {
        name: each
        if defaults[name] in (None, False, "")
        else each._replace(help=f"{each.help} Default: {defaults[name]}.")
        for name, each in describe_settings(declared).items()
    }


def all_settings() -> dict[str, dict[str, Setting]]:
    """For each setting's name, what it means to each kind that has it."""
    found: dict[str, dict[str, Setting]] = {}
    for kind in KINDS:
        for name, setting in settings_of(kind).items():
            found.setdefault(name, {})[kind] = setting
    return found


def joint_help(meanings: dict[str, Setting]) -> str:
    kinds: dict[str, list[str]] = {}
    for kind, setting in meanings.items():
        kinds.setdefault(setting.help, []).append(kind)
    return " ".join(f"{', '.join(names)}: {help}" for help, names in kinds.items())


def checked_options(kind: str, given: dict[str, Any]) -> dict[str, Any]:
    """Keywords for `Options`, from shared options and settings side by side. None and "" are not given."""
    given = {name: value for name, value in given.items() if value not in (None, "")}
    shared = {name: given.pop(name) for name in SHARED if name in given}
    for name, value in shared.items():
        SHARED[name].check(name, value)
    if foreign := [name for name in given if name not in settings_of(kind)]:
        raise Refusal(
            f"{kind} has no setting {foreign[0][:40]!r}. It takes {', '.join([*SHARED, *settings_of(kind)])}."
        )
    Options(settings=given).read(find_kind(kind).settings)
    return {**shared, "settings": given}


def flat_options(options: dict[str, Any]) -> dict[str, Any]:
    """The reverse of `checked_options`."""
    return {name: options[name] for name in SHARED if name in options} | options.get("settings", {})
