from django.db import models

from workers.models.jobs import Device


class Worker(models.Model):
    """A process that runs one queue's jobs, as it last described itself."""

    name = models.CharField(
        primary_key=True, max_length=64, help_text="A process that replaces another takes its name."
    )
    host = models.CharField(max_length=255)
    pid = models.PositiveIntegerField()
    queue = models.CharField(max_length=16)
    device = models.CharField(max_length=8, choices=Device)
    loaded = models.JSONField(default=list, help_text="The models that it has in memory.")
    seen_at = models.DateTimeField()

    job: int | None = None
    """The job that it is on. services.queues fills this in, and `alive`."""
    alive = True

    def __str__(self) -> str:
        return f"Worker {self.pid} on {self.host}"
