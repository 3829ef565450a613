from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    ANNOTATOR = "annotator"
    CLIENT = "client"


class Users(UserManager["User"]):
    use_in_migrations = False

    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> User:
        """For `manage.py createsuperuser`."""
        from annotations.services.users import save_user

        user = User(username=username, email=email or "", **{**fields, "role": Role.ADMIN})
        user.set_password(password)
        save_user(user)
        return user


class User(AbstractUser):
    """The role alone decides what a user may do; Django's two flags follow it."""

    role = models.CharField(max_length=16, choices=Role, default=Role.ANNOTATOR)

    objects: ClassVar[Users] = Users()

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_superuser = self.role == Role.ADMIN
        self.is_staff = self.role != Role.CLIENT
        super().save(*args, **kwargs)

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_active and self.role == Role.ADMIN

    def has_module_perms(self, app_label: str) -> bool:
        return self.has_perm(app_label)


class Token(models.Model):
    """An API token. Only its hash is kept, with a few first characters to recognise it by."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=12, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.prefix}…"
