"""Changing one text, and going through many."""

from array import array
from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.models import Dataset, Domain, Place, Scale, SubDomain, Text
from annotations.services.campaigns.places import lock
from annotations.services.estimates import note_change
from annotations.services.labels import refresh_labels
from annotations.services.signatures import SIGNATURE, text_signatures
from scoring.errors import Refusal
from scoring.levels import parse_level
from scoring.limits import check_text
from scoring.text.language import check_language, detect_language

_CHUNK = 900


def in_chunks(rows: QuerySet[Any], *fields: str) -> Iterator[list[tuple[Any, ...]]]:
    """The id and some fields of each row, in order. No cursor stays open in between."""
    ids = array("q", rows.order_by("pk").values_list("pk", flat=True).iterator(20_000))
    table = rows.model._default_manager.order_by("pk")
    for start in range(0, len(ids), _CHUNK):
        some = ids[start : start + _CHUNK]
        is_run = some[-1] - some[0] == len(some) - 1
        chosen = table.filter(pk__range=(some[0], some[-1])) if is_run else table.filter(pk__in=some.tolist())
        if chunk := list(chosen.values_list("pk", *fields)):
            yield chunk


def at_level(name: str) -> Q:
    """Texts whose label is nearest to a CEFR level."""
    return near_level(name) & ~Q(dataset__in=Dataset.objects.exclude(scale=Scale.CEFR))


def near_level(name: str) -> Q:
    """The same, among texts that are known to be on the CEFR scale."""
    level = parse_level(name)
    return Q(label__gte=level - 0.5, label__lt=level + 0.5)


def is_judged(text: Text) -> bool:
    """Whether anyone has judged it, or has it on their screen to judge."""
    judgements = (text.ratings, text.wins, text.losses, text.adjudications)
    shown = Place.objects.filter(item__text=text, assignment__answered_at=None)
    return any(each.exists() for each in judgements) or shown.exclude(state=Place.State.LAPSED).exists()


def check_edit(text: Text) -> None:
    """Refuse a new or changed text that cannot be stored as it is."""
    if not text.content.strip():
        raise Refusal("The text is empty. Write something, or delete it.")
    for value in (text.content, text.context):
        check_text(value)
    if text.language:
        check_language(text.language)
    if text.sub_domain and text.sub_domain.domain_id != text.domain_id:
        raise Refusal(
            f"The sub-domain {text.sub_domain} belongs to {text.sub_domain.domain}. Choose that domain."
        )
    _check_label(text)
    if not isinstance(text.extra, dict) or not all(isinstance(value, str) for value in text.extra.values()):
        raise Refusal('Write the other columns as names with text, such as {"year": "1999"}.')
    check_text("".join([*text.extra, *text.extra.values()]))
    stored = Text.objects.filter(pk=text.pk).first()
    if stored and stored.dataset_id != text.dataset_id:
        raise Refusal("A text cannot move to another dataset. Export it and import it there.")
    if stored and stored.content != text.content and is_judged(stored):
        raise Refusal(
            "People have judged this wording, and their ratings would not hold for another. "
            "Add the new wording as a new text."
        )


def _check_label(text: Text) -> None:
    label, error = text.imported_label, text.imported_label_se
    if label is not None and text.dataset.scale == Scale.CEFR and not 1 <= label <= 6:
        raise Refusal(f"{label:g} is not on the CEFR scale. Use 1 (A1) to 6 (C2).")
    if not (abs(label or 0) < 1e9 and 0 <= (error or 0) < 1e9):
        raise Refusal("Use ordinary numbers for the label and its standard error, which cannot be negative.")


@transaction.atomic
def save_text(text: Text) -> None:
    """Store a new or changed text. An empty language is detected."""
    lock(pk=text.dataset_id)
    stored = Text.objects.select_for_update().filter(pk=text.pk).first()
    check_edit(text)
    if not stored or stored.language != text.language:
        text.language_detected = not text.language
    text.language = check_language(text.language) if text.language else detect_language(text.content)
    if stored and stored.imported_label != text.imported_label:
        text.imported_summary = None
    text.extra = {name: value for name, value in text.extra.items() if name and value}
    [signature] = text_signatures([(text.content, text.external_id)])
    for field, bits in zip(SIGNATURE, signature, strict=True):
        setattr(text, field, bits)
    text.save()
    note_change(text.dataset_id)
    refresh_labels(Text.objects.filter(pk=text.pk))
    text.refresh_from_db(fields=["label", "label_se", "rating_count"])


@transaction.atomic
def delete_text(text: Text) -> None:
    lock(pk=text.dataset_id)
    if is_judged(text):
        raise Refusal(f"People have judged text {text.pk}, and their work would be lost. It stays.")
    text.delete()
    note_change(text.dataset_id)


def check_sub_domain_move(sub_domain: SubDomain, domain: Domain) -> None:
    if sub_domain.pk and sub_domain.domain_id != domain.pk and sub_domain.texts.exists():
        raise Refusal(f"{sub_domain} has texts in {sub_domain.domain}. Add a sub-domain to {domain} instead.")
