"""Creating, changing and removing campaigns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F

from annotations.models import Assignment, Campaign, Comparison, Domain, Item, Mode, Rating, Scale, User
from annotations.services.campaigns.members import add_member, check_languages
from annotations.services.campaigns.places import end_leases, lock
from annotations.services.campaigns.priorities import put_first
from annotations.services.campaigns.texts import add_texts
from annotations.services.estimates import refresh_ease
from scoring.errors import Refusal

CHANGEABLE = (
    "guidelines",
    "raters_per_text",
    "order",
    "gold_percent",
    "qualification_size",
    "pass_mark",
    "lease_minutes",
    "state",
)


@transaction.atomic
def create_campaign(
    campaign: Campaign, raters: Mapping[User, Sequence[str]], domains: Iterable[Domain] = ()
) -> Campaign:
    """Save a new campaign and queue its texts. `raters` gives each one's languages, or none for all."""
    lock(pk=campaign.dataset_id)
    campaign.languages = check_languages(campaign.languages)
    try:
        campaign.save()
    except IntegrityError:
        raise Refusal(f"There is already a campaign named {campaign.name!r}. Choose another name.") from None
    campaign.domains.set(domains)
    if not add_texts(campaign):
        needed = (
            "two texts of one language that match" if campaign.mode == Mode.COMPARE else "text that matches"
        )
        raise Refusal(f"The dataset {campaign.dataset} has no {needed}. Widen the filter, or import texts.")
    for rater, languages in raters.items():
        add_member(campaign, rater, languages)
    _adopt_scale(campaign)
    return campaign


def _adopt_scale(campaign: Campaign) -> None:
    """Give the campaign's scale to a dataset in which nothing depends on the scale yet."""
    dataset = campaign.dataset
    in_use = (
        dataset.texts.filter(label__isnull=False),
        Comparison.objects.filter(easier__dataset=dataset),
        Item.objects.filter(campaign__dataset=dataset, gold__isnull=False),
        dataset.campaigns.exclude(mode=Mode.COMPARE).filter(dataset__scale=Scale.CEFR),
    )
    if dataset.scale != campaign.scale and not any(each.exists() for each in in_use):
        dataset.scale = campaign.scale
        dataset.save(update_fields=["scale"])


def change_campaign(campaign: Campaign, **changes: Any) -> Campaign:
    """Set some of the `CHANGEABLE` fields."""
    with transaction.atomic():
        lock(pk=campaign.dataset_id)
        stored = Campaign.objects.get(pk=campaign.pk)
        if more := changes.get("raters_per_text", stored.raters_per_text) - stored.raters_per_text:
            _add_places(stored, more)
        if changes.get("state") == Campaign.State.CLOSED:
            end_leases(Assignment.objects.filter(member__campaign=stored))
        if reordered := changes.get("order", stored.order) != stored.order:
            changes["ordered_after"] = None
        for name, value in changes.items():
            setattr(stored, name, value)
        stored.save(update_fields=list(changes))
    if reordered:
        put_first(stored, [])
    if "state" in changes and stored.mode == Mode.COMPARE:
        refresh_ease(stored.dataset)
    return stored


def _add_places(campaign: Campaign, more: int) -> None:
    if campaign.items.filter(free_places__lt=-more).exists():
        raise Refusal(
            f"Some texts already have more than {campaign.raters_per_text + more} raters. "
            "Keep the number, or close this campaign and start another on the unlabelled texts."
        )
    campaign.items.update(free_places=F("free_places") + more)
    campaign.members.update(cursor=None)


def has_judgements(campaign: Campaign) -> bool:
    return any(
        model.objects.filter(assignment__member__campaign=campaign).exists() for model in (Rating, Comparison)
    )


@transaction.atomic
def delete_campaign(campaign: Campaign) -> None:
    lock(pk=campaign.dataset_id)
    if has_judgements(campaign):
        raise Refusal(f"The campaign {campaign} has judgements, which would be lost. Close it instead.")
    campaign.delete()
