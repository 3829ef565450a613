from django.db import models

from annotations.models.users import User


class Action(models.TextChoices):
    USER_ADDED = "user-added"
    USER_RENAMED = "user-renamed"
    USER_ACTIVATED = "user-activated"
    USER_DEACTIVATED = "user-deactivated"
    USER_UNLOCKED = "user-unlocked"
    ROLE_CHANGED = "role-changed"
    PASSWORD_CHANGED = "password-changed"
    INVITATION_MADE = "invitation-made"
    TOKEN_MADE = "token-made"
    TOKEN_REVOKED = "token-revoked"
    DATASET_GRANTED = "dataset-granted"
    GRANT_WITHDRAWN = "grant-withdrawn"
    DATASET_DELETED = "dataset-deleted"
    DATASET_EXPORTED = "dataset-exported"
    RATINGS_EXPORTED = "ratings-exported"
    RESULTS_EXPORTED = "results-exported"
    MODEL_EXPORTED = "model-exported"
    SNAPSHOT_EXPORTED = "snapshot-exported"
    BACKUP_MADE = "backup-made"
    BACKUP_RESTORED = "backup-restored"
    TEXT_ADJUDICATED = "text-adjudicated"
    ADJUDICATION_WITHDRAWN = "adjudication-withdrawn"
    RATER_EXCLUDED = "rater-excluded"
    RATER_REINSTATED = "rater-reinstated"
    MODEL_PROMOTED = "model-promoted"
    MODEL_ROLLED_BACK = "model-rolled-back"
    DEFAULT_CHANGED = "default-changed", "Default model changed"


class Door(models.TextChoices):
    SITE = "site"
    API = "api", "API"
    COMMAND = "command", "Command line"
    JOB = "job"
    SCHEDULE = "schedule"


class AuditEntry(models.Model):
    """Who did what. It names its subject in words, and so outlives it."""

    created_at = models.DateTimeField("time", auto_now_add=True, db_index=True)
    action = models.CharField(max_length=32, choices=Action, db_index=True)
    subject = models.CharField(
        max_length=200, db_index=True, help_text="The name of the user, dataset or model that it was done to."
    )
    detail = models.TextField(blank=True)
    by = models.ForeignKey(
        User,
        null=True,
        blank=True,
        on_delete=models.PROTECT,
        related_name="+",
        help_text="The command line and a schedule are nobody.",
    )
    door = models.CharField("through", max_length=16, choices=Door)

    class Meta:
        verbose_name_plural = "audit entries"

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.subject}"
