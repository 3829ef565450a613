"""Making labels of judgements that are on another scale than their dataset."""

from itertools import batched
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Avg, F, FloatField, OuterRef, QuerySet, Subquery, Value

from annotations.models import Campaign, Dataset, Scale, Text
from annotations.services.estimates import refresh_ease
from annotations.services.labels import counted_ratings, refresh_labels
from scoring.errors import Refusal


def copy_labels(campaign: Campaign, name: str) -> Dataset:
    """A new dataset on the campaign's scale, whose imported labels are the consensus as it stands now."""
    consensus: dict[str, Any]
    if campaign.scale == Scale.EASE:
        refresh_ease(campaign.dataset)
        consensus = {"score": F("estimate__ease"), "error": F("estimate__ease_se")}
    else:
        ratings = counted_ratings().filter(text=OuterRef("pk")).values("text")
        mean = Subquery(ratings.annotate(mean=Avg("level")).values("mean"))
        consensus = {"score": mean, "error": Value(None, FloatField())}
    scored: QuerySet[Any] = Text.objects.filter(items__campaign=campaign).annotate(**consensus)
    judged = scored.filter(score__isnull=False)
    if not judged.exists():
        raise Refusal(f"The campaign {campaign} has no judgements to copy yet.")
    with transaction.atomic():
        dataset = _new_dataset(campaign, name)
        for batch in batched(judged.order_by("pk").iterator(2000), 2000):
            for text in batch:
                text.pk = text.imported_summary = text.rating_extra = None
                text.dataset = dataset
                text.imported_label, text.imported_label_se = text.score, text.error
            Text.objects.bulk_create(batch)
        refresh_labels(dataset.texts.all())
    return dataset


def _new_dataset(campaign: Campaign, name: str) -> Dataset:
    origin = (
        f"Texts of {campaign.dataset}, labelled in the campaign {campaign}.\n\n{campaign.dataset.description}"
    )
    dataset = Dataset(name=name, scale=campaign.scale, description=origin.strip())
    try:
        dataset.full_clean()
    except ValidationError as error:
        raise Refusal(f"{name!r} cannot name the new dataset. {' '.join(error.messages)}") from None
    dataset.save()
    return dataset
