"""How far a campaign and each of its raters have come."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import batched
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotations.models import Assignment, Campaign, Exclusion, Item, Member, Place, Scale
from annotations.services.campaigns.gold import gold_items, gold_results
from annotations.services.campaigns.places import CLAIMS
from annotations.services.totals import count_of
from scoring.text.language import LANGUAGES

_RECENT = 100
_MEMBERS_A_QUERY = 300  # SQLite limits the depth of a condition.


@dataclass(frozen=True)
class LanguageProgress:
    language: str
    texts: int
    complete: int
    """Texts that have all their raters' answers."""
    answers: int
    needed: int
    raters: int
    """Those who can be dealt this language."""


@dataclass(frozen=True)
class Progress:
    texts: int
    complete: int
    answers: int
    needed: int
    gold: int
    languages: list[LanguageProgress]
    warnings: list[str]


@dataclass(frozen=True)
class RaterProgress:
    id: int
    name: str
    languages: list[str]
    status: str
    assignments: int
    last_answer: datetime | None
    seconds: float | None
    """The median over their last hundred assignments."""
    gold_answers: int
    gold_score: float | None


def campaign_progress(campaign: Campaign) -> Progress:
    items = campaign.items.filter(gold__isnull=True)
    counts = list(items.values_list("language", "free_places").annotate(Count("pk")))
    waiting, working = _waiting(campaign), _working(campaign)
    languages = []
    for code in sorted({row[0] for row in counts}):
        by_free = {free: number for language, free, number in counts if language == code}
        out = [item for item in waiting if item.language == code]
        needed = sum(by_free.values()) * campaign.raters_per_text
        languages.append(
            LanguageProgress(
                language=code,
                texts=sum(by_free.values()),
                complete=by_free.get(0, 0) - len({item.pk for item in out if not item.free_places}),
                answers=needed - sum(free * number for free, number in by_free.items()) - len(out),
                needed=needed,
                raters=len(_readers(working, code)),
            )
        )
    totals = {
        name: sum(getattr(each, name) for each in languages)
        for name in ("texts", "complete", "answers", "needed")
    }
    warnings = _warnings(
        campaign, [each.language for each in languages if each.answers < each.needed], working
    )
    return Progress(**totals, gold=gold_items(campaign).count(), languages=languages, warnings=warnings)


def campaign_warnings(campaign: Campaign) -> list[str]:
    """Those of `campaign_progress`, without its counts."""
    queue = campaign.items.filter(gold__isnull=True, free_places__gt=0)
    unfinished = {*queue.values_list("language", flat=True).distinct()}
    unfinished.update(item.language for item in _waiting(campaign))
    return _warnings(campaign, sorted(unfinished), _working(campaign))


def _waiting(campaign: Campaign) -> list[Item]:
    """A text for each place that is dealt and not yet answered."""
    leased = Assignment.objects.filter(member__campaign=campaign, state=Assignment.State.LEASED)
    places = Place.objects.filter(assignment__in=list(leased), state=Place.State.HELD).select_related("item")
    return [place.item for place in places if place.item.gold is None]


def _working(campaign: Campaign) -> list[Member]:
    return [member for member in _members(campaign) if _status(member) in ("active", "qualifying", "invited")]


def _stranded(campaign: Campaign, working: list[Member]) -> Counter[str]:
    """By language, the skipped texts that need more answers than there are raters left to give."""
    skipped = skips_among(campaign.items.filter(free_places__gt=0, gold=None))
    claims = Place.objects.filter(item__in=skipped.values("item"), state__in=CLAIMS)
    dealt = defaultdict(set)
    for item, code, free, rater in claims.values_list("item", "item__language", "item__free_places", "rater"):
        dealt[item, code, free].add(rater)
    return Counter(
        language
        for (_, language, free), raters in dealt.items()
        if free > len(_readers(working, language) - raters)
    )


def _readers(members: list[Member], language: str) -> set[int]:
    return {member.rater_id for member in members if language in (member.languages or [language])}


