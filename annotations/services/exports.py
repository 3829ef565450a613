"""Writing a dataset as a table of labels or of raw ratings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from tempfile import TemporaryFile
from typing import IO, Any

from django.db.models import QuerySet
from django.http import FileResponse

from annotations.models import Action, Dataset, Domain, Estimate, Scale, Text, User
from annotations.services import audit, layout
from annotations.services.estimates import refresh_estimates
from annotations.services.importing import values
from annotations.services.labels import counted_ratings
from annotations.services.raters import pseudonym
from annotations.services.texts import in_chunks
from scoring.errors import Refusal
from scoring.files.writers import WRITERS
from scoring.levels import LEVELS, level_name

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}
_TEXT_FIELDS = (
    *("external_id", "content", "language", "domain__name", "sub_domain__name", "split", "context"),
    "transliterated",
)


@dataclass(frozen=True)
class Selection:
    """An empty list leaves nothing out."""

    languages: Sequence[str] = ()
    domains: Sequence[str] = ()
    splits: Sequence[str] = ()
    min_ratings: int = 0

    def of(self, dataset: Dataset) -> QuerySet[Text]:
        texts = dataset.texts.all()
        if self.languages:
            texts = texts.filter(language__in=[values.language(code) for code in self.languages])
        if self.splits:
            texts = texts.filter(split__in=[values.split(name) for name in self.splits])
        if self.domains:
            texts = texts.filter(domain__name__in=self._domain_names(dataset))
        return texts.filter(rating_count__gte=self.min_ratings) if self.min_ratings else texts

    def __str__(self) -> str:
        least = [f"{self.min_ratings} or more ratings"] if self.min_ratings else []
        return ", ".join([*self.languages, *self.domains, *self.splits, *least]) or "all texts"

    def _domain_names(self, dataset: Dataset) -> list[str]:
        present = sorted(
            Domain.objects.filter(pk__in=dataset.texts.values("domain")).values_list("name", flat=True)
        )
        spelling = values.Names((name, name) for name in present)
        names = [spelling[name] for name in self.domains]
        if unknown := set(names) - set(present):
            raise Refusal(
                f"{dataset} has no domain {min(unknown)!r}. It has: {', '.join(present[:50]) or 'none'}."
            )
        return names


def export_dataset(
    dataset: Dataset,
    stream: IO[bytes],
    format: str,
    selection: Selection,
    *,
    ratings: bool = False,
    pseudonymous: bool = False,
) -> int:
    """Returns the number of rows written."""
    texts = selection.of(dataset)
    table = _Ratings(dataset, texts, pseudonymous) if ratings else _Labels(dataset, texts)
    # Before the first row, because a stream that breaks off has still handed rows over.
    if ratings:
        names = "pseudonyms" if pseudonymous else "raters' names"
        audit.record(Action.RATINGS_EXPORTED, dataset, f"As {format}, with {names}: {selection}.")
    else:
        audit.record(Action.DATASET_EXPORTED, dataset, f"As {format}: {selection}.")
    written = 0

    def counted() -> Iterator[Sequence[Any]]:
        nonlocal written
        for written, row in enumerate(table.rows(), 1):  # noqa: B007
            yield row

    WRITERS[format](table.columns, counted(), stream)
    return written


def download(
    dataset: Dataset, format: str, selection: Selection, *, ratings: bool, pseudonymous: bool
) -> FileResponse:
    """Written to disk first, so that a failure is a message and never a file that ends early."""
    stream = TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        export_dataset(dataset, stream, format, selection, ratings=ratings, pseudonymous=pseudonymous)
    except BaseException:
        stream.close()
        raise
    stream.seek(0)
    name = f"{dataset.name}{'-ratings' * ratings}.{format}"
    return FileResponse(stream, as_attachment=True, filename=name, content_type=CONTENT_TYPES[format])


class _Labels:
    """A row per text."""

    def __init__(self, dataset: Dataset, texts: QuerySet[Text]) -> None:
        refresh_estimates(dataset)
        self._scale, self._texts = dataset.scale, texts
        self._others = _other_columns(_other_names(texts))
        compared = Estimate.objects.filter(text__dataset=dataset).exclude(ease=None).exists()
        has_ease = compared or texts.filter(imported_summary__has_key="ease_score").exists()
        self._summary = layout.VOTE_COLUMNS | (layout.EASE_COLUMNS if has_ease else {})
        others = dict.fromkeys(self._others.values(), str)
        self.columns = layout.TEXT_COLUMNS | layout.LABEL_COLUMNS | self._summary | others

    def rows(self) -> Iterator[Sequence[Any]]:
        estimates = ("estimate__adjusted", "estimate__adjusted_se", "estimate__ease", "estimate__ease_se")
        fields = (*_TEXT_FIELDS, "label", "label_se", "extra", "imported_summary", *estimates)
        for chunk in in_chunks(self._texts, *fields):
            votes = _ratings_by_text(chunk, "level")
            for row in chunk:
                label, error, extra, imported, *scores = row[1 + len(_TEXT_FIELDS) :]
                levels = sorted(votes.get(row[0], ()))
                summary = [len(levels), " ".join([LEVELS[level - 1] for (level,) in levels]), *scores]
                if imported and not levels and scores[2] is None:
                    summary = [
                        imported.get(n, empty) for n, empty in zip(self._summary, summary, strict=False)
                    ]
                yield (
                    *_text_cells(row, self._scale),
                    label,
                    level_name(label) if label is not None and self._scale == Scale.CEFR else "",
                    error,
                    *summary[: len(self._summary)],
                    *[extra.get(name, "") for name in self._others],
                )


class _Ratings:
    """A row per rating that counts."""

    def __init__(self, dataset: Dataset, texts: QuerySet[Text], pseudonymous: bool) -> None:
        self._scale, self._texts = dataset.scale, texts.filter(rating_count__gt=0)
        self._pseudonymous = pseudonymous
        self._name = cache(lambda pk: User.objects.get(pk=pk).username)
        self._shown = cache(partial(pseudonym, dataset)) if pseudonymous else self._name
        names = _other_names(self._texts)
        if not pseudonymous:
            for chunk in in_chunks(self._texts.filter(rating_extra__isnull=False), "rating_extra"):
                details = {name for _, by_rater in chunk for each in by_rater.values() for name in each}
                names |= details - layout.CAMPAIGN_COLUMNS.keys()
        self._others = _other_columns(names)
        others = dict.fromkeys(self._others.values(), str)
        self.columns = layout.TEXT_COLUMNS | layout.RATING_COLUMNS | layout.CAMPAIGN_COLUMNS | others

    def rows(self) -> Iterator[Sequence[Any]]:
        fields = (*_TEXT_FIELDS, "imported_label", "imported_label_se", "extra", "rating_extra")
        about = ("assignment__member__campaign__name", "rank", "transliterated")
        number = 0
        for chunk in in_chunks(self._texts, *fields):
            ratings = _ratings_by_text(chunk, "rater", "level", "created_at", *about)
            for row in chunk:
                label, error, extra, by_rater = row[-4:]
                number += row[0] in ratings
                text = (*_text_cells(row, self._scale), label, error, number)
                in_order = sorted(ratings.get(row[0], ()), key=lambda rating: self._shown(rating[0]))
                for rater, level, time, *campaign in in_order:
                    details = by_rater.get(self._name(rater), {}) if by_rater and not campaign[0] else {}
                    if details:
                        campaign = [details.get(name) for name in layout.CAMPAIGN_COLUMNS]
                    others = extra | details if details and not self._pseudonymous else extra
                    yield (
                        *text,
                        self._shown(rater),
                        level,
                        time.isoformat(timespec="seconds"),
                        campaign[0] or "",
                        *campaign[1:],
                        *[others.get(name, "") for name in self._others],
                    )


def _text_cells(row: tuple[Any, ...], scale: str) -> tuple[Any, ...]:
    # No text column is ever null, so that a loader that guesses types from the first rows guesses right.
    return *row[1:4], row[4] or "", row[5] or "", *row[6:9], scale


def _ratings_by_text(chunk: list[tuple[Any, ...]], *fields: str) -> dict[int, list[tuple[Any, ...]]]:
    found = defaultdict(list)
    for row in counted_ratings().filter(text__in=[row[0] for row in chunk]).values_list("text", *fields):
        found[row[0]].append(row[1:])
    return found


def _other_names(texts: QuerySet[Text]) -> set[str]:
    chunks = in_chunks(texts.exclude(extra={}), "extra")
    return {name for chunk in chunks for _, extra in chunk for name in extra}


def _other_columns(names: set[str]) -> dict[str, str]:
    """Each stored name's column."""
    columns: dict[str, str] = {}
    for name in sorted(names):
        column = layout.other_name(name)
        while column != name and column in names:
            column += "."
        columns[name] = column
    return dict(sorted(columns.items(), key=lambda pair: pair[1]))
