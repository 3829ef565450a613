"""Who rates which texts, and how."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotations.models.datasets import Dataset, Domain, Scale
from annotations.models.texts import Text
from annotations.models.users import User


def check_round_size(size: int) -> None:
    if size and not 3 <= size <= 1000:
        raise ValidationError("Use 0 for no qualification round, or a number from 3 to 1,000.")


class Mode(models.TextChoices):
    RATE = "rate", "Rate"
    RANK = "rank", "Rank and rate"
    COMPARE = "compare", "Compare"


class Campaign(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Order(models.TextChoices):
        RANDOM = "random", "Random"
        GAIN = "gain", "By expected gain"

    name = models.SlugField(
        max_length=100, unique=True, allow_unicode=True, help_text="Letters, digits, hyphens and underscores."
    )
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="campaigns")
    mode = models.CharField(max_length=8, choices=Mode, default=Mode.RATE)
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    guidelines = models.TextField(blank=True, max_length=50_000, help_text="Plain text that raters see.")
    raters_per_text = models.PositiveSmallIntegerField(
        default=3, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )

    order = models.CharField(
        max_length=8,
        choices=Order,
        default=Order.RANDOM,
        help_text="By expected gain, the texts from which a model would learn most come first.",
    )
    ordered_after = models.BigIntegerField(
        null=True, editable=False, help_text="The newest assignment at the last ordering. Empty asks for one."
    )

    languages = models.JSONField(default=list, blank=True, help_text="Only texts in these languages.")
    splits = models.JSONField(default=list, blank=True, help_text="Only texts in these splits.")
    domains = models.ManyToManyField(Domain, blank=True, help_text="Only texts in these domains.")
    only_unlabelled = models.BooleanField(default=False, help_text="Leave out texts that have a label.")

    gold_percent = models.PositiveSmallIntegerField(
        default=5,
        validators=[MaxValueValidator(50)],
        help_text="How many texts in a hundred are hidden gold texts, once the campaign has some.",
    )
    qualification_size = models.PositiveSmallIntegerField(
        default=0,
        validators=[check_round_size],
        help_text="Gold answers that a rater gives before their work counts: 0 for none, else at least 3.",
    )
    pass_mark = models.FloatField(
        default=0.7,
        validators=[MinValueValidator(0), MaxValueValidator(0.99)],
        help_text="A rater qualifies above this Pearson r with the gold levels, or share of right pairs.",
    )
    lease_minutes = models.PositiveSmallIntegerField(
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(10_080)],
        help_text="After this long, an unanswered text may go to another rater.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    @property
    def scale(self) -> str:
        """The scale that its judgements are on. They become labels only if the dataset has the same."""
        return Scale.EASE if self.mode == Mode.COMPARE else Scale.CEFR

    @property
    def gold_scale(self) -> str:
        """Either scale can tell which of two gold texts is easier."""
        return self.dataset.scale if self.mode == Mode.COMPARE else Scale.CEFR


class Member(models.Model):
    """A rater's part in a campaign."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="members")
    rater = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    languages = models.JSONField(default=list, blank=True, help_text="Empty for all languages.")
    active = models.BooleanField(default=True, help_text="An inactive rater gets no more work.")
    qualified = models.BooleanField(null=True, blank=True, help_text="Empty until the round is decided.")
    cursor = models.FloatField(
        null=True, editable=False, help_text="The priority at which the search for their next text starts."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "rater"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.rater} in {self.campaign}"


class Item(models.Model):
    """A text in a campaign's queue. Whoever rewrites `priority` also moves the members' cursors back."""

    campaign = models.ForeignKey(Campaign, on_delete=models.CASCADE, related_name="items")
    text = models.ForeignKey(Text, on_delete=models.CASCADE, related_name="items")
    language = models.CharField(max_length=8)
    # Unsigned, so the database refuses to give out one place more than `raters_per_text`.
    free_places = models.PositiveSmallIntegerField()
    priority = models.FloatField(help_text="The highest is dealt first. Random from 0 to 1 to begin with.")
    gold = models.FloatField(null=True, help_text="A gold text's known answer, on the `gold_scale`.")
    # A running guess for choosing pairs. Labels come from the full Bradley-Terry fit.
    strength = models.FloatField(db_default=0.0)
    pairings = models.PositiveIntegerField(db_default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["text", "campaign"], name="one_item_per_text")]
        indexes = [
            models.Index(
                fields=["campaign", "-priority", "language"],
                condition=models.Q(free_places__gt=0, gold__isnull=True),
                name="item_queue",
            ),
            # Without `gold` among its fields, SQLite sees no reason to prefer this to the campaign's index.
            models.Index(
                fields=["campaign", "gold"], condition=models.Q(gold__isnull=False), name="item_gold"
            ),
        ]

    def __str__(self) -> str:
        return f"Text {self.text_id} in campaign {self.campaign_id}"


class Invitation(models.Model):
    """A one-time link with which a rater chooses a password. Only its hash is kept."""

    rater = models.OneToOneField(User, on_delete=models.CASCADE, related_name="invitation")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation for {self.rater}"