def _warnings(campaign: Campaign, unfinished: list[str], working: list[Member]) -> list[str]:
    def names(languages: list[str]) -> str:
        return ", ".join(LANGUAGES.get(each, each) for each in languages)

    gold = Counter(gold_items(campaign).values_list("language", flat=True))
    stranded = _stranded(campaign, working)
    warnings = []
    if short := [each for each in unfinished if len(_readers(working, each)) < campaign.raters_per_text]:
        warnings.append(
            f"Each text needs {campaign.raters_per_text} raters, and there are too few for {names(short)}. "
            "Invite more."
        )
    if stuck := [each for each in unfinished if stranded[each] and each not in short]:
        warnings.append(
            "Skipped texts that too few raters are left to finish: "
            f"{sum(stranded[each] for each in stuck):,}, in {names(stuck)}. "
            "Invite another rater, or see why under Skips."
        )
    if bare := [each for each in unfinished if gold[each] < campaign.qualification_size]:
        warnings.append(
            f"The qualification round needs {campaign.qualification_size} gold texts, and there are too few "
            f"in {names(bare)}. Raters who run out will wait until you add more."
        )
    if campaign.scale != campaign.dataset.scale:
        kind = "Bradley-Terry scores" if campaign.scale == Scale.EASE else "ratings"
        warnings.append(
            f"{campaign.dataset} keeps its {campaign.dataset.scale} labels, and this campaign's {kind} are "
            "stored beside them. To train on those, copy them to a dataset of their own."
        )
    return warnings


def _members(campaign: Campaign) -> QuerySet[Any]:
    """With what `_status` needs."""
    return (
        campaign.members.select_related("rater")
        .order_by("rater__username")
        .annotate(
            excluded=Exists(Exclusion.objects.filter(rater=OuterRef("rater"), dataset=campaign.dataset_id)),
            started=Exists(Assignment.objects.filter(member=OuterRef("pk"))),
        )
    )


def _status(member: Any) -> str:
    conditions = {
        "excluded": member.excluded,
        "stopped": not (member.active and member.rater.is_active),
        "not qualified": member.qualified is False,
        "invited": not member.rater.has_usable_password() and not member.started,
        "qualifying": member.campaign.qualification_size and member.qualified is None,
    }
    return next((status for status, holds in conditions.items() if holds), "active")


def member_progress(member: Member) -> RaterProgress:
    return rater_progress(member.campaign, pk=member.pk)[0]


def rater_progress(campaign: Campaign, **chosen: int) -> list[RaterProgress]:
    done = done_assignments(OuterRef("pk"))
    latest = Subquery(done.order_by("-pk").values("pk")[_RECENT - 1 : _RECENT])
    members = _members(campaign).filter(**chosen).annotate(done=count_of(done), since=Coalesce(latest, 0))
    gold = gold_results(campaign, [member.rater_id for member in members])
    recent = _recent_answers(members)
    return [
        RaterProgress(
            id=member.pk,
            name=member.rater.username,
            languages=member.languages,
            status=_status(member),
            assignments=member.done,
            last_answer=times[0][1] if (times := recent[member.pk]) else None,
            seconds=statistics.median((end - start).total_seconds() for start, end in times)
            if times
            else None,
            gold_answers=gold[member.rater_id].answers,
            gold_score=gold[member.rater_id].score,
        )
        for member in members
    ]


def _recent_answers(members: QuerySet[Any]) -> dict[int, list[Any]]:
    """By member, when their last assignments were dealt and answered, the newest first."""
    own = [Q(member=each.pk, state=Assignment.State.DONE, pk__gte=each.since) for each in members]
    recent = defaultdict(list)
    for some in batched(own, _MEMBERS_A_QUERY):
        answered = Assignment.objects.filter(Q(*some, _connector=Q.OR)).exclude(answered_at=None)
        for member, *times in answered.order_by("-pk").values_list("member", "dealt_at", "answered_at"):
            recent[member].append(times)
    return recent


def done_assignments(member: Member | OuterRef) -> QuerySet[Assignment]:
    return Assignment.objects.filter(member=member, state=Assignment.State.DONE)


def own_progress(member: Member) -> dict[str, int | None]:
    """What a rater is told. A number of texts left would stand still on a gold text, and give it away."""
    return done_assignments(member).aggregate(done=Count("pk"), previous=Max("pk"))


def skips_among(items: QuerySet[Item]) -> QuerySet[Place]:
    return skipped_places().filter(Exists(items.filter(pk=OuterRef("item"))))


def skipped_places() -> QuerySet[Place]:
    # As a subquery, so that a list starts from the few skips and not from all of a campaign's texts.
    return Place.objects.filter(pk__in=Place.objects.exclude(skip_reason="")).select_related(
        "item__text", "item__campaign", "rater"
    )
