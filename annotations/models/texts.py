from django.db import models
from django.utils.text import Truncator

from annotations.models.datasets import Dataset, Domain, SubDomain

DISPUTED_SPAN = 2
"""Ratings this many levels apart, such as A2 and B2, put a text in the adjudication queue."""


class Split(models.TextChoices):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class Text(models.Model):
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="texts")
    content = models.TextField()
    language = models.CharField(max_length=8)
    language_detected = models.BooleanField(
        default=False, db_default=False, editable=False, help_text="Nobody named its language."
    )
    domain = models.ForeignKey(
        Domain, null=True, blank=True, on_delete=models.PROTECT, related_name="texts", db_index=False
    )
    sub_domain = models.ForeignKey(
        SubDomain,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="texts",
        verbose_name="sub-domain",
        db_index=False,
    )
    context = models.TextField(blank=True, help_text="The sentences that come before it.")
    split = models.CharField(max_length=8, choices=Split, blank=True)
    external_id = models.CharField(max_length=200, blank=True)
    transliterated = models.BooleanField(null=True, blank=True, help_text="Holds a transliterated word.")
    extra = models.JSONField(default=dict, blank=True, help_text="The other columns that it came with.")
    imported_label = models.FloatField(null=True, blank=True)
    imported_label_se = models.FloatField("its standard error", null=True, blank=True)
    imported_summary = models.JSONField(
        null=True, editable=False, help_text="The votes and scores that came with an imported label."
    )
    rating_extra = models.JSONField(
        null=True, editable=False, help_text="By rater, the other columns that imported ratings came with."
    )

    # Derived from the judgements and the imported label, by the rule in services.labels.
    label = models.FloatField(null=True, editable=False)
    label_se = models.FloatField(null=True, editable=False)
    rating_count = models.PositiveIntegerField(default=0, editable=False)
    rating_span = models.SmallIntegerField(null=True, editable=False)

    # See services.signatures. A text without one is read by every search.
    signature_0 = models.BigIntegerField(null=True, editable=False)
    signature_1 = models.BigIntegerField(null=True, editable=False)
    signature_2 = models.BigIntegerField(null=True, editable=False)
    signature_3 = models.BigIntegerField(null=True, editable=False)
    signature_4 = models.BigIntegerField(null=True, editable=False)
    signature_5 = models.BigIntegerField(null=True, editable=False)
    signature_6 = models.BigIntegerField(null=True, editable=False)
    signature_7 = models.BigIntegerField(null=True, editable=False)

    class Meta:
        # A text's row is wide, so lists are counted, sorted and searched in these narrow copies.
        indexes = [
            models.Index(
                fields=[
                    "dataset",
                    "language",
                    "split",
                    "label",
                    "rating_count",
                    "domain",
                    "sub_domain",
                    "id",
                ],
                name="text_by_filters",
            ),
            models.Index(fields=["domain", "dataset"], name="text_by_domain"),
            models.Index(fields=["sub_domain", "dataset"], name="text_by_sub_domain"),
            models.Index(fields=["id", *(f"signature_{n}" for n in range(8))], name="text_signatures"),
            models.Index(
                fields=["dataset", "id"],
                condition=models.Q(rating_span__gte=DISPUTED_SPAN),
                name="text_disputed",
            ),
        ]

    def __str__(self) -> str:
        return Truncator(self.content[:200]).chars(80)
