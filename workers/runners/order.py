"""Choosing the texts that a campaign deals next."""

import random
from itertools import pairwise

import numpy as np
from django.conf import settings

from annotations.models import Campaign, Place, Split
from annotations.services.campaigns.priorities import put_first, untouched_items
from scoring.encoders.cache import CachedEncoder
from scoring.runtime import Progress, part
from scoring.scorers.embedding_svm import usual_encoder
from scoring.training.gain import CANDIDATES, CHOSEN, most_gainful, with_random_share
from workers.models import Job
from workers.services import lifecycle, versions


def run(job: Job) -> None:
    campaign = Campaign.objects.filter(pk=job.request["campaign"]).first()
    if campaign is None:
        return
    default = versions.folder_of(*versions.resolve(None))
    encoder, progress = (
        CachedEncoder(usual_encoder(default), settings.READSCALE_RUNTIME),
        lifecycle.reporter(job),
    )
    languages = list(untouched_items(campaign).values_list("language", flat=True).distinct())
    turns = []
    for language, share in zip(languages, pairwise(np.linspace(0, 1, len(languages) + 1)), strict=True):
        chosen = _choose(campaign, language, encoder, part(progress, *share))
        turns += [(turn + random.random(), pk) for turn, pk in enumerate(chosen)]
    lifecycle.advance(job, 1)  # It stops a cancelled job. Writing the order twice would do no harm.
    put_first(campaign, [pk for _, pk in sorted(turns)])
    lifecycle.conclude(job, {"summary": f"Chose the next {len(turns):,} texts of the campaign {campaign}."})


def _choose(campaign: Campaign, language: str, encoder: CachedEncoder, progress: Progress) -> list[int]:
    """Item ids. The top of the queue holds the last choices and a random sample, mostly encoded before."""
    waiting = untouched_items(campaign).filter(language=language).order_by("-priority")
    teaching = waiting.filter(text__label=None).exclude(text__split=Split.TEST)
    candidates = dict(teaching.values_list("pk", "text__content")[:CANDIDATES])
    ids = list(candidates)
    best = most_gainful(list(candidates.values()), _rated(campaign, language), language, encoder, progress)
    at_random = waiting.filter(priority__lte=1).values_list("pk", flat=True)[:CHOSEN]
    return with_random_share([ids[position] for position in best], at_random)


def _rated(campaign: Campaign, language: str) -> list[str]:
    """The texts that were dealt last, and other labelled ones as far as there is room."""
    places = Place.objects.filter(item__campaign=campaign, item__language=language, state=Place.State.HELD)
    dealt = places.exclude(item__text__split=Split.TEST).order_by("-pk")
    labelled = campaign.dataset.texts.filter(language=language, label__isnull=False).exclude(split=Split.TEST)
    texts = [
        *dealt.values_list("item__text__content", flat=True)[:CANDIDATES],
        *labelled.order_by("pk").values_list("content", flat=True)[:CANDIDATES],
    ]
    return list(dict.fromkeys(texts))[:CANDIDATES]
