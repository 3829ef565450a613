import logging

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from scoring.errors import Refusal
from workers.services.placement import needs_worker
from workers.services.versions import open_version, resolve

logger = logging.getLogger(__name__)


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """200 once the default model can score. Anyone may ask, so a cause is only logged."""
    try:
        if not needs_worker(*(default := resolve(None))):
            open_version(*default)
    except (Refusal, Error) as error:
        logger.error("Not able to score: %s", error)
        return JsonResponse(
            {"status": "unavailable", "detail": "See the server's log for the cause."}, status=503
        )
    return JsonResponse({"status": "ok"})
