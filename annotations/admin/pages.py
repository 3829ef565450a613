"""What the site's own pages share: their frame, their paging, and the ways to show a refusal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from annotations.models import User
from scoring.errors import Refusal


def user_of(request: HttpRequest) -> User:
    """The site has sent anybody who is not logged in away."""
    return cast(User, request.user)


def show(request: HttpRequest, template: str, /, **context: Any) -> TemplateResponse:
    return TemplateResponse(request, template, {**admin.site.each_context(request), **context})


def one_page(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any], size: int = 50) -> Page:
    """For `page` in admin/parts/pages.html."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def as_id(given: str) -> int | None:
    return int(given) if given.isdecimal() and len(given) < 19 else None


def carry_out(form: forms.BaseForm, service: Callable[..., Any]) -> Any:
    """Call a service with a valid form's fields. A refusal goes on the form, and the result is then None."""
    if not form.is_valid():
        return None
    try:
        return service(**form.cleaned_data)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return None


@contextmanager
def as_form_error() -> Iterator[None]:
    """For a form's `clean` methods."""
    try:
        yield
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is a message on the next page."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
