"""The page behind a one-time link."""

from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm, SetPasswordMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.decorators.debug import sensitive_post_parameters

from annotations.admin.pages import carry_out
from annotations.services.campaigns.invitations import accept_invitation, invited_rater
from annotations.services.logins import remember_browser


class PasswordForm(SetPasswordForm):
    new_password1, new_password2 = SetPasswordMixin.create_password_fields("Password", "Password again")
    new_password1.help_text = new_password2.help_text = ""


@sensitive_post_parameters()
def accept(request: HttpRequest, secret: str) -> HttpResponse:
    """Only choosing a password uses the link up, so a chat program's preview does not."""
    rater = invited_rater(secret)
    form = rater and PasswordForm(rater, request.POST or None)
    if form and (
        user := carry_out(form, lambda new_password1, **_: accept_invitation(secret, new_password1))
    ):
        login(request, user, "django.contrib.auth.backends.ModelBackend")
        response = redirect("admin:work_start")
        remember_browser(response, user)
        return response
    context = {"title": "Invitation", "site_title": "Readscale", "rater": rater, "form": form}
    return TemplateResponse(request, "campaigns/invitation.html", context, status=200 if rater else 404)
