from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Now

from annotations.models import Dataset
from workers.models.jobs import Job

YEAR_MINUTES = 366 * 24 * 60


class Schedule(models.Model):
    """Retrains a model every so often, once enough of a dataset's labels are new."""

    model = models.CharField(max_length=100, help_text="The name to train. It need not exist yet.")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="schedules")
    recipe = models.JSONField(help_text="The kind of model and its options.")
    every_minutes = models.PositiveIntegerField(
        default=60,
        validators=[MinValueValidator(1), MaxValueValidator(YEAR_MINUTES)],
        help_text="How often to look at the labels. A day is 1440.",
    )
    min_labels = models.PositiveIntegerField(
        "new labels needed",
        default=50,
        validators=[MinValueValidator(1), MaxValueValidator(10**9)],
        help_text="It trains once this many labels are new, changed or withdrawn.",
    )
    enabled = models.BooleanField(default=True)
    due_at = models.DateTimeField("next look", db_default=Now(), editable=False)
    note = models.TextField("last look", blank=True, editable=False)
    job = models.ForeignKey(
        Job, null=True, editable=False, on_delete=models.SET_NULL, related_name="+", verbose_name="last job"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model", "dataset"], name="one_schedule_per_model_and_dataset")
        ]

    def __str__(self) -> str:
        return f"Schedule for {self.model} on {self.dataset}"
