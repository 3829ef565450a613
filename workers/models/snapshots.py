from django.db import models

from annotations.models import Dataset, Split, Text
from workers.models.jobs import Job
from workers.models.versions import ModelVersion


class Placement(models.Model):
    """Where training puts a text, for good. A split that the dataset gives it goes before this one."""

    text = models.OneToOneField(Text, primary_key=True, on_delete=models.CASCADE, related_name="placement")
    split = models.CharField(max_length=8, choices=Split)
    turn = models.PositiveIntegerField(help_text="Of N folds, the text is in fold turn % N.")
    group = models.BigIntegerField(help_text="Shared by duplicates and by the sentences of a paragraph.")

    def __str__(self) -> str:
        return f"Placement of text {self.text_id}"


class Snapshot(models.Model):
    """The labelled texts of one training run, which every attempt at its job uses."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="snapshots")
    job = models.OneToOneField(Job, null=True, on_delete=models.SET_NULL, related_name="snapshot")
    version = models.OneToOneField(ModelVersion, null=True, on_delete=models.CASCADE, related_name="snapshot")
    holds_val = models.BooleanField(help_text="The val split was kept from training, for the gate.")
    rows = models.BinaryField(help_text="An array with each text's id, digest, group and label.")
    examples = models.BinaryField(null=True, help_text="Compressed JSON, until the version is pruned.")

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"
