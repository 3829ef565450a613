"""Keeping a job on its way for each campaign whose queue is ordered by expected gain."""

from django.db import transaction
from django.db.models import Max

from annotations.models import Assignment, Campaign, Mode
from annotations.services.campaigns.dealing import BATCH
from workers.models import UNFINISHED, Job, Kind
from workers.services import lifecycle

REFRESH_AFTER = 50
"""How many texts are answered between two orderings."""


def queue_orderings() -> None:
    """Any number of processes may call it. The one that moves a campaign's mark on starts its job."""
    for campaign in Campaign.objects.filter(order=Campaign.Order.GAIN, state=Campaign.State.OPEN):
        earlier = Job.objects.filter(
            kind=Kind.ORDER, dataset=campaign.dataset_id, request__campaign=campaign.pk
        )
        if not _is_due(campaign) or earlier.filter(state__in=UNFINISHED).exists():
            continue
        newest = Assignment.objects.aggregate(newest=Max("pk", default=0))["newest"]
        with transaction.atomic():
            unclaimed = Campaign.objects.filter(pk=campaign.pk, ordered_after=campaign.ordered_after)
            if unclaimed.update(ordered_after=newest):
                earlier.delete()  # They come every few minutes, and would bury people's own jobs.
                lifecycle.enqueue(
                    kind=Kind.ORDER,
                    queue="evaluate",
                    dataset_id=campaign.dataset_id,
                    total=0,
                    request={"campaign": campaign.pk},
                )


def _is_due(campaign: Campaign) -> bool:
    if campaign.ordered_after is None:
        return True
    answered = Assignment.objects.filter(
        member__campaign=campaign, state=Assignment.State.DONE, pk__gt=campaign.ordered_after
    )
    return answered[REFRESH_AFTER // BATCH[Mode(campaign.mode)] - 1 :].exists()
