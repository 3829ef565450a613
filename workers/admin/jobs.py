import json
from datetime import timedelta
from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.timesince import timesince

from annotations.admin.pages import carry_out, one_page, user_of
from annotations.models import Action, Dataset
from annotations.services import audit
from scoring.files.writers import write_csv
from scoring.text.language import direction
from workers.admin.base import ReadOnlyAdmin
from workers.models import Device, Job, Kind, State
from workers.services import jobs, lifecycle, queues, scores, versions

RESULTS_PER_PAGE = 100
SHOWN_CHARACTERS = 300
REFRESH_SECONDS = 2
CSV_COLUMNS = "id external_id text language score level low high flags scale model version percentile words"


def _model_choices() -> list[tuple[str, str]]:
    return [(model["name"], f"{model['name']} ({model['scale']})") for model in versions.list_models()]


class ScoreDatasetForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.order_by("name"))
    model = forms.ChoiceField(choices=_model_choices, initial=versions.default_name)
    device = forms.ChoiceField(label="Run on", choices=Device.choices, required=False)


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["id", "kind", "state", "done", "total", "dataset", "its_model", "owner", "created_at"]
    list_filter = ["state", "kind", "device"]
    list_select_related = ["owner", "dataset", "version__model"]
    search_fields = ["owner__username", "dataset__name", "model_name"]
    list_display_links = ["id", "state"]
    actions = ["cancel"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """Django's own would load every chunk, to list it."""
        return [f"{job}, with its texts and results" for job in objs], {"jobs": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, job: Job) -> None:
        jobs.delete_job(job)

    def delete_queryset(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen:
            jobs.delete_job(job)

    @admin.display(ordering="progress")
    def done(self, job: Job) -> str:
        share = f"{int(job.progress * 100)}%"
        return share if job.time_left is None else f"{share}, {_roughly(job.time_left)} left"

    @admin.display(description="model", ordering="model_name")
    def its_model(self, job: Job) -> str:
        return job.reference

    @admin.action(description="Cancel the selected jobs", permissions=["view"])
    def cancel(self, request: HttpRequest, chosen: QuerySet[Job]) -> None:
        for job in chosen:
            lifecycle.cancel(job)
        self.message_user(request, "Those that had not finished are cancelled.")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        def start(dataset: Dataset, model: str, device: str) -> Job:
            return scores.start_job(
                dataset, owner=user_of(request), model=model, device=device or Device.AUTO
            )

        form = ScoreDatasetForm(request.POST or None, initial=request.GET.dict())
        if job := carry_out(form, start):
            return redirect("admin:workers_job_change", job.pk)
        return self.page(request, "new_job.html", title="Score a dataset", form=form)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        job = self.found(request, object_id)
        if request.method == "POST":
            lifecycle.cancel(job)
            return redirect(request.path)
        if job.kind == Kind.EVALUATE and job.state == State.SUCCEEDED:
            return redirect("evaluation", job.pk)
        page = one_page(request, range(scores.scored_count(job)), RESULTS_PER_PAGE)
        rows = _shown(job, max(page.start_index() - 1, 0), page.end_index())
        response = self.page(
            request,
            "job.html",
            title=str(job),
            job=job,
            done=self.done(job),
            scored=page.paginator.count if job.finished and not job.expired else job.scored,
            notice=jobs.expiry_notice(job) if job.expired else queues.notice(job, queues.live_workers()),
            page=page,
            rows=rows,
            has_percentiles=any("percentile" in row for row in rows),
        )
        if not job.finished:
            response["Refresh"] = str(REFRESH_SECONDS)
        return response

    def download_view(self, request: HttpRequest, object_id: str) -> HttpResponseBase:
        job = self.found(request, object_id)
        if job.kind != Kind.SCORE:
            raise Http404
        if job.expired:
            return redirect("admin:workers_job_change", job.pk)
        audit.record(Action.RESULTS_EXPORTED, job.dataset or job, f"{job}.")
        return _download(job)

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.download_view)
        return [path("<object_id>/results.csv", download, name="workers_job_download"), *super().get_urls()]


def _roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    now = timezone.now()
    return f"about {timesince(now, now + timedelta(seconds=seconds + 30))}"


def _shown(job: Job, start: int, end: int) -> list[dict[str, Any]]:
    return [
        {**result, "number": number, "text": _beginning(text), "direction": direction(result["language"])}
        for number, (text, result) in enumerate(scores.read_scored_texts(job, start, end), start + 1)
    ]


def _beginning(text: str) -> str:
    cut = text if len(text) <= SHOWN_CHARACTERS else f"{text[:SHOWN_CHARACTERS]}…"
    return cut.encode(errors="replace").decode()


def _download(job: Job) -> FileResponse:
    rows = (
        [
            *(result.get("id"), result.get("external_id"), text, result["language"]),
            *(result["score"], result["level"], *(result["interval"] or (None, None))),
            *(" ".join(result["flags"]), result["scale"], result["model"], result["version"]),
            *(result.get("percentile"), json.dumps(result["words"]) if "words" in result else None),
        ]
        for text, result in scores.read_scored_texts(job, 0, job.total)
    )
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_csv(CSV_COLUMNS.split(), rows, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"job-{job.pk}-{job.state}.csv")
