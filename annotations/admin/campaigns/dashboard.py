"""A campaign's overview, skips and settings."""

from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.admin.campaigns.forms import SettingsForm
from annotations.admin.campaigns.pages import Scope, campaign_of, done, sent, show_tab
from annotations.admin.pages import carry_out, one_page, refusals_shown
from annotations.models import Campaign, Mode
from annotations.services.agreement import campaign_agreement
from annotations.services.campaigns.progress import campaign_progress, skips_among
from annotations.services.campaigns.setup import change_campaign, delete_campaign, has_judgements
from annotations.services.campaigns.texts import add_texts


def overview(request: HttpRequest, scope: Scope) -> HttpResponse:
    campaign = campaign_of(scope)
    if (state := request.POST.get("state")) in Campaign.State.values:
        change_campaign(campaign, state=state)
        return done(request, f"The campaign is {state}.")
    report = None if campaign.mode == Mode.COMPARE else campaign_agreement(campaign)
    return show_tab(request, scope, "overview", progress=campaign_progress(campaign), report=report)


def skips(request: HttpRequest, scope: Scope) -> HttpResponse:
    places = skips_among(campaign_of(scope).items.all()).order_by("-pk")
    return show_tab(request, scope, "skips", page=one_page(request, places))


def settings(request: HttpRequest, scope: Scope) -> HttpResponse:
    campaign = campaign_of(scope)
    if sent(request, "add-texts"):
        return done(request, f"New texts in the queue: {add_texts(campaign):,}.")
    if sent(request, "delete"):
        with refusals_shown(request):
            delete_campaign(campaign)
            messages.success(request, "The campaign is deleted. Its texts are still in their dataset.")
            return redirect("admin:annotations_campaign_changelist")
    form = SettingsForm(sent(request, "save"), instance=Campaign.objects.get(pk=campaign.pk))
    if carry_out(form, partial(change_campaign, campaign)):
        return done(request, "The settings are saved.")
    return show_tab(request, scope, "settings", form=form, deletable=not has_judgements(campaign))
