"""The pages that start evaluations and studies, and show their reports."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import BLANK_CHOICE_LABEL
from django.db.models.fields.json import KT
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.http import content_disposition_header

from annotations.admin.pages import carry_out, one_page, show, user_of
from annotations.models import Dataset, User
from scoring.evaluation.plans import (
    SPLIT_HELP,
    SPLITS,
    STUDIES,
    TRAIN_ON_HELP,
    Plan,
    read_domain_set,
    usual_split,
)
from workers.admin.recipes import KindOptionsForm
from workers.admin.reports import evaluation_context, study_context
from workers.models import Job, Kind, ModelVersion, State
from workers.services import evaluation, versions

_SPLITS = [(name, name) for name in SPLITS]


def _models() -> list[tuple[str, str]]:
    names = [model["name"] for model in versions.list_models()]
    kept = ModelVersion.objects.filter(pruned_at=None).order_by("model__name", "-number")
    names += [f"{name}@{number}" for name, number in kept.values_list("model__name", "number")]
    return [("", str(BLANK_CHOICE_LABEL)), *((name, name) for name in names)]


def _dataset_field(**options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(Dataset.objects.order_by("name"), to_field_name="name", **options)


class EvaluationForm(forms.Form):
    model = forms.ChoiceField(choices=_models, initial=versions.default_name, label_suffix="")
    dataset = _dataset_field(label_suffix="")
    split = forms.ChoiceField(choices=_SPLITS, initial="test", label_suffix="")
    against = forms.ChoiceField(
        choices=_models, required=False, label_suffix="", help_text="A second model, for a paired comparison."
    )

    def start(self, owner: User) -> Job:
        return evaluation.start_evaluation(**self.cleaned_data, owner=owner)


class StudyForm(KindOptionsForm):
    study = forms.ChoiceField(choices=STUDIES)
    dataset = _dataset_field()
    split = forms.ChoiceField(
        choices=[("", BLANK_CHOICE_LABEL), *_SPLITS], required=False, help_text=SPLIT_HELP
    )
    train_on = _dataset_field(required=False, help_text=TRAIN_ON_HELP)
    hold_out = forms.CharField(
        label="Domains to hold out",
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="For held-out domains: a set on each line, between commas. Without it, each in turn.",
    )
    sources = forms.CharField(
        label="Languages to train on",
        required=False,
        help_text="For transfer: codes such as en, between commas. Without it, each in turn.",
    )

    def start(self, owner: User) -> Job:
        given = self.cleaned_data
        plan = Plan(
            given["study"],
            given["kind"],
            given["split"] or usual_split(given["study"]),
            [read_domain_set(line) for line in given["hold_out"].splitlines() if line.strip()],
            given["sources"].replace(",", " ").split(),
        )
        return evaluation.start_study(
            plan, given["dataset"], given["options"], train_on=given["train_on"], owner=owner
        )


def evaluations(request: HttpRequest) -> HttpResponse:
    jobs = (
        Job.objects.filter(kind=Kind.EVALUATE)
        .select_related("dataset", "version__model")
        .defer("outcome")
        .annotate(summary=KT("outcome__summary"), warning=KT("outcome__warnings__0"))
        .order_by("-pk")
    )
    return show(request, "evaluation/list.html", title="Evaluations", page=one_page(request, jobs))


def new_evaluation(request: HttpRequest) -> HttpResponse:
    return _start(request, EvaluationForm, "new_evaluation.html", "Evaluate a model")


def new_study(request: HttpRequest) -> HttpResponse:
    return _start(request, StudyForm, "new_study.html", "Run a study")


def report(request: HttpRequest, pk: int) -> HttpResponse:
    """The job's own page shows its progress or its error, and leads back here once there is a report."""
    job = get_object_or_404(Job, pk=pk, kind=Kind.EVALUATE)
    if job.state != State.SUCCEEDED or not job.outcome:
        return redirect("admin:workers_job_change", job.pk)
    if request.GET.get("format") == "json":
        disposition = content_disposition_header(True, f"evaluation-{job.pk}.json")
        return JsonResponse(job.outcome, headers={"Content-Disposition": disposition})
    context = (study_context if "study" in job.outcome else evaluation_context)(job.outcome)
    return show(request, "evaluation/report.html", job=job, report=job.outcome, **context)


def _start(
    request: HttpRequest, form_class: type[EvaluationForm | StudyForm], template: str, title: str
) -> HttpResponse:
    form = form_class(request.POST or None, initial=request.GET.dict())
    if job := carry_out(form, lambda **_: form.start(user_of(request))):
        return redirect("admin:workers_job_change", job.pk)
    return show(request, f"evaluation/{template}", title=title, form=form)


urlpatterns = [
    path("", admin.site.admin_view(evaluations), name="evaluations"),
    path("new/", admin.site.admin_view(new_evaluation), name="new-evaluation"),
    path("study/", admin.site.admin_view(new_study), name="new-study"),
    path("<int:pk>/", admin.site.admin_view(report), name="evaluation"),
]
