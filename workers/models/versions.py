from pathlib import Path

from django.db import models

from annotations.models import Dataset, User
from workers import storage


class TrainedModel(models.Model):
    """A name, under which one version is live. Built-in models have no row."""

    name = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    scale = models.CharField(max_length=16)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "model"

    def __str__(self) -> str:
        return self.name


class ModelVersion(models.Model):
    """A folder that never changes, with a copy of its manifest."""

    model = models.ForeignKey(TrainedModel, on_delete=models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    live = models.BooleanField(default=False)
    folder = models.CharField(max_length=300, unique=True, help_text="Relative to READSCALE_HOME.")
    manifest = models.JSONField()
    dataset = models.ForeignKey(
        Dataset, null=True, blank=True, on_delete=models.SET_NULL, related_name="versions"
    )
    training = models.JSONField(null=True, blank=True, help_text="Its recipe, data, libraries and errors.")
    gate = models.JSONField(null=True, blank=True, help_text="The gate's verdict, where it had a rival.")
    replaced = models.ForeignKey(
        "self",
        null=True,
        blank=True,
        on_delete=models.SET_NULL,
        related_name="+",
        help_text="The version that was live when this one was promoted.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    pinned_at = models.DateTimeField(
        null=True, blank=True, help_text="When a caller last asked for it by number, to within a day."
    )
    pruned_at = models.DateTimeField(null=True, blank=True, help_text="When its files were deleted.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(live=False) | models.Q(pruned_at=None), name="live_version_has_files"
            ),
            models.UniqueConstraint(fields=["model", "number"], name="one_version_per_number"),
            models.UniqueConstraint(fields=["model"], condition=models.Q(live=True), name="one_live_version"),
        ]

    def __str__(self) -> str:
        return f"{self.model.name}@{self.number}"

    @property
    def path(self) -> Path:
        """Its files on this host. From remote storage, the first use fetches them."""
        return storage.local_folder(self.folder)

    @property
    def kind(self) -> str:
        return self.manifest["kind"]

    @property
    def state(self) -> str:
        return "live" if self.live else "pruned" if self.pruned_at else "kept"


class DefaultModel(models.Model):
    """The model that an admin chose for callers who name none. It may be a built-in one."""

    name = models.CharField(max_length=100)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_default_model")]

    def __str__(self) -> str:
        return self.name


class Promotion(models.Model):
    """The record of a change in what callers get."""

    class Action(models.TextChoices):
        PROMOTE = "promote", "Promoted"
        ROLL_BACK = "roll-back", "Rolled back to"
        DEFAULT = "default", "Made the default"

    action = models.CharField(max_length=16, choices=Action)
    model = models.CharField(max_length=120, db_index=True)
    version = models.CharField(max_length=120, help_text="What callers got from then on, as name@version.")
    previous = models.CharField(max_length=120, blank=True, help_text="What they got before.")
    by = models.ForeignKey(
        User,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="The gate and the command line are nobody.",
    )
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        if self.action == self.Action.DEFAULT:
            return f"Made {self.version} the default"
        return f"{self.get_action_display()} {self.version}"
