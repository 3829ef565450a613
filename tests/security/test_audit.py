import pytest
from django.core.management import call_command
from django.test import Client

from annotations.models import AuditEntry, Role, User
from annotations.services import audit, users
from annotations.services.campaigns.invitations import new_link
from tests.security import world
from workers.models import Job, ModelVersion, Schedule
from workers.runners import execute
from workers.services import lifecycle, versions


@pytest.fixture
def news(api, client, admin_user):
    """The entries since it was last called, as `action subject by door`."""
    client.force_login(admin_user)
    seen = {*AuditEntry.objects.values_list("pk", flat=True)}

    def since():
        entries = list(AuditEntry.objects.exclude(pk__in=seen).order_by("pk"))
        seen.update(entry.pk for entry in entries)
        return [f"{each.action} {each.subject} {each.by or '-'} {each.door}" for each in entries]

    return since


def test_users_and_tokens_through_the_api(api, news):
    api.post("/api/v1/users/", {"username": "rater", "role": "annotator"})
    api.patch("/api/v1/users/rater/", {"first_name": "Nothing to record"})
    api.post("/api/v1/users/rater/reset-password/")
    token = api.post("/api/v1/tokens/", {"user": "rater"}).data
    for _ in range(2):
        api.post(f"/api/v1/tokens/{token['id']}/revoke/")
    api.patch("/api/v1/users/rater/", {"role": "admin", "is_active": False})

    actions = "user-added password-changed token-made token-revoked role-changed user-deactivated"
    assert news() == [f"{action} rater admin api" for action in actions.split()]
    assert AuditEntry.objects.get(action="role-changed").detail == "From annotator to admin."
    assert token["token"] not in api.get("/api/v1/audit/").text


def test_users_on_the_site(client, news):
    password = {"usable_password": "true", "password1": "a long password", "password2": "a long password"}
    client.post("/admin/annotations/user/add/", {"username": "rater", "role": "annotator", **password})
    page = f"/admin/annotations/user/{User.objects.get(username='rater').pk}"
    client.post(f"{page}/change/", {"username": "lead", "role": "admin", "is_active": "on"})
    client.post(f"{page}/password/", password | dict.fromkeys(["password1", "password2"], "another password"))

    assert news() == [
        "user-added rater admin site",
        *(f"{action} lead admin site" for action in ("user-renamed", "role-changed", "password-changed")),
    ]
    assert User.objects.get(username="lead").check_password("another password")


def test_users_from_the_command_line_and_by_invitation(cli, news):
    cli("user", "add", "rater", "--role", "annotator")
    call_command("createsuperuser", username="root", email="", interactive=False, verbosity=0)
    link = new_link(User.objects.get(username="rater"), "")
    Client().post(link, dict.fromkeys(["new_password1", "new_password2"], "a long password"))

    assert news() == [
        "user-added rater - command",
        "user-added root - command",
        "invitation-made rater - command",
        "password-changed rater rater site",
    ]


def test_grants(api, client, dataset, make_user, news):
    shop = make_user("shop", Role.CLIENT)
    page, form = f"/admin/annotations/dataset/{dataset.pk}/change/", {"name": "pilot", "scale": "cefr"}
    client.post(page, {**form, "clients": shop.pk})
    api.patch("/api/v1/datasets/pilot/", {"description": "Nothing to record"})
    api.patch("/api/v1/datasets/pilot/", {"clients": []})
    api.post("/api/v1/datasets/", {"name": "other", "clients": ["shop"]})
    api.delete("/api/v1/datasets/other/")

    assert news() == [
        "dataset-granted pilot admin site",
        "grant-withdrawn pilot admin api",
        "dataset-granted other admin api",
        "dataset-deleted other admin api",
    ]


