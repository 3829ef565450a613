"""The rater's pages, and the three calls that the rating page makes."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from django.db.models import OuterRef
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotations.admin.campaigns.pages import View
from annotations.admin.pages import show, user_of
from annotations.models import Member
from annotations.services.campaigns import answers
from annotations.services.campaigns.dealing import next_assignment
from annotations.services.campaigns.members import memberships
from annotations.services.campaigns.progress import done_assignments, own_progress
from annotations.services.campaigns.submissions import AnswersSerializer
from annotations.services.totals import count_of
from scoring.errors import Refusal
from scoring.levels import LEVELS
from scoring.text.language import LANGUAGES

DESCRIPTORS = [
    ("Beginner", "Very short, about familiar things, in the commonest words."),
    ("Elementary", "Everyday matters in simple sentences, with plain links like “because”."),
    ("Intermediate", "Clear facts or stories, with a clause or two and few unusual words."),
    ("Upper intermediate", "Current or abstract topics, in longer sentences with a broad vocabulary."),
    ("Advanced", "Long and layered, with specialist words, idioms or implied meaning."),
    ("Mastery", "Dense, literary or very technical, with rare words and fine shades of meaning."),
]
SKIP_REASONS = ["Broken or incomplete text", "Not in my language", "I cannot judge it", "Upsetting content"]


def start(request: HttpRequest) -> HttpResponse:
    """Where a rater lands: in their campaign if they have just one, else on the list."""
    members = memberships(user_of(request))[:2]
    return (
        redirect("admin:work_rate", members[0].campaign.name) if len(members) == 1 else redirect("admin:work")
    )


def campaigns(request: HttpRequest) -> HttpResponse:
    work = memberships(user_of(request)).annotate(done=count_of(done_assignments(OuterRef("pk"))))
    return show(request, "campaigns/work.html", title="Your work", work=work)


def rating_page(request: HttpRequest, name: str) -> HttpResponse:
    """It opens for a closed campaign too, so that an answer kept on the rater's device can still be sent."""
    return show(
        request,
        "campaigns/rating.html",
        title=name,
        campaign=_member(request, name).campaign,
        levels=[(level, *words) for level, words in zip(LEVELS, DESCRIPTORS, strict=True)],
        skip_reasons=SKIP_REASONS,
        language_names=LANGUAGES,
    )


def _member(request: HttpRequest, name: str) -> Member:
    return get_object_or_404(
        Member.objects.select_related("campaign"), rater=request.user, campaign__name=name
    )


def _step(act: Callable[..., dict[str, Any]]) -> View:
    """Answer with the action's outcome and the next assignment together, to spare a round trip."""

    @require_POST
    @wraps(act)
    def view(request: HttpRequest, name: str, **more: Any) -> HttpResponse:
        member = _member(request, name)
        try:
            outcome = act(request, **more)
        except Refusal as refusal:
            outcome = {"refused": str(refusal)}
        try:
            lease = next_assignment(user_of(request), name)
            outcome["assignment"] = lease and asdict(lease)
        except Refusal as refusal:
            outcome["stopped"] = str(refusal)
        return JsonResponse({**outcome, **own_progress(member), "rater": member.rater_id})

    return view


@_step
def next_step(request: HttpRequest) -> dict[str, Any]:
    return {}


@_step
def submit_step(request: HttpRequest, pk: int) -> dict[str, Any]:
    try:
        submission = AnswersSerializer(data=json.loads(request.body))
    except ValueError, RecursionError:
        submission = AnswersSerializer(data=None)
    if not submission.is_valid():
        raise Refusal("The answer could not be read, so it was not stored. Give it again.")
    receipt = answers.submit(user_of(request), pk, submission.validated_data)
    return {} if receipt.counted else {"refused": answers.LATE}


@_step
def undo_step(request: HttpRequest, pk: int) -> dict[str, Any]:
    return {"were": {text: asdict(answer) for text, answer in answers.undo(user_of(request), pk).items()}}
