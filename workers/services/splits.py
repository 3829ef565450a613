"""Storing where each labelled text belongs in training."""

from itertools import batched
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotations.models import Dataset, Split, Text
from scoring.splits import Entrant, Place, place_texts
from workers.models import Placement

_PARAGRAPH_COLUMNS = {"paragraph", "paragraph_id"}
_DOCUMENT_COLUMNS = {"source", "document", "document_id"}
_BATCH = 2000


def settle_places(dataset: Dataset) -> dict[int, Place]:
    """By text id. A labelled text gets its place here, the first time that training meets it."""
    if dataset.texts.filter(label__isnull=False, placement=None).exists():
        _store(place_texts(_entrants(dataset)))
    rows = Placement.objects.filter(text__dataset=dataset).values_list("text", "split", "turn", "group")
    return {pk: Place(split, turn, group) for pk, split, turn, group in rows}


def _entrants(dataset: Dataset) -> list[Entrant]:
    texts = dataset.texts.filter(Q(label__isnull=False) | Q(split=Split.TEST) | Q(placement__isnull=False))
    rows = texts.order_by("pk").values_list(
        *("pk", "content", "language", "domain", "context", "extra", "split"),
        *("placement__split", "placement__turn", "placement__group"),
    )
    return [
        Entrant(
            pk,
            text,
            (language, str(domain)),
            context,
            _paragraph(extra),
            split,
            Place(*place) if place[0] else None,
        )
        for pk, text, language, domain, context, extra, split, *place in rows
    ]


def _paragraph(extra: dict[str, Any]) -> str:
    """A paragraph may be written out, or numbered within its document."""
    columns = {name.lower().replace(" ", "_"): value for name, value in sorted(extra.items())}
    if _PARAGRAPH_COLUMNS.isdisjoint(columns):
        return ""
    return " | ".join(
        value for name, value in columns.items() if name in _PARAGRAPH_COLUMNS | _DOCUMENT_COLUMNS
    )


def _store(places: dict[int, Place]) -> None:
    """In short transactions, so that raters do not wait. Of two runs at once, the first to write counts."""
    for batch in map(dict, batched(places.items(), _BATCH)):
        with transaction.atomic():
            kept = Text.objects.filter(pk__in=batch).values_list("pk", flat=True)
            Placement.objects.bulk_create(
                [Placement(text_id=pk, **batch[pk]._asdict()) for pk in kept], ignore_conflicts=True
            )
