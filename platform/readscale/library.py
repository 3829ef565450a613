"""The Python interface. Every command imports this module, so it loads the rest only when called."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.errors import Refusal
from scoring.levels import CEFR, nearest_level, parse_level
from scoring.results import Report, Result

if TYPE_CHECKING:
    from scoring.runtime import Runtime
    from scoring.scorers.base import Scorer

Model = str | os.PathLike[str] | None
"""A name, `name@version`, the path of an exported folder, or None for the default model."""


def score(
    texts: Iterable[str] | str,
    model: Model = "fast",
    lang: str | None = None,
    transliterated: bool | Iterable[bool] = False,
) -> list[Result]:
    """A result for each text, in order. Without `lang`, each text's language is detected.

    `transliterated` says, for all the texts or for each, whether it holds a transliterated word.
    """
    language = named_language(lang)
    listed = [texts] if isinstance(texts, str) else list(texts)
    marks = [
        *map(bool, transliterated if isinstance(transliterated, Iterable) else [transliterated] * len(listed))
    ]
    if len(marks) != len(listed):
        raise Refusal(
            f"There are {len(listed)} texts and {len(marks)} transliteration marks. Give one for each."
        )
    return open_model(model).score(listed, [language] * len(listed), transliterated=marks)


def analyse(
    text: str,
    model: Model = "fast",
    lang: str | None = None,
    target: str | int | None = None,
    transliterated: bool = False,
) -> Report:
    """A text's result with what makes it hard: its sentences above `target`, rare words and formulas."""
    from scoring.analysis import report_on

    language, level = named_language(lang), None if target is None else parse_level(target)
    return report_on(text, open_model(model), language, level, transliterated)


class Predictor:
    """Whole CEFR levels, in the manner of readmepp's `ReadMe`."""

    def __init__(self, lang: str | None = None, model: Model = "fast") -> None:
        self._language = named_language(lang)
        self._scorer = open_model(model)
        if self._scorer.scale != CEFR:
            raise Refusal(f"{self._scorer.name} gives no CEFR levels. Call readscale.score for its scores.")

    def predict(self, text: str) -> int:
        """The level, from 1 (A1) to 6 (C2)."""
        [result] = self._scorer.score([text], [self._language])
        if result["score"] is None:
            raise Refusal(result.get("error", "The text has no words, so it has no level."))
        return nearest_level(result["score"])


def open_model(reference: Model) -> Scorer:
    """Only stored models need the database. A name goes before a folder that has the same name."""
    from scoring.exported import open_exported
    from scoring.runtime import Runtime

    runtime = Runtime.from_variables(os.environ)
    if isinstance(reference, os.PathLike) or any(mark in (reference or "") for mark in "/\\."):
        return open_exported(Path(reference or ""), runtime)
    if reference and os.path.isfile(f"{reference}/manifest.json") and not _is_name(reference):  # noqa: PTH113
        return open_exported(Path(reference), runtime)
    return _open_named(reference, runtime)


def _is_name(reference: str) -> bool:
    from scoring.catalog import BUILT_IN

    return reference in BUILT_IN or _is_stored(reference)


def _is_stored(name: str) -> bool:
    """Told by the folders of its versions where they are at hand, which is quicker than starting Django."""
    from readscale.home import storage_folder
    from scoring.catalog import DEFAULT_MODEL, FORMULAS

    if folder := storage_folder():
        return any(folder.glob(f"models/{name[:40]}-{'?' * 12}"))
    if name in (DEFAULT_MODEL, *FORMULAS):  # These names were always reserved.
        return False

    from readscale.database import open_database

    open_database()
    from workers.models import TrainedModel

    return TrainedModel.objects.filter(name=name).exists()


def _open_named(reference: str | None, runtime: Runtime) -> Scorer:
    from readscale.home import DATABASE_FILE, home_path
    from scoring import catalog

    name, _, version = (reference or catalog.DEFAULT_MODEL).partition("@")
    has_database = os.environ.get("DATABASE_URL") or (home_path() / DATABASE_FILE).exists()
    # A model may have been stored under a name that became a built-in one later.
    built_in = name in catalog.BUILT_IN and not _is_stored(name)
    if built_in and version in ("", "starter") and (reference or not has_database):
        return catalog.open_built_in(name, runtime)
    if not has_database:
        raise Refusal(f"There is no model named {reference!r}. Use one of {', '.join(catalog.BUILT_IN)}.")

    from readscale.database import open_database

    open_database()
    from workers.services.versions import open_scorer

    return open_scorer(reference)


def named_language(code: str | None) -> str | None:
    """The checked code, or None where the language is left to detection."""
    from scoring.text.language import check_language

    return check_language(code) if code else None
