"""The tab of a campaign or dataset that lists the labels which a model disputes."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotations.admin.campaigns.pages import Scope, in_campaign, in_dataset, show_tab
from annotations.admin.campaigns.quality import settle
from annotations.admin.pages import one_page
from annotations.models import Text
from annotations.services.labels import with_votes
from workers.services.doubts import find_doubts


def doubts(request: HttpRequest, scope: Scope) -> HttpResponse:
    if settled := settle(request):
        return settled
    found = find_doubts(scope.dataset, scope.narrow(scope.dataset.texts.all()))
    page = one_page(request, list(found.predictions), 20)
    texts = with_votes(Text.objects.all()).in_bulk(list(page))
    rows = [(texts[pk], found.predictions[pk]) for pk in page if pk in texts]
    return show_tab(request, scope, "doubts", page=page, rows=rows, found=found)


urlpatterns = [
    path("campaigns/<str:name>/doubts/", admin.site.admin_view(in_campaign(doubts)), name="campaign_doubts"),
    path("agreement/<str:name>/doubts/", admin.site.admin_view(in_dataset(doubts)), name="agreement_doubts"),
]
