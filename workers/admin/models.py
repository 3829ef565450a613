"""The list of models, each model's page, and the form that starts a training."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.admin.pages import as_id, carry_out, refusals_shown, user_of
from workers import plots
from workers.admin.base import ReadOnlyAdmin
from workers.admin.recipes import RecipeForm, initial_from
from workers.models import UNFINISHED, Job, Kind, ModelVersion, Promotion, Schedule, State, TrainedModel
from workers.services import defaults, lifecycle, pruning, training, versions

REFRESH_SECONDS = 2
SHOWN_VERSIONS = 100
SHOWN_PROMOTIONS = 20


@admin.register(TrainedModel)
class TrainedModelAdmin(ReadOnlyAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Lists the built-in models too, which have no rows."""
        kept = None
        if request.method == "POST":
            with refusals_shown(request):
                try:
                    _act(request)
                except defaults.Kept as refusal:
                    kept = {"name": request.POST["default"], "reason": str(refusal)}
            if not kept:
                return redirect(request.path)
        ids = dict(TrainedModel.objects.values_list("name", "pk"))
        models = [{**model, "id": ids.get(model["name"])} for model in versions.list_models()]
        return self._page_with_work(request, "models.html", None, title="Models", models=models, kept=kept)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        model = self.found(request, object_id)
        if request.method == "POST":
            with refusals_shown(request):
                _act(request)
            return redirect(request.path)
        shown = list(model.versions.order_by("-number")[:SHOWN_VERSIONS])
        return self._page_with_work(
            request,
            "model.html",
            model.name,
            title=model.name,
            live=versions.live_version(model.name),
            is_default=model.name == versions.default_name(),
            versions=shown,
            quality_plot=_quality_plot(shown),
            schedules=Schedule.objects.filter(model=model.name).select_related("dataset"),
            kept_versions=pruning.KEPT,
        )

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        form = RecipeForm(request.POST or None, initial=initial_from(request))
        if carry_out(
            form,
            lambda name, dataset, **_: training.start_training(name, dataset, form.recipe, user_of(request)),
        ):
            return redirect("admin:workers_trainedmodel_changelist")
        return self.page(request, "train.html", title="Train a model", form=form)

    def _page_with_work(
        self, request: HttpRequest, template: str, name: str | None, **context: Any
    ) -> HttpResponse:
        """With the trainings under way, the last one if it failed, and the record of promotions."""
        jobs = Job.objects.filter(kind__in=[Kind.TRAIN, Kind.GATE]).select_related("dataset").order_by("pk")
        promotions = Promotion.objects.select_related("by").order_by("-pk")
        if name:
            jobs, promotions = jobs.filter(model_name=name), promotions.filter(model=name)
        unfinished, last = list(jobs.filter(state__in=UNFINISHED)), jobs.last()
        is_news = (
            last
            and last.state == State.FAILED
            and not promotions.filter(created_at__gt=last.finished_at).exists()
        )
        failed = last if is_news else None
        response = self.page(
            request,
            template,
            jobs=unfinished,
            failed=failed,
            promotions=promotions[:SHOWN_PROMOTIONS],
            **context,
        )
        if unfinished and request.method == "GET":
            response["Refresh"] = str(REFRESH_SECONDS)
        return response


def _act(request: HttpRequest) -> None:
    """Each button has a name of its own, and its value says what it acts on."""
    posted, by = request.POST, user_of(request)
    if name := posted.get("default") or posted.get("force"):
        job = defaults.propose_default(name, by, force="force" in posted)
        told = (
            f"A worker is comparing {name} with the default."
            if job
            else f"Callers who name no model now get {name}."
        )
        messages.success(request, told)
    elif name := posted.get("retrain"):
        training.retrain(name, by)
    elif name := posted.get("prune"):
        messages.success(request, pruning.in_words(pruning.prune_model(name)))
    elif job := Job.objects.filter(pk=as_id(posted.get("cancel", "")) or 0).first():
        lifecycle.cancel(job)
        messages.success(request, f"{job} is {job.state}.")


def _quality_plot(shown: list[ModelVersion]) -> str | None:
    """Each version's RMSE at the gate beside its rival's. Where it had none, its RMSE out of fold."""
    own: dict[float, plots.Mark] = {}
    rivals: dict[float, plots.Mark] = {}
    for version in shown:
        if compared := (version.gate or {}).get("overall"):
            own[version.number] = plots.Mark(compared["candidate"])
            rivals[version.number] = plots.Mark(compared["rival"])
        elif error := (version.manifest["out_of_fold"] or {}).get("rmse"):
            own[version.number] = plots.Mark(error)
    series = {"The version": own} | ({"Its rival, on the same texts": rivals} if rivals else {})
    return (
        plots.lines(series, x_title="Version", y_title="RMSE on unseen texts (lower is better)")
        if own
        else None
    )
