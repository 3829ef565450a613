"""A lead's say in the labels: settling disputed texts, and excluding raters."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.models import (
    Action,
    Adjudication,
    Assignment,
    Dataset,
    Exclusion,
    Place,
    Rating,
    Scale,
    Text,
    User,
)
from annotations.models.texts import DISPUTED_SPAN
from annotations.services import audit
from annotations.services.campaigns.judgements import withdraw
from annotations.services.campaigns.places import end_leases, give_back, lock, take_back
from annotations.services.estimates import note_change, refresh_ease
from annotations.services.labels import refresh_labels
from scoring.errors import Refusal


def disputed_texts(dataset: Dataset) -> QuerySet[Text]:
    """The adjudication queue."""
    settled = Adjudication.objects.filter(text=OuterRef("pk"), current=True)
    texts = dataset.texts.filter(~Exists(settled), rating_span__gte=DISPUTED_SPAN).order_by("pk")
    return texts if dataset.scale == Scale.CEFR else texts.none()


@transaction.atomic
def adjudicate(*, text: Text, level: int, by: User, reason: str) -> Adjudication:
    """Settle a text's label. Its ratings stay as they were given."""
    lock(pk=text.dataset_id)
    if text.dataset.scale != Scale.CEFR:
        raise Refusal(f"The labels of {text.dataset} are on the ease scale, so a level cannot settle one.")
    if not text.ratings.exists():
        raise Refusal(f"Text {text.pk} has no ratings to settle yet.")
    text.adjudications.update(current=False)
    decision = text.adjudications.create(level=level, by=by, reason=_given(reason))
    audit.record(Action.TEXT_ADJUDICATED, text.dataset, f"{decision}.")
    refresh_labels(Text.objects.filter(pk=text.pk))
    return decision


@transaction.atomic
def withdraw_adjudication(decision: Adjudication) -> None:
    """Return the text to the consensus of its ratings. The decision stays on record."""
    lock(texts=decision.text_id)
    if Adjudication.objects.filter(pk=decision.pk, current=True).update(current=False):
        audit.record(Action.ADJUDICATION_WITHDRAWN, decision.text.dataset, f"{decision}.")
    refresh_labels(Text.objects.filter(pk=decision.text_id))


def exclude_rater(*, dataset: Dataset, rater: User, by: User, reason: str) -> Exclusion:
    """Stop a rater's judgements from counting, and offer their places to other raters."""
    with transaction.atomic():
        lock(pk=dataset.pk)
        exclusion, _ = Exclusion.objects.update_or_create(
            dataset=dataset, rater=rater, defaults={"by": by, "reason": _given(reason)}
        )
        audit.record(Action.RATER_EXCLUDED, dataset, f"{rater}: {exclusion.reason}")
        end_leases(Assignment.objects.filter(member__rater=rater, member__campaign__dataset=dataset))
        give_back(_answered_places(exclusion), Place.State.FREED)
        _follow(exclusion)
    refresh_ease(dataset)
    return exclusion


def reinstate_rater(exclusion: Exclusion) -> None:
    """Count the rater's judgements again, except on texts where another rater has taken their place."""
    with transaction.atomic():
        lock(pk=exclusion.dataset_id)
        if not Exclusion.objects.filter(pk=exclusion.pk).delete()[0]:
            return
        audit.record(Action.RATER_REINSTATED, exclusion.dataset, str(exclusion.rater))
        places = _answered_places(exclusion)
        take_back(places.exclude(state=Place.State.LAPSED))
        replaced = places.filter(state=Place.State.FREED)
        withdraw(replaced)
        replaced.update(state=Place.State.LAPSED)
        _follow(exclusion)
    refresh_ease(exclusion.dataset)


def _answered_places(exclusion: Exclusion) -> QuerySet[Place]:
    return Place.objects.filter(
        Q(level__isnull=False) | Q(rank__isnull=False),
        assignment__member__rater=exclusion.rater_id,
        assignment__member__campaign__dataset=exclusion.dataset_id,
    )


def _follow(exclusion: Exclusion) -> None:
    note_change(exclusion.dataset_id)
    rated = Rating.objects.filter(rater=exclusion.rater_id).values("text")
    refresh_labels(Text.objects.filter(dataset=exclusion.dataset_id, pk__in=rated))


def _given(reason: str) -> str:
    if not reason.strip():
        raise Refusal("Give a reason, so that the decision can be defended later.")
    return reason.strip()
