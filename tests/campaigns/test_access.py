"""Every route in the URL configuration, against every role. A new route fails here until it is declared."""

import re
from fnmatch import fnmatchcase

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.db import transaction
from django.urls import get_resolver

from annotations.models import Role
from annotations.services.campaigns.dealing import next_assignment
from annotations.services.tokens import issue_token
from workers.services.versions import make_default

ADMINS = {"admin"}
RATERS = {"admin", "annotator"}
CLIENTS = {"admin", "client"}
EVERYONE = {"admin", "annotator", "client", "nobody", "deactivated admin", "admin at the wrong door"}
CLIENTS_READ = {"GET": CLIENTS, "OPTIONS": CLIENTS}

ADMIN_MODELS = {
    "annotations": [
        "auditentry",
        "campaign",
        "dataset",
        "domain",
        "rating",
        "subdomain",
        "text",
        "token",
        "user",
    ],
    "workers": ["job", "modelversion", "schedule", "trainedmodel", "worker"],
}

# `_` stands for a route's parameter and `*` for anything. A method that is not named is for admins only.
ACCESS = [
    (EVERYONE, "/ /healthz /admin/login/ /admin/invitation/_/ /api/ /api/v1/schema/ /api/v1/docs/"),
    (EVERYONE, "/livez /readyz"),
    (ADMINS, "/metrics"),
    (RATERS, "/admin/ /admin/logout/ /admin/password_change/ /admin/password_change/done/"),
    (RATERS, "/admin/start/ /admin/work/ /admin/work/_/ /admin/work/_/next/"),
    (RATERS, "/admin/work/_/submit/_/ /admin/work/_/undo/_/"),
    (RATERS, "/api/v1/work/ /api/v1/campaigns/_/next/"),
    (RATERS, "/api/v1/assignments/_/submit/ /api/v1/assignments/_/skip/ /api/v1/assignments/_/undo/"),
    (CLIENTS, "/api/v1/score/ /api/v1/analyse/ /api/v1/models/ /api/v1/models/_/"),
    (CLIENTS, "/api/v1/jobs/ /api/v1/jobs/_/ /api/v1/jobs/_/cancel/ /api/v1/jobs/_/results/"),
    (
        CLIENTS_READ,
        "/api/v1/datasets/ /api/v1/datasets/_/ /api/v1/datasets/_/card/ /api/v1/datasets/_/export/",
    ),
    (CLIENTS_READ, "/api/v1/texts/ /api/v1/texts/_/ /api/v1/ratings/ /api/v1/ratings/_/"),
    (CLIENTS_READ, "/api/v1/domains/ /api/v1/domains/_/ /api/v1/sub-domains/ /api/v1/sub-domains/_/"),
    (ADMINS, "/api/v1/datasets/_/agreement/ /api/v1/datasets/_/disputes/ /api/v1/datasets/_/labels/"),
    (ADMINS, "/api/v1/campaigns/* /api/v1/members/* /api/v1/gold/* /api/v1/skips/ /api/v1/comparisons/"),
    (ADMINS, "/api/v1/adjudications/* /api/v1/exclusions/* /api/v1/imports/*"),
    (ADMINS, "/api/v1/audit/ /api/v1/users/* /api/v1/tokens/* /api/v1/versions/* /api/v1/models/_/?*"),
    (ADMINS, "/api/v1/schedules/* /api/v1/promotions/ /api/v1/datasets/_/doubts/"),
    (ADMINS, "/admin/_ /admin/_/ /admin/autocomplete/ /admin/jsi18n/ /admin/r/_/_/"),
    (ADMINS, "/admin/analyse/* /admin/agreement/* /admin/campaigns/*"),
    (ADMINS, "/admin/evaluations/* /api/v1/evaluations/ /api/v1/studies/ /api/v1/workers/ /api/v1/queues/"),
    *((ADMINS, f"/admin/{app}/{model}/*") for app, models in ADMIN_MODELS.items() for model in models),
]
# Django refuses these to admins too where a model is read-only, or the request names no field.
MAY_BE_SHUT = re.compile(r"/admin/(autocomplete|\w+/\w+/(add|_/delete|_/change))/")


