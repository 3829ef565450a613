"""Every list that the admin and the API have, found as `benchmarks.lists` finds them."""

from collections import defaultdict

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotations.models import Campaign, Dataset, Domain, Import, Rating, Text, User
from annotations.services import decisions
from annotations.services.campaigns import answers
from annotations.services.campaigns.dealing import next_assignment
from annotations.services.campaigns.gold import set_gold
from annotations.services.campaigns.members import add_member
from annotations.services.campaigns.setup import create_campaign
from annotations.services.campaigns.texts import add_texts
from annotations.services.importing.report import Report
from annotations.services.labels import refresh_labels
from annotations.services.tokens import issue_token
from benchmarks.discovery import admin_pages, api_lists
from tests.campaigns.acting import answer_next
from workers.models import Job, ModelVersion, Promotion, Schedule, TrainedModel, Worker

MAIN = "n0"


def add_one_of_everything(name, admin):
    """A dataset, a campaign and a model of that name, and more rows for the first dataset and campaign."""
    rater, excluded = (User.objects.create(username=f"{name}-{part}") for part in "ab")
    dataset, domain = Dataset.objects.create(name=name), Domain.objects.create(name=name)
    dataset.clients.add(User.objects.create(username=f"{name}-client", role="client"))
    Import.objects.create(
        dataset=dataset, by=admin, report=Report(name, False, new_dataset=True, files=[]).as_json()
    )
    main, part = Dataset.objects.get(name=MAIN), domain.sub_domains.create(name=name)
    disputed, settled, gold, *_ = (
        Text.objects.create(dataset=each, content=f"Text {n}", language="en", domain=domain, sub_domain=part)
        for n, each in enumerate([main] * 3 + [dataset] * 2)
    )
    for text in (disputed, settled):
        Rating.objects.bulk_create(Rating(text=text, rater=by, level=n) for by, n in ((rater, 1), (admin, 5)))
    refresh_labels(Text.objects.all())
    decisions.adjudicate(text=settled, level=3, by=admin, reason="Between the two.")
    decisions.exclude_rater(dataset=main, rater=excluded, by=admin, reason="Careless.")
    issue_token(rater)

    own = Campaign(name=name, dataset=dataset, mode="rate" if name == MAIN else "compare", gold_percent=0)
    create_campaign(own, {rater: [], admin: []})
    campaign = Campaign.objects.get(name=MAIN)
    add_texts(campaign)
    add_member(campaign, rater)
    set_gold(campaign, gold, 3)
    # Whichever text is dealt, a rating of A1 leaves the disputed one disputed.
    answer_next(rater, own, level=1)
    answer_next(rater, campaign, level=1)
    answers.skip(rater, next_assignment(rater, MAIN).id, "Broken.")

    now, model = timezone.now(), TrainedModel.objects.create(name=name, scale="cefr")
    version = ModelVersion.objects.create(
        model=model, number=1, live=True, folder=name, dataset=dataset, manifest={"kind": "embedding-svm"}
    )
    Promotion.objects.create(action="promote", model=name, version=str(version), by=rater)
    for kind in ("score", "evaluate"):
        job = Job.objects.create(
            kind=kind, owner=rater, version=version, dataset=dataset, total=1, due_at=now
        )
    Schedule.objects.create(model=name, dataset=dataset, recipe={"kind": "embedding-svm"}, job=job)
    Worker.objects.create(name=name, host=name, pid=1, queue="score", device="cpu", seen_at=now)


def queries_of(client, address):
    client.get(address)  # The first visit to some of them stores a fit.
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address, follow=True).status_code == 200, address
    return len(queries)


def test_no_list_needs_more_queries_for_more_rows(client, api, admin_user):
    client.force_login(admin_user)
    routes = api_lists(MAIN, defaultdict(list))
    callers = dict.fromkeys(admin_pages(MAIN), client) | dict.fromkeys(routes, api)
    counts = []
    for names in ([MAIN, "n1"], ["n2", "n3"]):
        for name in names:
            add_one_of_everything(name, admin_user)
        counts.append({address: queries_of(caller, address) for address, caller in callers.items()})

    assert counts[1] == counts[0]
    # A list without rows would pass whatever it did for each. Doubts need a trained model.
    assert [route for route in routes if not api.get(route).json()["results"]] == [
        f"/api/v1/datasets/{MAIN}/doubts/"
    ]
    assert {"/admin/annotations/text/", f"/admin/campaigns/{MAIN}/team/", "/api/v1/jobs/"} <= set(callers)
