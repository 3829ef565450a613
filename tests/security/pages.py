"""Finding every page of the site, from the URL configuration and the rows in the database."""

import re
from itertools import product
from urllib.parse import quote

from django.apps import apps
from django.urls import get_resolver

from annotations.models import Campaign, Dataset, Member, User
from annotations.services.campaigns.invitations import new_link
from tests.campaigns.test_access import walk
from workers.models import Job


def routes():
    return [route for route, _ in walk(get_resolver().url_patterns) if route.startswith("/admin/")]


def addresses(route):
    """The route with every filling of its parameters that might name something."""
    parts = re.split(r"<(?:\w+:)?(\w+)>", route)
    choices = [_values(part, route) if index % 2 else [part] for index, part in enumerate(parts)]
    return [quote("".join(map(str, filling))) for filling in product(*choices)]


def _values(parameter, route):
    if parameter == "name":
        return [*Campaign.objects.values_list("name", flat=True), Dataset.objects.get().name]
    if parameter == "secret":
        return [new_link(User.objects.get(username="invited"), "").split("/")[-2]]
    if parameter == "app_label":
        return ["annotations", "workers"]
    app, _, rest = route.removeprefix("/admin/").partition("/")
    model = Job if app == "evaluations" else Member
    if app in ("annotations", "workers"):
        model = apps.get_model(app, rest.partition("/")[0])
    return model.objects.order_by("pk").values_list("pk", flat=True)[: None if model is Job else 2]


def is_page(response):
    return response.status_code == 200 and response["Content-Type"].startswith("text/html")
