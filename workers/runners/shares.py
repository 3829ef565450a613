"""Whose turn it is. Each scoring process is fair with its own time, and so all of them together are."""

from collections.abc import Iterable

from workers.models import Job

HALF_LIFE_SECONDS = 3
URGENT_SHARE = 4
"""Somebody is waiting for an urgent job, so its client may have this many times the time of another."""


class Shares:
    """Remembers how much of the last few seconds each client and each job had."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[str, int | None], float] = {}

    def first(self, jobs: Iterable[Job]) -> Job:
        """Of the client who had least, the job that had least, and then the smallest."""

        def place(job: Job) -> tuple[float, bool, float, int]:
            client, own = (self._seconds.get(key, 0) for key in _keys(job))
            return client / URGENT_SHARE if job.urgent else client, not job.urgent, own, job.total

        return min(jobs, key=place)

    def charge(self, job: Job, seconds: float) -> None:
        fading = 0.5 ** (seconds / HALF_LIFE_SECONDS)
        self._seconds = {key: had * fading for key, had in self._seconds.items() if had * fading > 1e-3}
        for key in _keys(job):
            self._seconds[key] = self._seconds.get(key, 0) + seconds


def _keys(job: Job) -> list[tuple[str, int | None]]:
    return [("client", job.owner_id), ("job", job.pk)]
