"""The built-in models, and opening a model of any kind."""

import pkgutil
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from scoring.errors import Refusal
from scoring.kinds import find_kind
from scoring.levels import CEFR, EASE
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.scorers.base import Scorer
from scoring.scorers.formulas import FORMULAS

STARTERS = Path(__file__).parent / "starters"
DEFAULT_MODEL = "fast"


@dataclass(frozen=True)
class BuiltIn:
    scale: str
    description: str


BUILT_IN = {
    "fast": BuiltIn(CEFR, "CEFR levels in Arabic, English, French, Hindi and Russian"),
    "accurate": BuiltIn(CEFR, "CEFR levels in the same five languages, from larger encoders"),
    "passage": BuiltIn(EASE, "The ease of an English passage, on CLEAR's scale"),
    "rsrs": BuiltIn("rsrs", "How surprising a language model finds the words"),
    **{name: BuiltIn(formula.scale, formula.title) for name, formula in FORMULAS.items()},
}

_loading = threading.RLock()


def kind_class(kind: str) -> Any:
    return pkgutil.resolve_name(find_kind(kind).model)


def open_built_in(name: str, runtime: Runtime) -> Scorer:
    if name in FORMULAS:
        return Scorer(name, "formula", FORMULAS[name])
    if name not in BUILT_IN:
        raise Refusal(f"There is no model named {name!r}. Use one of {', '.join(BUILT_IN)}.")
    return open_folder(STARTERS / name, runtime, name=name, version="starter")


def open_folder(folder: Path, runtime: Runtime, *, name: str, version: str) -> Scorer:
    """Load a version folder, or reuse it: a version never changes."""
    with _loading:
        return Scorer(name, version, _load(folder, runtime), folder)


@lru_cache(maxsize=4)
def _load(folder: Path, runtime: Runtime) -> Any:
    return kind_class(read_manifest(folder)["kind"]).load(folder, runtime)