def test_exports_decisions_and_promotions(api, api_for, cli, client, news, tmp_path):
    shop = api_for(world.build()["client"])
    old, new = ModelVersion.objects.order_by("number")
    news()

    shop.get("/api/v1/datasets/pilot/export/?ratings=true&language=fr")
    client.get(f"/admin/annotations/dataset/{new.dataset_id}/export/?content=labels&format=csv")
    cli("export", "pilot", "--ratings")
    assert news() == [
        "ratings-exported pilot the-client api",
        "dataset-exported pilot admin site",
        "ratings-exported pilot - command",
    ]
    assert AuditEntry.objects.get(by__role="client").detail == "As csv, with pseudonyms: fr."

    api.get(f"/api/v1/versions/{new.pk}/export/", headers={"Accept": "application/zip"})
    client.get(f"/admin/workers/modelversion/{new.pk}/snapshot/")
    cli("model", "export", "ours", tmp_path / "ours")
    client.get(f"/admin/workers/job/{Job.objects.earliest('pk').pk}/results.csv")
    assert news() == [
        "model-exported ours admin api",
        "snapshot-exported ours admin site",
        "model-exported ours - command",
        "results-exported pilot admin site",
    ]

    settled = {"text": new.dataset.texts.first().pk, "level": "B1", "reason": "Plain"}
    api.delete(f"/api/v1/adjudications/{api.post('/api/v1/adjudications/', settled).data['id']}/")
    excluded = {"dataset": "pilot", "rater": "first", "reason": "Guessed"}
    api.delete(f"/api/v1/exclusions/{api.post('/api/v1/exclusions/', excluded).data['id']}/")
    actions = "text-adjudicated adjudication-withdrawn rater-excluded rater-reinstated"
    assert news() == [f"{action} pilot admin api" for action in actions.split()]

    cli("model", "roll-back", "ours")
    client.post(f"/admin/workers/modelversion/{new.pk}/change/", {"do": "promote"})
    api.post("/api/v1/models/fkgl/make-default/")
    assert news() == [
        "model-rolled-back ours - command",
        "model-promoted ours admin site",
        "default-changed fkgl admin api",
    ]
    assert AuditEntry.objects.get(action="model-rolled-back").detail.startswith(f"{old} in place of {new}.")


@pytest.mark.parametrize(("scheduled", "entry"), [(True, "- schedule"), (False, "admin job")])
def test_a_promotion_by_a_job_names_who_started_it(admin_user, dataset, news, monkeypatch, scheduled, entry):
    owner = None if scheduled else admin_user
    job = lifecycle.enqueue(kind="train", queue="train", owner=owner, dataset=dataset, total=0)
    if scheduled:
        Schedule.objects.create(model="ours", dataset=dataset, recipe={}, due_at=job.created_at, job=job)
    monkeypatch.setitem(execute.RUNNERS, "train", lambda job: versions.make_default("length"))

    execute.execute(job.pk)

    assert news() == [f"default-changed length {entry}"]


def test_a_change_that_cannot_be_recorded_is_not_made(transactional_db, make_user, monkeypatch):
    rater = make_user("rater")
    rater.role = Role.ADMIN
    monkeypatch.setattr(audit, "record", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        users.save_user(rater)

    assert User.objects.get().role == Role.ANNOTATOR


def test_a_refused_change_is_not_recorded(api, news):
    assert api.patch("/api/v1/users/admin/", {"role": "client"}).status_code == 400
    assert news() == []


@pytest.mark.parametrize(
    ("query", "subjects"),
    [
        ("", ["shop", "admin"]),
        ("action=token-made", ["admin"]),
        ("subject=shop", ["shop"]),
        ("by=admin", ["shop"]),
        ("door=command", ["admin"]),
        ("since=2999-01-01", []),
        ("until=2999-01-01T00:00Z", ["shop", "admin"]),
    ],
)
def test_filters(api, query, subjects):
    api.post("/api/v1/users/", {"username": "shop", "role": "client"})

    assert [row["subject"] for row in api.get(f"/api/v1/audit/?{query}").data["results"]] == subjects


def test_not_even_an_admin_can_change_it(api, client, news):
    page = f"/admin/annotations/auditentry/{AuditEntry.objects.get().pk}"
    tried = [client.post(f"{page}/{action}/", {"post": "yes"}) for action in ("change", "delete")]

    assert [each.status_code for each in tried] == [403, 403]
    assert api.post("/api/v1/audit/").status_code == api.delete("/api/v1/audit/").status_code == 405
