"""Gold texts: choosing them, hiding them among the others, and marking raters by them.

A gold text takes no places and its answers are not ratings, so it changes no label and no count.
"""

import random
import statistics
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from annotations.models import Assignment, Campaign, Item, Member, Mode, Place, Scale, Text
from annotations.services.campaigns.places import end_leases, lock
from annotations.services.campaigns.queue import unseen_items
from annotations.services.campaigns.texts import matching_texts
from scoring.errors import Refusal

CLEAR_GAP = 1.0
"""How far apart two gold answers must be for the pair to have a right answer."""


@dataclass(frozen=True)
class GoldResult:
    answers: int = 0
    score: float | None = None
    """Pearson r with the gold levels, or the share of pairs judged rightly. None if it cannot be told yet."""


def gold_items(campaign: Campaign) -> QuerySet[Item]:
    return Item.objects.filter(campaign=campaign, gold__isnull=False)


@transaction.atomic
def set_gold(campaign: Campaign, text: Text, answer: float | None = None) -> Item:
    """Make a text of the dataset gold, with the given answer or else its label."""
    lock(pk=campaign.dataset_id)
    if text.dataset_id != campaign.dataset_id:
        raise Refusal(f"Text {text.pk} is not in the dataset {campaign.dataset}. Choose one that is.")
    if answer is None and campaign.gold_scale == campaign.dataset.scale:
        answer = text.label
    if answer is None:
        raise Refusal(f"Text {text.pk} has no {campaign.gold_scale} label to use. Give its answer.")
    if campaign.gold_scale == Scale.CEFR and not 1 <= answer <= 6:
        raise Refusal(f"{answer:g} is not a CEFR score. Give one from 1 (A1) to 6 (C2).")
    new = {"language": text.language, "free_places": campaign.raters_per_text, "priority": random.random()}
    item, _ = Item.objects.get_or_create(campaign=campaign, text=text, defaults=new)
    if item.gold is None and 0 < item.free_places < campaign.raters_per_text:
        raise Refusal(f"Text {text.pk} has only some of its ratings. Wait for the rest, or choose another.")
    item.gold = answer
    item.save(update_fields=["gold"])
    return item


@transaction.atomic
def pick_gold(campaign: Campaign, per_language: int) -> int:
    """Make gold of labelled texts that the campaign has not dealt, spread from the easiest to the hardest."""
    lock(pk=campaign.dataset_id)
    dealt = campaign.items.filter(Q(gold__isnull=False) | Q(free_places__lt=campaign.raters_per_text))
    labelled = campaign.dataset.texts.filter(
        Q(imported_label__isnull=False) | Q(rating_count__gt=1) | Q(adjudications__current=True),
        dataset__scale=campaign.gold_scale,
    ).exclude(pk__in=dealt.values("text"))
    chosen = []
    for language in campaign.items.values_list("language", flat=True).distinct():
        ids = list(labelled.filter(language=language).order_by("label", "pk").values_list("pk", flat=True))
        ids = list(dict.fromkeys(ids))
        count = min(per_language, len(ids))
        chosen += [
            random.choice(ids[n * len(ids) // count : (n + 1) * len(ids) // count]) for n in range(count)
        ]
    if not chosen:
        raise Refusal(
            f"The dataset has no undealt text with a {campaign.gold_scale} label to make gold of. "
            "Import some with a label column, or name texts and their answers one by one."
        )
    for text in Text.objects.filter(pk__in=chosen):
        set_gold(campaign, text)
    return len(chosen)


@transaction.atomic
def unset_gold(item: Item) -> None:
    """Put the text back in the queue, or out of the campaign if it was there only as gold."""
    campaign = item.campaign
    lock(pk=campaign.dataset_id)
    end_leases(Assignment.objects.filter(places__item=item))
    checks = Q(state=Place.State.GOLD)
    if item.places.exclude(checks | Q(state=Place.State.PARTNER)).exists() or (
        matching_texts(campaign).filter(pk=item.text_id).exists()
    ):
        # Those who met it as gold have not rated it, and may be needed to.
        item.places.filter(checks).update(state=Place.State.LAPSED)
        Item.objects.filter(pk=item.pk).update(gold=None)
    else:
        item.delete()


def draw_gold(member: Member, count: int, language: str | None = None) -> list[Item]:
    """Up to `count` gold texts of one language that the rater has not seen."""
    unseen = list(unseen_items(member, language).filter(gold__isnull=False)) if count else []
    random.shuffle(unseen)
    return [item for item in unseen if item.language == unseen[0].language][:count]


def draw_gold_pair(member: Member, language: str | None = None) -> list[tuple[Item, Place.State]]:
    """A new gold text and, as in any other pair, a partner that the rater has seen if there is one."""
    unseen = list(unseen_items(member, language).filter(gold__isnull=False))
    seen = list(
        gold_items(member.campaign).filter(places__rater=member.rater_id, places__state=Place.State.GOLD)
    )
    random.shuffle(unseen)
    random.shuffle(seen)
    for partners, state in [(seen, Place.State.PARTNER), (unseen, Place.State.GOLD)]:
        for item in unseen:
            for partner in partners:
                if partner.language == item.language and abs(_answer(partner) - _answer(item)) >= CLEAR_GAP:
                    return [(item, Place.State.GOLD), (partner, state)]
    return []


def _answer(item: Item) -> float:
    assert item.gold is not None
    return item.gold


def gold_result(member: Member) -> GoldResult:
    return gold_results(member.campaign, [member.rater_id])[member.rater_id]


def gold_results(campaign: Campaign, raters: list[int]) -> dict[int, GoldResult]:
    places = Place.objects.filter(
        item__in=gold_items(campaign), rater__in=raters, state__in=[Place.State.GOLD, Place.State.PARTNER]
    )
    own: dict[int, list[Any]] = {rater: [] for rater in raters}
    compared = campaign.mode == Mode.COMPARE
    answered = places.exclude(rank=None).order_by("rank") if compared else places.exclude(level=None)
    for rater, *answer in answered.values_list("rater", "item__gold", "assignment" if compared else "level"):
        own[rater].append(answer)
    mark = partial(_share_right, scale=campaign.gold_scale) if compared else _correlation
    return {rater: mark(answers) for rater, answers in own.items()}


def _correlation(answers: list[tuple[float, int]]) -> GoldResult:
    """From each gold answer and the level that was given."""
    known, given = ([each[side] for each in answers] for side in (0, 1))
    if len(set(known)) < 2 or len(answers) < 3:
        return GoldResult(len(answers))
    return GoldResult(len(answers), statistics.correlation(known, given) if len(set(given)) > 1 else 0.0)


def _share_right(answers: list[tuple[float, int]], scale: str) -> GoldResult:
    """From each gold answer and its assignment, with the texts that were judged easier first."""
    pairs = defaultdict(list)
    for gold, assignment in answers:
        pairs[assignment].append(gold)
    right = [(pair[0] > pair[1]) == (scale == Scale.EASE) for pair in pairs.values() if len(pair) == 2]
    return GoldResult(len(right), statistics.fmean(right) if right else None)


def decide_qualification(member: Member) -> None:
    """Pass or fail a rater who has given enough gold answers."""
    result = gold_result(member)
    if result.answers >= member.campaign.qualification_size and result.score is not None:
        member.qualified = result.score > member.campaign.pass_mark
        member.save(update_fields=["qualified"])
