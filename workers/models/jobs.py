from collections import deque
from functools import cached_property

from django.db import models
from django.db.models.functions import Now

from annotations.models import Dataset, User
from workers.models.versions import ModelVersion


class Kind(models.TextChoices):
    SCORE = "score"
    TRAIN = "train"
    EVALUATE = "evaluate"
    GATE = "gate"
    ORDER = "order"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Job(models.Model):
    """The truth about a piece of background work. Only services.lifecycle changes its state."""

    kind = models.CharField(max_length=16, choices=Kind)
    queue = models.CharField(max_length=16)
    urgent = models.BooleanField(default=False, help_text="Somebody is waiting for it, so it goes first.")
    owner = models.ForeignKey(
        User,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="jobs",
        help_text="A schedule's job has none, nor has one from the command line.",
    )
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True, blank=True, help_text="At its recent pace, while it runs.")
    error = models.TextField(blank=True)

    model_name = models.CharField(max_length=100)
    version = models.ForeignKey(
        ModelVersion, null=True, blank=True, on_delete=models.PROTECT, related_name="jobs"
    )
    language = models.CharField(max_length=8, blank=True)
    dataset = models.ForeignKey(
        Dataset, null=True, blank=True, on_delete=models.SET_NULL, related_name="jobs"
    )
    total = models.PositiveIntegerField("texts")
    request = models.JSONField(default=dict, blank=True, help_text="What else its kind needs to know.")
    outcome = models.JSONField(null=True, blank=True, help_text="What a training or an evaluation found.")

    key_digest = models.CharField(max_length=64, blank=True, help_text="Of the Idempotency-Key.")
    request_digest = models.CharField(max_length=64, blank=True, help_text="Of what was sent with that key.")

    attempt = models.PositiveIntegerField(default=0, help_text="Only the newest attempt may write.")
    losses = models.PositiveIntegerField(default=0, help_text="Attempts lost since the last stored work.")
    sends = models.PositiveIntegerField(default=0, help_text="Repeated messages since it was queued.")
    due_at = models.DateTimeField(help_text="When its lease ends, or when its message is sent again.")

    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "id"], name="jobs_by_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "key_digest"], condition=~models.Q(key_digest=""), name="one_job_per_key"
            )
        ]

    def __str__(self) -> str:
        return f"Job {self.pk}"

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def time_left(self) -> float | None:
        """In seconds."""
        return self.seconds_left if self.state == State.RUNNING else None

    @property
    def reference(self) -> str:
        """Names the version that was live when the job was accepted."""
        return str(self.version) if self.version else self.model_name

    @cached_property
    def recent_progress(self) -> deque[tuple[float, float]]:
        """When this attempt reported which share. It is not stored."""
        return deque(maxlen=300)


class Chunk(models.Model):
    """The inputs of a scoring job from position `start` up to `end`, and then their results.

    Both are JSON kept as bytes, because PostgreSQL's text types cannot hold a NUL or a lone surrogate.
    """

    job = models.ForeignKey(Job, on_delete=models.CASCADE, related_name="chunks", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    stored_texts = models.BooleanField(help_text="The inputs are the ids of a dataset's texts.")
    inputs = models.BinaryField()
    results = models.BinaryField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "start"], name="one_chunk_per_start")]

    def __str__(self) -> str:
        return f"Texts {self.start + 1} to {self.end} of job {self.job_id}"
