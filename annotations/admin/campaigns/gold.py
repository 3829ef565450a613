"""A campaign's gold texts."""

from functools import partial

from django.db.models import Avg, Count, Q
from django.http import HttpRequest, HttpResponse

from annotations.admin.campaigns.forms import GoldForm, PickGoldForm
from annotations.admin.campaigns.pages import Scope, campaign_of, chosen, done, sent, show_tab
from annotations.admin.pages import carry_out, one_page
from annotations.services.campaigns.gold import gold_items, pick_gold, set_gold, unset_gold


def gold(request: HttpRequest, scope: Scope) -> HttpResponse:
    campaign = campaign_of(scope)
    pick, add = PickGoldForm(sent(request, "pick")), GoldForm(sent(request, "add"))
    if picked := carry_out(pick, partial(pick_gold, campaign)):
        return done(request, f"New gold texts: {picked}.")
    if item := carry_out(add, partial(set_gold, campaign)):
        return done(request, f"Text {item.text_id} is gold.")
    if item := chosen(request, "remove", gold_items(campaign)):
        unset_gold(item)
        return done(request, f"Text {item.text_id} is no longer gold.")
    answered = Q(places__level__isnull=False) | Q(places__rank__isnull=False)
    items = gold_items(campaign).annotate(answers=Count("places", filter=answered), mean=Avg("places__level"))
    page = one_page(request, items.select_related("text").order_by("language", "gold", "pk"))
    return show_tab(request, scope, "gold", pick=pick, add=add, page=page)
