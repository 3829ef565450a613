"""The limit on each user's calls in a minute.

A call only touches this process's own counts. A thread adds them to Redis and takes back the totals of all
processes, so no call ever waits for Redis, and without Redis each process keeps the limit by itself.
"""

import logging
import math
import threading
import time
from collections import Counter
from functools import cache

import redis
from django.conf import settings
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotations.models import Role, User
from scoring.errors import OverLimit
from workers.services.timing import REDIS_TIMEOUTS

logger = logging.getLogger(__name__)

SHARE_SECONDS = 0.1
RETRY_SECONDS = 5


class Calls:
    """How many calls each user has made in the current minute."""

    def __init__(self, redis_url: str) -> None:
        self._lock, self._news = threading.Lock(), threading.Event()
        self._minute = 0
        self._counts: Counter[int] = Counter()
        self._unshared: Counter[int] = Counter()
        if redis_url:
            server = redis.from_url(redis_url, **REDIS_TIMEOUTS)
            threading.Thread(target=self._keep_sharing, args=[server], daemon=True).start()

    def add(self, user_id: int, minute: int) -> int:
        """Count a call, and return the user's total as far as it is known here."""
        with self._lock:
            if minute != self._minute:
                self._minute, self._counts, self._unshared = minute, Counter(), Counter()
            self._counts[user_id] += 1
            self._unshared[user_id] += 1
            self._news.set()
            return self._counts[user_id]

    def _keep_sharing(self, server: redis.Redis) -> None:
        while self._news.wait():
            try:
                self._share(server)
            except redis.RedisError as error:
                logger.warning("Redis is away, so this process keeps the rate limit by itself: %s", error)
                time.sleep(RETRY_SECONDS)
            time.sleep(SHARE_SECONDS)

    def _share(self, server: redis.Redis) -> None:
        with self._lock:
            self._news.clear()
            minute, counts, news, self._unshared = self._minute, self._counts, self._unshared, Counter()
        commands = server.pipeline()
        for user_id, calls in news.items():
            key = f"readscale:calls:{minute}:{user_id}"
            commands.incrby(key, calls)
            commands.expire(key, 120)
        totals = commands.execute()[::2]
        with self._lock:
            for user_id, total in zip(news, totals, strict=True):
                # A wiped Redis knows less than this process does.
                counts[user_id] = max(counts[user_id], total + self._unshared[user_id])


@cache
def _calls() -> Calls:
    """Made at the first call, because a thread does not survive the fork of a web process."""
    return Calls(settings.REDIS_URL)


class RateLimit(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        user, limit = request.user, settings.READSCALE_RATE_LIMIT
        if limit and isinstance(user, User) and user.role != Role.ADMIN:
            minute, second = divmod(time.time(), 60)
            if _calls().add(user.pk, int(minute)) > limit:
                wait = math.ceil(60 - second)
                raise OverLimit(
                    f"A user may make {limit:,} calls a minute. Try again in {wait} s. Send several texts "
                    "in each call, or ask an admin to raise READSCALE_RATE_LIMIT.",
                    retry_after=wait,
                )
        return True
