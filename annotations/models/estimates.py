"""What the severity and Bradley-Terry models found. services.estimates writes it, and can make it again."""

from django.db import models

from annotations.models.datasets import Dataset, Scale
from annotations.models.texts import Text


class Estimate(models.Model):
    text = models.OneToOneField(Text, primary_key=True, on_delete=models.CASCADE, related_name="estimate")
    adjusted = models.FloatField(null=True, help_text="The CEFR score, corrected for its raters' severity.")
    adjusted_se = models.FloatField(null=True)
    ease = models.FloatField(null=True, help_text="The Bradley-Terry score; higher is easier.")
    ease_se = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"Estimate for text {self.text_id}"


class Fit(models.Model):
    """The last fit to a dataset's ratings (`cefr`) or comparisons (`ease`)."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="fits")
    scale = models.CharField(max_length=8, choices=Scale)
    stamp = models.CharField(max_length=200, help_text="Differs once the judgements have changed.")
    changes = models.BigIntegerField(db_default=0, help_text="Rises whenever they may have changed.")
    checked = models.BigIntegerField(null=True, help_text="The count at which the stamp was last right.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "scale"], name="one_fit_per_scale")]

    def __str__(self) -> str:
        return f"{self.scale} fit of dataset {self.dataset_id}"
