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


class Queue(models.TextChoices):
    SCORE = "score"
    TRAIN = "train"
    EVALUATE = "evaluate"


class Device(models.TextChoices):
    AUTO = "auto", "Any worker"
    CPU = "cpu", "CPU workers only"
    CUDA = "cuda", "GPU workers only"


DEVICE_HELP = (
    "`cpu` or `cuda` waits for a worker with that device. `auto` takes any, and prefers an idle GPU."
)


class Leased(models.Model):
    """Work that one worker holds at a time: a chunk of a scoring job, or the whole of another job."""

    attempt = models.PositiveIntegerField(default=0, help_text="Only the newest attempt may write.")
    losses = models.PositiveIntegerField(default=0, help_text="Attempts that were lost on it.")
    holder = models.CharField(max_length=64, blank=True, help_text="The name of the worker that has it.")
    due_at = models.DateTimeField(null=True, blank=True, help_text="When its lease ends, while it is held.")

    class Meta:
        abstract = True


class Job(Leased):
    """The truth about a piece of background work. Only services.lifecycle changes its state."""

    kind = models.CharField(max_length=16, choices=Kind)
    queue = models.CharField(max_length=16)
    device = models.CharField(max_length=8, choices=Device, default=Device.AUTO)
    ran_on = models.JSONField(default=list, blank=True, help_text="Its workers' devices, the latest last.")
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
    error = models.TextField(blank=True, help_text="Why it failed, or why it is postponed.")
    not_before = models.DateTimeField(null=True, blank=True, help_text="Until when it is postponed.")

    model_name = models.CharField(max_length=100)
    version = models.ForeignKey(
        ModelVersion, null=True, blank=True, on_delete=models.PROTECT, related_name="jobs"
    )
    language = models.CharField(max_length=8, blank=True)
    dataset = models.ForeignKey(
        Dataset, null=True, blank=True, on_delete=models.SET_NULL, related_name="jobs"
    )
    total = models.PositiveIntegerField("texts")
    scored = models.PositiveIntegerField(default=0, help_text="How many texts have a result, in any order.")
    weight = models.PositiveBigIntegerField(default=0, help_text="How many texts it counts as in a quota.")
    request = models.JSONField(default=dict, blank=True, help_text="What else its kind needs to know.")
    outcome = models.JSONField(null=True, blank=True, help_text="What a training or an evaluation found.")

    key_digest = models.CharField(max_length=64, blank=True, help_text="Of the Idempotency-Key.")
    request_digest = models.CharField(max_length=64, blank=True, help_text="Of what was sent with that key.")

    created_at = models.DateTimeField(db_default=Now())
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    keep_days = models.PositiveIntegerField(default=0, help_text="From its end until it expires. 0 is never.")
    expires_at = models.DateTimeField(null=True, blank=True)
    expired = models.BooleanField(default=False, help_text="Its inputs and results have been deleted.")

    chunk: Chunk | None = None
    """What this attempt at a scoring job holds."""

    class Meta:
        indexes = [
            models.Index(fields=["state", "id"], name="jobs_by_state"),
            models.Index(fields=["owner", "state"], name="jobs_by_owner"),
            models.Index(fields=["expires_at"], condition=models.Q(expired=False), name="jobs_by_expiry"),
        ]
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


class Chunk(Leased):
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
        indexes = [
            models.Index(
                fields=["job", "start"], condition=models.Q(results__isnull=True), name="unscored_chunks"
            ),
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="held_chunks"),
        ]
        constraints = [models.UniqueConstraint(fields=["job", "start"], name="one_chunk_per_start")]

    def __str__(self) -> str:
        return f"Texts {self.start + 1} to {self.end} of job {self.job_id}"
