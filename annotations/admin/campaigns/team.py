"""Inviting raters and following their work."""

from functools import partial

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotations.admin.campaigns.forms import InviteForm, MemberForm
from annotations.admin.campaigns.pages import Scope, campaign_of, done, sent, show_tab
from annotations.admin.pages import carry_out, refusals_shown
from annotations.services.campaigns.invitations import invite, new_link
from annotations.services.campaigns.members import change_member
from annotations.services.campaigns.progress import campaign_warnings, rater_progress


def team(request: HttpRequest, scope: Scope) -> HttpResponse:
    """Links go in the page itself, as a message would pass through a cookie."""
    campaign = campaign_of(scope)

    @transaction.atomic
    def invite_all(names: list[str], languages: list[str]) -> list[tuple[str, str | None]]:
        return [
            (name, invite(campaign, name, languages, request.build_absolute_uri("/"))[1]) for name in names
        ]

    form = InviteForm(sent(request, "invite"), campaign)
    invited = carry_out(form, invite_all) or []
    links = [(name, link) for name, link in invited if link]
    if invited and not links:
        return done(request, "Added. They see the campaign when they log in with their own password.")
    return show_tab(
        request,
        scope,
        "team",
        form=InviteForm(None, campaign) if invited else form,
        links=links,
        public=settings.READSCALE_PUBLIC_URL,
        raters=rater_progress(campaign),
        progress={"warnings": campaign_warnings(campaign)},
    )


def member(request: HttpRequest, scope: Scope, pk: int) -> HttpResponse:
    member = get_object_or_404(campaign_of(scope).members, pk=pk)
    links = []
    if sent(request, "link"):
        with refusals_shown(request):
            links.append((member.rater.username, new_link(member.rater, request.build_absolute_uri("/"))))
    form = MemberForm(sent(request, "save"), member)
    if carry_out(form, partial(change_member, member)):
        messages.success(request, f"The changes for {member.rater} are saved.")
        return redirect("admin:campaign_team", scope.name)
    public = settings.READSCALE_PUBLIC_URL
    return show_tab(request, scope, "team", "member", member=member, form=form, links=links, public=public)
