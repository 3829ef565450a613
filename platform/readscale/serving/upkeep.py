"""Clearing this host's cache of what was deleted or pruned, which no other host can do for it."""

import logging
import threading
import time

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)

FIRST_SECONDS = 60
EVERY_SECONDS = 3600


def start() -> None:
    threading.Thread(target=_repeat, daemon=True).start()


def clear_cache() -> None:
    from scoring.encoders.cache import expire_embeddings
    from workers.services.pruning import forget_pruned_copies

    forget_pruned_copies()
    expire_embeddings(settings.READSCALE_RUNTIME)


def _repeat() -> None:
    time.sleep(FIRST_SECONDS)
    while True:
        try:
            clear_cache()
        except Exception as error:
            logger.warning("The cache was not cleared: %s", error)
        connection.close()
        time.sleep(EVERY_SECONDS)
