"""Putting chosen texts at the front of a campaign's queue.

Random priorities lie from 0 to 1. The n-th text ever chosen has 1 + 1/n, so a text that somebody has begun
stays ahead of later choices, and gets all its raters first.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.db.models.functions import Random

from annotations.models import Campaign, Item
from annotations.services.campaigns.places import lock


def untouched_items(campaign: Campaign) -> QuerySet[Item]:
    """Those on which nobody has a place."""
    return _open_items(campaign).filter(free_places=campaign.raters_per_text)


def put_first(campaign: Campaign, item_ids: Sequence[int]) -> None:
    """Deal these next, in this order. Earlier choices that nobody has begun go back among the others."""
    # This reads the whole queue, so it comes before the lock that raters would wait for.
    reached = _begun_at_random(campaign).aggregate(lowest=Min("priority", default=1))["lowest"]
    _rewrite(campaign, item_ids, reached)


@transaction.atomic
def _rewrite(campaign: Campaign, item_ids: Sequence[int], reached: float) -> None:
    lock(pk=campaign.dataset_id)
    campaign = Campaign.objects.get(pk=campaign.pk)
    untouched_items(campaign).filter(priority__gt=1).update(priority=Random())
    if campaign.order == Campaign.Order.RANDOM:
        campaign.members.update(cursor=None)
        return
    chosen_before = _open_items(campaign).filter(priority__gt=1)
    last = round(1 / (chosen_before.aggregate(lowest=Min("priority", default=2))["lowest"] - 1))
    top, bottom = _priority(last + 1), _priority(last + 2)
    begun = _begun_at_random(campaign, reached)
    begun.update(priority=bottom + F("priority") * (top - bottom))
    waiting = set(untouched_items(campaign).filter(pk__in=item_ids).values_list("pk", flat=True))
    numbered = enumerate([pk for pk in item_ids if pk in waiting], last + 3)
    Item.objects.bulk_update(
        [Item(pk=pk, priority=_priority(number)) for number, pk in numbered], ["priority"]
    )
    # Nothing above `top` has changed, so nobody need step again over all that they have rated.
    campaign.members.filter(cursor__lt=top).update(cursor=top)


def _open_items(campaign: Campaign) -> QuerySet[Item]:
    return campaign.items.filter(free_places__gt=0, gold__isnull=True)


def _begun_at_random(campaign: Campaign, lowest: float = 0) -> QuerySet[Item]:
    return _open_items(campaign).filter(free_places__lt=campaign.raters_per_text, priority__range=(lowest, 1))


def _priority(number: int) -> float:
    return 1 + 1 / number
