"""Storing and undoing a rater's answers."""

from dataclasses import asdict, dataclass, fields

from django.db import transaction
from django.utils import timezone

from annotations.models import Assignment, Campaign, Mode, Place, Text, User
from annotations.services.campaigns import judgements
from annotations.services.campaigns.dealing import NotYours
from annotations.services.campaigns.members import is_stopped
from annotations.services.campaigns.places import give_back, lock, take_back
from annotations.services.campaigns.submissions import Answer, contradicts_itself, read_answers
from annotations.services.estimates import note_change
from annotations.services.labels import refresh_labels
from scoring.errors import Refusal

LATE = "Your answer is on record but does not count: by the time it arrived, the text needed no more raters."
CONTRADICTION = "A text that you ranked easier has a higher level. Submit again if you did not mean that."

_GIVEN_BACK = (Place.State.FREED, Place.State.LAPSED)


@dataclass(frozen=True)
class Receipt:
    id: int
    counted: bool
    warnings: list[str]


@transaction.atomic
def submit(rater: User, assignment_id: int, submission: dict) -> Receipt:
    """Store the answers. The same ones again change nothing, and different ones are a revision."""
    assignment = _own_assignment(rater, assignment_id)
    campaign = assignment.member.campaign
    places = _places(assignment)
    answers = read_answers(submission, campaign.mode, [place.shown_id for place in places])
    revised = assignment.state == Assignment.State.DONE
    if not revised or answers != [_answer(place) for place in places]:
        _check_may_change(assignment)
        if revised:
            judgements.withdraw(assignment.places.all())
        _fill(places, answers)
        places = _settle_places(assignment, places)
        judgements.record(assignment, places)
        assignment.state, assignment.answered_at = Assignment.State.DONE, timezone.now()
        assignment.save(update_fields=["state", "answered_at"])
        _refresh(campaign, places)
    late = any(place.state in _GIVEN_BACK and not place.skip_reason for place in places)
    return Receipt(assignment.pk, not late, [LATE] * late + [CONTRADICTION] * contradicts_itself(answers))


@transaction.atomic
def skip(rater: User, assignment_id: int, reason: str) -> Receipt:
    """Pass all of an assignment's texts on to other raters."""
    assignment = _own_assignment(rater, assignment_id)
    skips = [{"text": place.shown_id, "reason": reason} for place in _places(assignment)]
    return submit(rater, assignment_id, {"skips": skips})


@transaction.atomic
def undo(rater: User, assignment_id: int) -> dict[int, Answer]:
    """Withdraw the answers, which are returned by text. The assignment is then the rater's next again."""
    assignment = _own_assignment(rater, assignment_id)
    if assignment.state != Assignment.State.DONE:
        return {}
    _check_may_change(assignment)
    if assignment.member.campaign.state == Campaign.State.PAUSED:
        raise Refusal("Undo waits until the campaign goes on, as you could not answer again now.")
    places = _places(assignment)
    were = {place.shown_id: _answer(place) for place in places}
    judgements.withdraw(assignment.places.all())
    _fill(places, [Answer()] * len(places))
    _settle_places(assignment, places)
    assignment.state, assignment.dealt_at = Assignment.State.LEASED, timezone.now()
    assignment.save(update_fields=["state", "dealt_at"])
    _refresh(assignment.member.campaign, places)
    return were


def _own_assignment(rater: User, assignment_id: int) -> Assignment:
    """The assignment, under the lock."""
    lock(campaigns__members__assignments=assignment_id)
    own = Assignment.objects.filter(pk=assignment_id, member__rater=rater).select_related("member__campaign")
    try:
        return own.get()
    except Assignment.DoesNotExist:
        raise NotYours(f"You have no assignment {assignment_id}. Ask for your next one.") from None


def _check_may_change(assignment: Assignment) -> None:
    if assignment.state == Assignment.State.LEASED:
        return  # Stopping a rater and closing a campaign both end the leases.
    if is_stopped(assignment.member):
        raise Refusal("Your part in this campaign has ended, so this was not stored. Ask its lead.")
    if (
        assignment.member.campaign.state == Campaign.State.CLOSED
        and assignment.state == Assignment.State.DONE
    ):
        raise Refusal("The campaign is closed, so its answers can no longer be changed.")


def _places(assignment: Assignment) -> list[Place]:
    return list(Place.objects.filter(assignment=assignment).select_related("item").order_by("pk"))


def _answer(place: Place) -> Answer:
    return Answer(**{field.name: getattr(place, field.name) for field in fields(Answer)})


def _fill(places: list[Place], answers: list[Answer]) -> None:
    for place, answer in zip(places, answers, strict=True):
        changes = asdict(answer)
        vars(place).update(changes)
        place.save(update_fields=list(changes))


def _settle_places(assignment: Assignment, places: list[Place]) -> list[Place]:
    """Give back the places of skipped texts, and regain lost ones of answered texts where there is room."""
    campaign = assignment.member.campaign
    skipped = [place.pk for place in places if place.skip_reason]
    lost = [place.pk for place in places if not place.skip_reason and place.state in _GIVEN_BACK]
    if skipped:
        give_back(Place.objects.filter(pk__in=skipped), Place.State.FREED)
    if lost:
        wanted = Place.objects.filter(pk__in=lost)
        # An answer that stayed freed would pass for an excluded one, and be given a place on reinstatement.
        wanted.update(state=Place.State.LAPSED)
        if campaign.state != Campaign.State.CLOSED:
            take_back(wanted)
    return _places(assignment) if skipped or lost else places


def _refresh(campaign: Campaign, places: list[Place]) -> None:
    note_change(campaign.dataset_id)
    if campaign.mode != Mode.COMPARE:
        refresh_labels(Text.objects.filter(pk__in=[place.item.text_id for place in places]))
