import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import Permission
from django.core.management import call_command
from django.http import HttpRequest
from rest_framework.test import APIClient

from annotations.models import Rating, Role, Token, User
from annotations.services.users import add_first_admin


def password_in(result):
    return result.stdout.split("Password: ")[1].strip()


def works(token):
    return APIClient().get("/api/v1/jobs/", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_a_new_user_can_log_in_until_the_password_is_reset(db, cli):
    first = password_in(cli("user", "add", "مقيم", "--role", "annotator"))
    assert authenticate(HttpRequest(), username="مقيم", password=first).role == Role.ANNOTATOR

    second = password_in(cli("user", "password", "مقيم"))

    assert authenticate(HttpRequest(), username="مقيم", password=first) is None
    assert authenticate(HttpRequest(), username="مقيم", password=second)
    assert cli("user", "list").stdout.splitlines()[1].split() == ["مقيم", "annotator", "yes"]


def test_adding_an_imported_rater_opens_their_account_but_not_a_deactivated_one(
    transactional_db, cli, tmp_path
):
    (tmp_path / "rated.csv").write_text("text,rating:rater-1\nWe go home.,A1\n")
    cli("import", tmp_path / "rated.csv", "--dataset", "rated")

    password = password_in(cli("user", "add", "rater-1", "--role", "annotator"))

    assert authenticate(HttpRequest(), username="rater-1", password=password).ratings.count() == 1
    User.objects.update(is_active=False)
    assert cli("user", "add", "rater-1", "--role", "annotator").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["user", "add", "Shop", "--role", "admin"], "already a user named 'shop'"),
        (["user", "add", "two words", "--role", "admin"], "no spaces"),
        (["user", "password", "nobody"], "no user named"),
        (["user", "password", "shop"], "readscale token shop"),
        (["token", "nobody"], "no user named"),
        (["token", "shop", "--revoke", "rs_"], "--list"),
    ],
)
def test_commands_refuse_with_a_remedy(client_user, cli, arguments, words):
    result = cli(*arguments)

    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_a_token_is_printed_alone_stored_hashed_and_can_be_revoked(client_user, cli):
    [first], [second] = (cli("token", "shop").output.splitlines() for _ in range(2))
    assert works(first)
    assert first not in str(list(Token.objects.values()))

    prefix = cli("token", "shop", "--list").stdout.splitlines()[1].split()[0]
    cli("token", "shop", "--revoke", prefix)
    assert (works(first), works(second)) == (False, True)

    cli("token", "shop", "--revoke", "all")
    assert not works(second)


def test_an_admin_manages_users_and_tokens_through_the_api(api):
    rater = api.post("/api/v1/users/", {"username": "r.1@example.org", "role": "annotator"}).data
    assert authenticate(HttpRequest(), **rater)
    assert authenticate(HttpRequest(), **api.post("/api/v1/users/r.1@example.org/reset-password/").data)
    assert api.patch("/api/v1/users/r.1@example.org/", {"role": "client"}).data["role"] == "client"

    made = api.post("/api/v1/tokens/", {"user": "r.1@example.org"}).data
    assert works(made["token"])
    assert made["token"] not in api.get("/api/v1/tokens/").text
    assert api.post(f"/api/v1/tokens/{made['id']}/revoke/").data["revoked_at"]
    assert not works(made["token"])


def test_only_admins_reach_users_and_tokens(client_api):
    assert client_api.get("/api/v1/users/").status_code == 403
    assert client_api.post("/api/v1/tokens/", {"user": "shop"}).status_code == 403


def test_deactivating_ends_access_and_keeps_ratings(api, api_for, make_user, dataset):
    user = make_user("second", Role.ADMIN)
    own = api_for(user)
    Rating.objects.create(text=dataset.texts.first(), rater=user, level=3)

    assert api.delete("/api/v1/users/second/").status_code == 405
    api.patch("/api/v1/users/second/", {"is_active": False})

    assert own.get("/api/v1/jobs/").status_code == 401
    assert user.ratings.count() == 1
    assert "deactivated" in api.post("/api/v1/tokens/", {"user": "second"}).data["detail"]


@pytest.mark.parametrize("change", [{"role": "client"}, {"is_active": False}])
def test_the_last_admin_stays(api, admin_client, admin_user, change):
    assert "only active admin" in api.patch("/api/v1/users/admin/", change).data["detail"]

    form = {"username": "admin", "role": "admin", "is_active": True, **change}
    page = admin_client.post(f"/admin/annotations/user/{admin_user.pk}/change/", form)
    assert "only active admin" in page.text


def test_createsuperuser_gives_an_admin(db):
    call_command("createsuperuser", username="root", email="", interactive=False, verbosity=0)

    assert User.objects.get(username="root").role == Role.ADMIN


def test_django_permissions_grant_nothing(make_user):
    rater = make_user("rater")
    rater.user_permissions.set(Permission.objects.all())

    assert not rater.has_perm("annotations.view_user")


def test_the_first_admin_takes_over_no_account(make_user):
    make_user("admin", Role.ANNOTATOR)

    assert add_first_admin()[0].username == "admin2"
