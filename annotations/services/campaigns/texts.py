"""Which of a dataset's texts a campaign holds."""

from django.db import connection, transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Random

from annotations.models import Campaign, Item, Mode, Text
from annotations.services.campaigns.places import lock


def matching_texts(campaign: Campaign) -> QuerySet[Text]:
    texts = Text.objects.filter(dataset=campaign.dataset_id)
    if campaign.languages:
        texts = texts.filter(language__in=campaign.languages)
    if campaign.splits:
        texts = texts.filter(split__in=campaign.splits)
    if domains := list(campaign.domains.all()):
        texts = texts.filter(domain__in=domains)
    if campaign.only_unlabelled:
        texts = texts.filter(label=None)
    return texts


@transaction.atomic
def add_texts(campaign: Campaign) -> int:
    """Queue the matching texts that the campaign lacks, and follow any corrected language."""
    lock(pk=campaign.dataset_id)
    Campaign.objects.filter(pk=campaign.pk).update(ordered_after=None)
    own_text = Text.objects.filter(pk=OuterRef("text"))
    campaign.items.exclude(Exists(own_text.filter(language=OuterRef("language")))).update(
        language=Subquery(own_text.values("language"))
    )
    texts = matching_texts(campaign)
    if campaign.mode == Mode.COMPARE:
        alone = texts.values("language").annotate(number=Count("pk")).filter(number=1)
        texts = texts.exclude(language__in=list(alone.values_list("language", flat=True)))
    new = texts.exclude(Exists(campaign.items.filter(text=OuterRef("pk")))).order_by("pk")
    rows = new.values_list(Value(campaign.pk), "pk", "language", Value(campaign.raters_per_text), Random())
    select, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        columns = "campaign_id, text_id, language, free_places, priority"
        cursor.execute(f"INSERT INTO {Item._meta.db_table} ({columns}) {select}", parameters)
        return cursor.rowcount
