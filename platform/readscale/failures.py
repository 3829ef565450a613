"""Answers for requests that reach no view or break one: JSON under /api/, a plain page elsewhere."""

import sys

from django.conf import settings
from django.core.exceptions import BadRequest, DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from scoring import limits
from workers.services.outages import OUTAGES, is_full_disk
from workers.storage import Unavailable

TOO_LARGE = f"The request is larger than {limits.UPLOAD_BYTES // 10**6} MB. Send it in parts."


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        message = (
            "Readscale does not answer to this host name. "
            "An admin can set READSCALE_PUBLIC_URL to the address that you used, and restart it."
        )
    elif isinstance(exception, RequestDataTooBig):
        message = TOO_LARGE
    elif isinstance(exception, BadRequest):
        message = str(exception)
    else:
        message = "The request could not be read. Check it and send it again."
    return _answer(request, 400, "Bad request", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, 403, "Not allowed", "Your role does not allow this. Ask an admin.")


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
    message = (
        f"There were too many failed logins under this name. Try again in {seconds // 60} minutes, "
        "or in a browser that you have logged in with before, or ask an admin to unlock it."
    )
    return _later(_answer(request, 429, "Locked out", message), seconds)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, 404, "Not found", "There is nothing at this address. It may have been deleted.")


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    """Also stands in for Django's redirect to the path with a slash, which would turn a POST into a GET."""
    hint = "" if request.path.endswith("/") else "Every route ends with a slash. "
    return _answer(
        request, 404, "Not found", f"There is no such route. {hint}See /api/v1/docs/ for the list."
    )


def outage(error: BaseException | None) -> tuple[int, str, int] | None:
    """For a failure that passes: its status, its message, and the seconds to wait."""
    if isinstance(error, (*OUTAGES, OSError, Unavailable)) and is_full_disk(error):
        return 507, "The server's disk is full. Ask an admin to make room, then send the request again.", 30
    if isinstance(error, Unavailable):
        # Its own words may hold the storage's address, which is not for clients.
        return 503, "The models' storage failed. Try again; an admin should check READSCALE_STORAGE.", 5
    if isinstance(error, OUTAGES):
        return 503, "The database is busy or away. Send the request again in a moment.", 5
    return None


def server_error(request: HttpRequest) -> HttpResponse:
    if passing := outage(sys.exception()):
        status, message, seconds = passing
        return _later(_answer(request, status, "Not available", message), seconds)
    message = "Readscale met an unexpected error. Try again; an admin can find the cause in the server's log."
    return _answer(request, 500, "Server error", message)


def _later(response: HttpResponse, seconds: int) -> HttpResponse:
    response["Retry-After"] = seconds
    return response


def _answer(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=status)
    # Without the request, the page needs no session and so no database.
    return render(None, "readscale/failure.html", {"title": title, "message": message}, status=status)
