"""How to train: what all kinds share, and the settings that each kind declares for itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from scoring.errors import Refusal
from scoring.levels import CEFR


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the kind."""

    scale: str = CEFR
    encoder: str | None = None
    folds: int = 5
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Values for the fields of the kind's `Settings` class."""

    def read[Settings](self, declared: type[Settings]) -> Settings:
        """The kind's settings, checked."""
        known = describe_settings(declared)
        for name, value in self.settings.items():
            if name not in known:
                remedy = f"Its settings are {', '.join(known)}." if known else "It has none."
                raise Refusal(f"This kind of model has no setting {name[:40]!r}. {remedy}")
            known[name].check(name, value)
        return declared(**self.settings)


class Setting(NamedTuple):
    """What the command line, the API and the admin need to ask for a setting."""

    type: type
    help: str
    lowest: float | None
    highest: float | None

    def check(self, name: str, value: Any) -> None:
        fits = type(value) is self.type or (self.type is float and type(value) is int)
        if self.lowest is not None and not (fits and self.lowest <= value <= self.highest):
            number = "a whole number" if self.type is int else "a number"
            raise Refusal(f"The setting {name} must be {number} from {self.lowest:g} to {self.highest:g}.")
        if not fits:
            raise Refusal(f"The setting {name} must be {'true or false' if self.type is bool else 'a text'}.")


def setting(
    default: Any, type: type, help: str, lowest: float | None = None, highest: float | None = None
) -> Any:
    """A field of a kind's `Settings` class. A number needs both bounds."""
    return field(default=default, metadata={"setting": Setting(type, help, lowest, highest)})


def describe_settings(declared: Any) -> dict[str, Setting]:
    return {each.name: each.metadata["setting"] for each in fields(declared)}
