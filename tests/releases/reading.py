"""What an installation holds, as plain values. Only ever add to it: earlier releases' answers are on file."""

import json

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from rest_framework.test import APIClient

from annotations.models import Campaign, Dataset, User
from tests.campaigns.acting import answer_next
from workers.models import UNFINISHED, Job, ModelVersion
from workers.runners.execute import execute
from workers.services.versions import open_scorer

TEXTS = ["The dog is big.", "We see heterogeneous epistemology, notwithstanding the ramifications."]
RECORDS = {
    "annotations.User": "username role is_active",
    "annotations.Token": "user prefix revoked_at",
    "annotations.Dataset": "name scale clients",
    "annotations.Text": "dataset content language external_id domain__name extra label rating_count",
    "annotations.Campaign": "name mode state guidelines",
    "annotations.Member": "campaign rater",
    "annotations.Assignment": "member state",
    "annotations.Rating": "text rater level rank revision current created_at",
    "annotations.Comparison": "easier harder rater",
    "annotations.Adjudication": "text level reason by",
    "workers.ModelVersion": "model__name number live folder manifest gate pruned_at",
    "workers.DefaultModel": "name",
    "workers.Promotion": "action version previous",
    "workers.Schedule": "model dataset recipe every_minutes min_labels",
    "workers.Job": "kind state owner model_name total progress",
}


class Caller(APIClient):
    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Bearer {token}", "Host": "localhost"})

    def call(self, route, body=None, format="json"):
        address = f"/api/v1/{route}"
        answer = self.get(address) if body is None else self.post(address, body, format=format)
        assert answer.status_code < 300, (route, answer.content)
        return answer.json()

    def lines(self, route):
        return [json.loads(line) for line in self.get(f"/api/v1/{route}").getvalue().splitlines()]


def stored(keys):
    admin, shop = Caller(keys["tokens"]["admin"]), Caller(keys["tokens"]["shop"])
    assert all(
        User.objects.get(username=name).check_password(each) for name, each in keys["passwords"].items()
    )
    assert Caller(keys["revoked"]).get("/api/v1/jobs/").status_code == 401
    found = {
        "exports": {
            f"{name}, ratings {ratings}": admin.lines(
                f"datasets/{name}/export/?format=jsonl&ratings={ratings}"
            )
            for name in Dataset.objects.values_list("name", flat=True)
            for ratings in ("false", "true")
        },
        "results": {
            job.pk: shop.call(f"jobs/{job.pk}/results/")["results"]
            for job in Job.objects.filter(kind="score", state="succeeded")
        },
        "records": {label: _rows(label, fields) for label, fields in RECORDS.items()},
        # Reading adds entries, so these are by id.
        "audit": {row["id"]: row for row in _rows("annotations.AuditEntry", "action subject by created_at")},
    }
    return json.loads(json.dumps(found, cls=DjangoJSONEncoder))


def scores():
    versions = ModelVersion.objects.filter(pruned_at=None)
    return {
        str(each): [result["score"] for result in open_scorer(str(each)).score(TEXTS)] for each in versions
    }


def carry_on(keys):
    """Finish the jobs that were left, and rate once more. Gives what each job ended with."""
    admin, ended = Caller(keys["tokens"]["admin"]), []
    for job in Job.objects.filter(state__in=UNFINISHED).order_by("pk"):
        while execute(job.pk):
            pass
        job.refresh_from_db()
        results = admin.call(f"jobs/{job.pk}/results/")["results"] if job.kind == "score" else []
        ended.append([job.kind, job.error or job.state, len(results)])
    assert answer_next(User.objects.get(username="rater-1"), Campaign.objects.get(name="rate"), 3)
    return ended


def _rows(label, fields):
    return list(apps.get_model(label).objects.order_by("pk").values("id", *fields.split()))
