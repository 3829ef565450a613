"""What the lead's pages share: their subject, their tabs and their buttons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotations.admin.pages import as_id, show, user_of
from annotations.models import Campaign, Dataset, Mode, Text

View = Callable[..., HttpResponse]


@dataclass(frozen=True)
class Scope:
    """A dataset, or the part of it that a campaign holds."""

    dataset: Dataset
    campaign: Campaign | None = None

    @property
    def name(self) -> str:
        return (self.campaign or self.dataset).name

    def narrow(self, texts: QuerySet[Text]) -> QuerySet[Text]:
        return (
            texts.filter(Exists(self.campaign.items.filter(text=OuterRef("pk")))) if self.campaign else texts
        )

    def tabs(self) -> list[tuple[str, str, str]]:
        """Each one's key, title and address."""
        titles = {
            "overview": "Agreement",
            "raters": "Severity",
            "disputes": "Adjudication",
            "doubts": "Doubts",
            "labels": "Labels",
        }
        if self.campaign:
            first = {"overview": "Overview", "team": "Team", "gold": "Gold", "skips": "Skips"}
            titles = {**first, **titles, **first, "settings": "Settings"}
            if self.campaign.mode == Mode.COMPARE:
                titles["raters"] = "Exclusions"
                del titles["disputes"]
        prefix = "campaign" if self.campaign else "agreement"
        # Doubts shows predictions, so `workers` serves it, outside the admin's namespace.
        routes = {key: f"admin:{prefix}_{key}" for key in titles} | {"doubts": f"{prefix}_doubts"}
        return [(key, title, reverse(routes[key], args=[self.name])) for key, title in titles.items()]


def in_campaign(view: View) -> View:
    @wraps(view)
    def scoped(request: HttpRequest, name: str, **more: Any) -> HttpResponse:
        campaign = get_object_or_404(Campaign.objects.select_related("dataset"), name=name)
        return view(request, Scope(campaign.dataset, campaign), **more)

    return scoped


def in_dataset(view: View) -> View:
    @wraps(view)
    def scoped(request: HttpRequest, name: str) -> HttpResponse:
        return view(request, Scope(get_object_or_404(Dataset, name=name)))

    return scoped


def campaign_of(scope: Scope) -> Campaign:
    assert scope.campaign is not None
    return scope.campaign


def show_tab(
    request: HttpRequest, scope: Scope, tab: str, template: str = "", **context: Any
) -> HttpResponse:
    rates = scope.campaign and scope.campaign.members.filter(rater=user_of(request)).exists()
    subject = {"title": scope.name, "scope": scope, "campaign": scope.campaign, "rates": rates}
    return show(request, f"campaigns/{template or tab}.html", tab=tab, **subject, **context)


def sent(request: HttpRequest, action: str) -> Any:
    """The data for the form whose button is `action`, if that is the one that was sent."""
    return request.POST if request.POST.get("action") == action else None


def done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(request.get_full_path())


def chosen(request: HttpRequest, action: str, rows: QuerySet[Any]) -> Any:
    """The row whose button, named `action`, was pressed."""
    pk = as_id(request.POST.get(action, ""))
    return rows.filter(pk=pk).first() if pk else None