def walk(patterns, prefix=""):
    for each in patterns:
        pattern = prefix + str(each.pattern).lstrip("^")
        if hasattr(each, "url_patterns"):
            yield from walk(each.url_patterns, pattern)
        else:
            yield simplify_regex(pattern), each.callback


def methods_of(view):
    if not hasattr(view, "cls"):
        return ["GET", "POST"]
    handlers = getattr(view, "actions", None) or dir(view.cls)
    named = [method for method in view.cls.http_method_names if method in handlers]
    return sorted({"OPTIONS", *map(str.upper, named)} - {"HEAD"})


def declared(shape, method):
    for roles, patterns in ACCESS:
        if any(fnmatchcase(shape, pattern) for pattern in patterns.split()):
            return roles.get(method, ADMINS) if isinstance(roles, dict) else roles
    return None


def shape_of(route):
    return re.sub(r"<[^>]+>", "_", route)


def address_of(route):
    route = route.replace("<app_label>", "annotations")
    return re.sub(r"<[^>]+>", "1", re.sub(r"<(str:)?name>", "sentences", route))


def test_every_route_is_declared():
    shapes = [shape_of(route) for route, _ in walk(get_resolver().url_patterns)]

    assert len(shapes) > 100
    assert [shape for shape in shapes if declared(shape, "GET") is None] == []


@pytest.fixture
def credentials(client, make_user, admin_user, rater, add_texts, start, dataset):
    """By role, the headers for pages and for the API. Each user has been given what a user can be given."""
    customer, former = make_user("customer", Role.CLIENT), make_user("former", Role.ADMIN)
    add_texts(3), start("sentences", {rater: [], admin_user: []})
    next_assignment(rater, "sentences")
    dataset.clients.add(customer)
    headers = {"nobody": ({}, {})}
    users = {"admin": admin_user, "annotator": rater, "client": customer, "deactivated admin": former}
    for role, user in users.items():
        client.cookies.clear()
        client.force_login(user)
        session = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
        headers[role] = (session, {"Authorization": f"Bearer {issue_token(user)}"})
    former.is_active = False
    former.save()
    return headers | {"admin at the wrong door": headers["admin"][::-1]}


def outcome(client, method, address, headers):
    client.cookies.clear()
    with transaction.atomic():
        # A page that would score uses a formula, which needs no download.
        form = ("model=length", "application/x-www-form-urlencoded") if method == "POST" else ()
        response = client.generic(method, address, *form, headers=headers)
        transaction.set_rollback(True)
    # Django sends a stranger who logs out to the home page, and so on to the login.
    to_login = response.get("Location", "").startswith("/admin/login/")
    if (
        response.status_code in (401, 403)
        or to_login
        or (address == "/admin/logout/" and response.status_code == 302)
    ):
        return "refused"
    return "let in" if response.status_code < 500 else "broken"


@pytest.mark.parametrize("role", sorted(EVERYONE))
def test_every_route_lets_in_only_its_roles(role, client, credentials):
    make_default("length")  # It needs no download.
    wrong = []
    for route, view in walk(get_resolver().url_patterns):
        shape, headers = shape_of(route), credentials[role][route.startswith(("/api/", "/metrics"))]
        for method in methods_of(view):
            roles = declared(shape, method) or ADMINS
            if roles == EVERYONE and role != "nobody":
                continue
            got = outcome(client, method, address_of(route), headers)
            shut = role == "admin" and got == "refused" and MAY_BE_SHUT.fullmatch(shape)
            if got != ("let in" if role in roles else "refused") and not shut:
                wrong.append(f"{method} {shape}: {got}")

    assert wrong == []


def test_an_annotator_is_shown_no_way_into_the_rest_of_the_admin(client, credentials):
    session = credentials["annotator"][0]
    client.cookies.clear()
    pages = [
        "/admin/work/",
        "/admin/work/sentences/",
        "/admin/password_change/",
        "/admin/password_change/done/",
    ]
    html = "".join(client.get(page, headers=session).text for page in pages)
    links = set(re.findall(r'href="(/(?:admin|api)/[^"]*)"', html))

    assert "/admin/work/sentences/" in links
    assert [link for link in links if outcome(client, "GET", link, session) != "let in"] == []
    assert (
        client.get("/admin/", headers=session, follow=True).redirect_chain[-1][0] == "/admin/work/sentences/"
    )
