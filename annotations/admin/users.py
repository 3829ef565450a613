"""Users and their API tokens."""

from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from annotations.admin.pages import as_form_error, show
from annotations.models import Token, User
from annotations.services import logins, users
from annotations.services.tokens import issue_token, revoke_tokens

ROLES = "An admin runs the site, an annotator rates texts, and a client calls the scoring API with a token."

admin.site.unregister(Group)


class UserForm(UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        if "role" in self.cleaned_data:
            with as_form_error():
                users.check_an_admin_remains(
                    self.instance, role=self.cleaned_data["role"], active=self.cleaned_data["is_active"]
                )
        return super().clean()


class PasswordForm(AdminPasswordChangeForm):
    def save(self, commit: bool = True) -> Any:
        given, user = self.cleaned_data, cast(User, self.user)
        users.set_password(user, given["password1"] if given["set_usable_password"] else None)
        return user


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    form = UserForm
    change_password_form = PasswordForm
    list_display = ["username", "role", "is_active", "last_login", "lockout"]
    actions = ["unlock"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    readonly_fields = ["last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password"]}),
        ("Access", {"fields": ["role", "is_active"], "description": ROLES}),
        ("About", {"fields": ["first_name", "last_name", "email", "last_login", "date_joined"]}),
    ]
    add_fieldsets = [
        (
            None,
            {
                "fields": ["username", "role", "usable_password", "password1", "password2"],
                "description": ROLES,
            },
        )
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return logins.with_lockouts(super().get_queryset(request))

    @admin.display(ordering="locked_out")
    def lockout(self, user: Any) -> str:
        return "Locked out" if user.locked_out else ""

    @admin.action(description="Unlock the selected users")
    def unlock(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for user in chosen:
            logins.unlock(user)
        self.message_user(request, "Their failed logins are forgotten.")

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        users.save_user(obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Deactivating takes the place of deleting, so that a user's ratings stay."""
        return False


class NewTokenForm(forms.Form):
    user = forms.ModelChoiceField(User.objects.filter(is_active=True).order_by("username"))


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):
    list_display = ["__str__", "user", "created_at", "revoked_at"]
    list_display_links = None
    list_filter = [("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["user__username", "prefix"]
    actions = ["revoke"]

    def has_change_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return False

    @admin.action(description="Revoke the selected tokens", permissions=["add"])
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        self.message_user(request, f"Tokens revoked: {revoke_tokens(tokens)}.")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """The token goes in the page itself, as a message would pass through a cookie."""
        form = NewTokenForm(request.POST or None)
        secret = issue_token(form.cleaned_data["user"]) if form.is_valid() else None
        context = {"title": "Add token", "opts": self.opts, "form": form, "secret": secret}
        return show(request, "admin/annotations/token/add.html", **context)
