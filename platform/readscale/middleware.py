"""What every request passes through besides Django's own middleware."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.utils.cache import add_never_cache_headers

from annotations.models import Door
from annotations.services import audit

Handler = Callable[[HttpRequest], HttpResponse]


def public_origin(respond: Handler) -> Handler:
    """Give a request for the public host the public scheme and port, which a proxy hides.

    Links and cookies then fit the address that people use, and no forwarded header has to be trusted.
    """
    public = urlsplit(settings.READSCALE_PUBLIC_URL)
    host = split_domain_port(public.netloc)[0]

    def middleware(request: HttpRequest) -> HttpResponse:
        if host and split_domain_port(request.META.get("HTTP_HOST", ""))[0] == host:
            request.META.update({"HTTP_HOST": public.netloc, "wsgi.url_scheme": public.scheme})
        response = respond(request)
        if response.status_code == 301:
            # A browser would send 127.0.0.1 to the public address for good, even once that is unset.
            add_never_cache_headers(response)
        return response

    return middleware


def audited(respond: Handler) -> Handler:
    """Tell the audit log who is acting. The API sets the same `request.user` once it has read the token."""

    def middleware(request: HttpRequest) -> HttpResponse:
        with audit.acting(Door.API if request.path.startswith("/api/") else Door.SITE, lambda: request.user):
            return respond(request)

    return middleware


def no_nul_in_address(respond: Handler) -> Handler:
    """Names and filters go from the address into queries, and PostgreSQL raises on a NUL."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("The address holds a NUL character (%00). Remove it.")
        return respond(request)

    return middleware
