"""The list of campaigns, and the form for a new one."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html

from annotations.admin.campaigns.forms import CampaignForm
from annotations.admin.pages import as_id, carry_out, show
from annotations.models import Campaign, Item
from annotations.services.campaigns.gold import pick_gold
from annotations.services.campaigns.setup import create_campaign
from annotations.services.totals import count_of, sum_of


@admin.register(Campaign)
class CampaignAdmin(admin.ModelAdmin):
    list_display = ["name", "dataset", "mode", "state", "raters_per_text", "texts", "progress"]
    list_filter = ["state", "mode"]
    list_select_related = ["dataset"]
    list_per_page = 25
    search_fields = ["name", "dataset__name"]
    show_facets = admin.ShowFacets.NEVER
    actions = None

    class Media:
        css = {"all": ["campaigns/lead.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Campaign]:
        items = Item.objects.filter(campaign=OuterRef("pk"))
        counts = {
            "size": count_of(items) - count_of(items.filter(gold__isnull=False)),
            "free": sum_of(items.filter(gold=None), "free_places"),
        }
        return super().get_queryset(request).annotate(**counts).order_by("-pk")

    def texts(self, campaign: Any) -> str:
        return f"{campaign.size:,}"

    @admin.display(description="Dealt")
    def progress(self, campaign: Any) -> str:
        places = campaign.size * campaign.raters_per_text or 1
        dealt = places - campaign.free
        return format_html(
            '<progress value="{}" max="{}"></progress> {}%', dealt, places, 100 * dealt // places
        )

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Campaigns"})

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = CampaignForm(request.POST or None, initial={"dataset": request.GET.get("dataset")})
        campaign = carry_out(form, lambda **_: _create(form))
        if campaign is None:
            return show(request, "campaigns/new.html", title="New campaign", form=form)
        messages.success(
            request, f"The campaign is open. Its dataset is on the {campaign.dataset.scale} scale."
        )
        tab = "overview" if campaign.members.count() >= campaign.raters_per_text else "team"
        return redirect(f"admin:campaign_{tab}", campaign.name)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:campaign_overview", self._name(object_id))

    def delete_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:campaign_settings", self._name(object_id))

    def _name(self, pk: str) -> str:
        return get_object_or_404(Campaign, pk=as_id(pk)).name


@transaction.atomic
def _create(form: CampaignForm) -> Campaign:
    campaign = create_campaign(form.instance, form.raters(), form.cleaned_data["domains"])
    if per_language := form.cleaned_data["gold_per_language"]:
        pick_gold(campaign, per_language)
    return campaign
