"""What the lead's pages share: their subject, their tabs, and the handling of their forms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse

from annotations.models import Campaign, Dataset, Mode, Text, User
from scoring.errors import Refusal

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
        return texts.filter(items__campaign=self.campaign) if self.campaign else texts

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


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def show(request: HttpRequest, template: str, /, **context: Any) -> TemplateResponse:
    return TemplateResponse(
        request, f"campaigns/{template}.html", {**admin.site.each_context(request), **context}
    )


def show_tab(
    request: HttpRequest, scope: Scope, tab: str, template: str = "", **context: Any
) -> HttpResponse:
    rates = scope.campaign and scope.campaign.members.filter(rater=user_of(request)).exists()
    subject = {"title": scope.name, "scope": scope, "campaign": scope.campaign, "rates": rates}
    return show(request, template or tab, tab=tab, **subject, **context)


def one_page(request: HttpRequest, rows: QuerySet[Any] | list[Any], size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def sent(request: HttpRequest, action: str) -> Any:
    """The data for the form whose button is `action`, if that is the one that was sent."""
    return request.POST if request.POST.get("action") == action else None


def carry_out(form: forms.BaseForm, service: Callable[..., Any]) -> Any:
    """Call a service with a valid form's fields. A refusal goes on the form, and the result is then None."""
    if not form.is_valid():
        return None
    try:
        return service(**form.cleaned_data)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None


def done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(request.get_full_path())


def chosen(request: HttpRequest, action: str, rows: QuerySet[Any]) -> Any:
    """The row whose button, named `action`, was pressed."""
    pk = as_id(request.POST.get(action, ""))
    return rows.filter(pk=pk).first() if pk else None


def as_id(given: str) -> int | None:
    return int(given) if given.isdecimal() and len(given) < 19 else None
