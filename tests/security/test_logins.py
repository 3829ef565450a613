from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core import serializers
from django.db.models import F
from django.test import Client

from annotations.models import AuditEntry
from annotations.services.campaigns.invitations import new_link
from tests.conftest import PASSWORD

LET_IN, WRONG, LOCKED = 302, 200, 429


def log_in(name, password=PASSWORD, browser=None, **request):
    form = {"username": name, "password": password}
    return (browser or Client()).post("/admin/login/", form, **request).status_code


def guess(name, times=5, **options):
    return [log_in(name, "a guess", **options) for _ in range(times)]


def let_pass(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


@pytest.fixture
def rater(make_user):
    return make_user("rater")


def test_the_fifth_failure_locks_even_the_right_password_out_and_says_so(rater):
    assert guess("rater") == [WRONG] * 4 + [LOCKED]

    page = Client().post("/admin/login/", {"username": "rater", "password": PASSWORD})

    assert (page.status_code, page["Retry-After"]) == (LOCKED, "900")
    assert "Try again in 15 minutes" in page.text


def test_a_lockout_ends_on_time_whatever_is_tried_meanwhile(rater):
    guess("rater")
    let_pass(14)
    assert guess("rater", 2) == [LOCKED] * 2

    let_pass(2)

    assert log_in("rater") == LET_IN


def test_a_login_forgets_earlier_slips(rater):
    guess("rater", 4), log_in("rater")

    assert guess("rater", 4) == [WRONG] * 4


def test_others_at_the_proxys_address_are_not_locked_out(rater, admin_user):
    guess("rater"), guess("nobody")

    assert log_in("admin") == LET_IN


@pytest.mark.parametrize("address", ["127.0.0.1", ""])
def test_new_headers_give_no_new_guesses(rater, address):
    for number in range(5):
        headers = {"User-Agent": f"Browser {number}", "X-Forwarded-For": f"192.0.2.{number}"}
        log_in("rater", "a guess", headers=headers, REMOTE_ADDR=address)

    assert log_in("rater", REMOTE_ADDR=address) == LOCKED


def test_a_stranger_cannot_lock_a_user_out_of_their_own_browser(rater, admin_user):
    own, strangers = Client(), Client()
    log_in("rater", browser=own), own.post("/admin/logout/")
    log_in("admin", browser=strangers), strangers.post("/admin/logout/")
    strangers.cookies[f"browser-{rater.pk}"] = strangers.cookies[f"browser-{admin_user.pk}"].value

    guess("rater", browser=strangers)

    assert log_in("rater", browser=own) == LET_IN
    assert log_in("rater") == LOCKED


def test_a_known_browser_locks_too(rater, client):
    log_in("rater", browser=client), client.post("/admin/logout/")

    assert guess("rater", browser=client)[-1] == log_in("rater", browser=client) == LOCKED


def test_a_password_typed_as_the_name_locks_like_a_name_and_is_kept_nowhere(db, caplog):
    caplog.set_level("DEBUG")

    assert guess("my-own-secret") == [WRONG] * 4 + [LOCKED]

    kept = serializers.serialize("json", AccessAttempt.objects.all()) + caplog.text
    assert "unknown name" in kept
    assert "my-own-secret" not in kept and "a guess" not in kept


def test_a_new_password_ends_an_invitation_that_may_have_leaked(rater, cli, client):
    link = new_link(rater, "")
    assert client.get(link).status_code == 200

    cli("user", "password", "rater")

    assert client.get(link).status_code == 404


@pytest.mark.parametrize("door", ["site", "api", "command", "new password"])
def test_an_admin_sees_a_lockout_and_ends_it(rater, admin_user, api, cli, client, door):
    guess("rater")
    client.force_login(admin_user)
    assert api.get("/api/v1/users/rater/").data["locked_out"]
    assert client.get("/admin/annotations/user/").text.count("Locked out") == 1

    password = PASSWORD
    if door == "site":
        client.post("/admin/annotations/user/", {"action": "unlock", "_selected_action": rater.pk})
    elif door == "api":
        assert not api.post("/api/v1/users/rater/unlock/").data["locked_out"]
    elif door == "command":
        cli("user", "unlock", "rater")
    else:
        password = cli("user", "password", "rater").stdout.split()[-1]

    assert log_in("rater", password) == LET_IN
    assert AuditEntry.objects.get(action="user-unlocked").subject == "rater"
