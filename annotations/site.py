"""The admin site, and who may see which of its pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.contrib.admin.apps import AdminConfig
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

View = Callable[..., Any]


class Site(admin.AdminSite):
    """Annotators are staff so that they can log in here. Every page is closed to them unless it says not."""

    site_header = site_title = "Readscale"
    index_title = "Home"
    site_url = None

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        own_account = (self.index, self.logout, self.password_change, self.password_change_done)
        return super().admin_view(view if view in own_account else _for_admins(view), cacheable)

    def rater_view(self, view: View) -> View:
        """Wrap a view that annotators may see too."""
        return super().admin_view(view)

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        from annotations.services.logins import remember_browser

        response = super().login(request, extra_context)
        if request.user.is_authenticated:
            remember_browser(response, request.user)
        return response

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return super().index(request, extra_context) if _is_admin(request) else redirect("admin:work_start")

    def get_urls(self) -> list[Any]:
        # Django imports this module before any model can be.
        from annotations.admin.campaigns.urls import site_urls

        return [*site_urls(self), *super().get_urls()]


def _is_admin(request: HttpRequest) -> bool:
    from annotations.models import Role

    return getattr(request.user, "role", None) == Role.ADMIN


def _for_admins(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not _is_admin(request):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return guarded


class SiteConfig(AdminConfig):
    default_site = "annotations.site.Site"
