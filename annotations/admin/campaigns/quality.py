"""Agreement, severity, adjudication and labels, of a campaign or of a whole dataset."""

from functools import partial

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse

from annotations.admin.campaigns.forms import AdjudicationForm, CopyForm, ExclusionForm
from annotations.admin.campaigns.pages import Scope, campaign_of, chosen, done, sent, show_tab
from annotations.admin.pages import carry_out, one_page, show, user_of
from annotations.models import Adjudication, Dataset, Mode, Rating, Scale, Text
from annotations.services import decisions
from annotations.services.agreement import comparison_groups, dataset_agreement, dataset_raters, rater_notes
from annotations.services.among import by_index
from annotations.services.arrays import integer_rows
from annotations.services.campaigns.copies import copy_labels
from annotations.services.estimates import refresh_if_noted
from annotations.services.labels import with_votes


def datasets(request: HttpRequest) -> HttpResponse:
    rated = Exists(Rating.objects.filter(text__dataset=OuterRef("pk")))
    judged = (
        Dataset.objects.filter(rated | Q(campaigns__isnull=False)).distinct().prefetch_related("campaigns")
    )
    return show(
        request, "campaigns/datasets.html", title="Agreement and labels", datasets=judged.order_by("name")
    )


def agreement(request: HttpRequest, scope: Scope) -> HttpResponse:
    return show_tab(request, scope, "overview", report=dataset_agreement(scope.dataset))


def raters(request: HttpRequest, scope: Scope) -> HttpResponse:
    exclusions = scope.dataset.exclusions.select_related("rater", "by")
    if exclusion := chosen(request, "reinstate", exclusions):
        decisions.reinstate_rater(exclusion)
        return done(request, f"The judgements of {exclusion.rater} count again.")
    reports = dataset_raters(scope.dataset)
    form = ExclusionForm(sent(request, "exclude"), scope.dataset, [report.name for report in reports])
    if exclusion := carry_out(
        form, partial(decisions.exclude_rater, dataset=scope.dataset, by=user_of(request))
    ):
        return done(request, f"{exclusion.rater} is excluded, and the labels have followed.")
    return show_tab(
        request,
        scope,
        "raters",
        raters=reports,
        notes=rater_notes(reports),
        form=form,
        exclusions=exclusions,
    )


def disputes(request: HttpRequest, scope: Scope) -> HttpResponse:
    own = scope.narrow(scope.dataset.texts.all())
    standing = Adjudication.objects.filter(Exists(own.filter(pk=OuterRef("text"))), current=True)
    if decision := chosen(request, "withdraw", standing):
        decisions.withdraw_adjudication(decision)
        return done(request, f"The label of text {decision.text_id} is the mean of its ratings again.")
    if settled := settle(request):
        return settled
    if "settled" in request.GET:
        page = one_page(request, standing.select_related("text", "by").order_by("-pk"))
        return show_tab(request, scope, "disputes", "settled", page=page)
    queue = scope.narrow(decisions.disputed_texts(scope.dataset))
    with by_index():
        page = one_page(request, sorted(integer_rows(queue, "pk")[:, 0].tolist()), 20)
    texts = with_votes(Text.objects.filter(pk__in=list(page)).order_by("pk"))
    return show_tab(request, scope, "disputes", page=page, texts=texts, settled=standing.count())


def settle(request: HttpRequest) -> HttpResponse | None:
    """The answer, if the request has settled a text."""
    form = AdjudicationForm(sent(request, "settle"))
    if decision := carry_out(form, partial(decisions.adjudicate, by=user_of(request))):
        return done(request, f"Text {decision.text_id} is settled as {decision.get_level_display()}.")
    for field, errors in form.errors.items():
        messages.error(request, " ".join([f"{field}:"] * (field in form.fields) + list(map(str, errors))))
    return None


def labels(request: HttpRequest, scope: Scope) -> HttpResponse:
    campaign, dataset = scope.campaign, scope.dataset
    form = None
    if campaign and campaign.scale != dataset.scale:
        form = CopyForm(sent(request, "copy"), initial={"name": f"{dataset.name}-{campaign.scale}"})
        if copy := carry_out(form, partial(copy_labels, campaign_of(scope))):
            return done(request, f"The dataset {copy} has these scores as its {copy.scale} labels.")
    if "page" not in request.GET:
        refresh_if_noted(dataset)
    compared = campaign.mode == Mode.COMPARE if campaign else dataset.scale == Scale.EASE
    ids = (
        campaign.items.values_list("text", flat=True)
        if campaign
        else dataset.texts.values_list("pk", flat=True)
    )
    page = one_page(request, ids.order_by("pk"))
    page.object_list = with_votes(Text.objects.filter(pk__in=list(page)).order_by("pk"))
    groups = comparison_groups(dataset) if compared else None
    return show_tab(request, scope, "labels", page=page, compared=compared, groups=groups, form=form)
