from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest
from django.template.response import TemplateResponse

from annotations.admin.pages import show
from annotations.models import User
from scoring.errors import Refusal


class ReadOnlyAdmin(admin.ModelAdmin):
    """For rows that only services change."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def check_access(self, request: HttpRequest) -> None:
        """The site lets annotators in, so a view of our own must keep them out."""
        if not self.has_view_permission(request):
            raise PermissionDenied

    def found(self, request: HttpRequest, object_id: str) -> Any:
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        return row

    def page(self, request: HttpRequest, template: str, /, **context: Any) -> TemplateResponse:
        return show(request, f"admin/workers/{template}", opts=self.opts, **context)


def admin_of(request: HttpRequest) -> User:
    """The user behind a request that has passed `check_access`."""
    return cast(User, request.user)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
