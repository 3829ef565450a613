"""A version's page, and what can be done with a version."""

import json
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path

from annotations.admin.pages import refusals_shown, user_of
from annotations.models import User
from scoring.errors import Refusal
from workers import plots
from workers.admin.base import ReadOnlyAdmin
from workers.models import ModelVersion
from workers.services import downloads, pruning, training, versions


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "state", "kind", "dataset", "created_at"]
    list_filter = ["live", "model__name"]
    list_select_related = ["model", "dataset"]
    actions = ["make_live"]

    @admin.action(description="Make the selected version live", permissions=["view"])
    def make_live(self, request: HttpRequest, chosen: QuerySet[ModelVersion]) -> None:
        if len({version.model_id for version in chosen}) < len(chosen):
            messages.error(request, "Only one version of a model can be live. Select one for each model.")
            return
        for version in chosen:
            with refusals_shown(request):
                messages.success(request, _act("promote", version, user_of(request)))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        version = self.found(request, object_id)
        if request.method == "POST":
            with refusals_shown(request):
                messages.success(request, _act(request.POST.get("do", ""), version, user_of(request)))
            return redirect("admin:workers_trainedmodel_change", version.model_id)
        manifest = json.dumps(version.manifest, indent=2, ensure_ascii=False)
        return self.page(
            request, "version.html", title=str(version), version=version, manifest=manifest, **_plots(version)
        )

    def download_view(self, request: HttpRequest, object_id: str, snapshot: bool) -> HttpResponseBase:
        version = self.found(request, object_id)
        with refusals_shown(request):
            return downloads.snapshot_file(version) if snapshot else downloads.zipped_version(version)
        return redirect("admin:workers_modelversion_change", version.pk)

    def get_urls(self) -> list[URLPattern]:
        download = self.admin_site.admin_view(self.download_view)
        return [
            path("<object_id>/export/", download, {"snapshot": False}, name="workers_modelversion_export"),
            path("<object_id>/snapshot/", download, {"snapshot": True}, name="workers_modelversion_snapshot"),
            *super().get_urls(),
        ]


def _act(action: str, version: ModelVersion, by: User) -> str:
    match action:
        case "promote":
            versions.make_live(version, by)
            return f"{version} is live."
        case "roll-back":
            return f"{versions.roll_back(version, by)} is live again."
        case "prune":
            pruning.prune(version)
            return f"Pruned {version}."
        case "repeat":
            training.repeat(version, by)
            return f"Training again from the snapshot of {version}."
    raise Refusal("Choose one of the buttons on the version's page.")


def _plots(version: ModelVersion) -> dict[str, str]:
    drawn, record, gate = {}, version.training or {}, version.gate or {}
    if record.get("picture"):
        drawn["errors_plot"] = plots.scores_against_labels(record["picture"], same_scale=record["same_scale"])
    if "overall" in gate:
        parts = {"All": gate["overall"], **(gate["languages"] if len(gate["languages"]) > 1 else {})}
        rows = [
            (f"{name} ({each['texts']:,})", [plots.Mark(each["candidate"] - each["rival"], each["interval"])])
            for name, each in parts.items()
        ]
        title = f"RMSE minus that of {gate['rival']}, with its 95% interval. Lower is better."
        drawn["gate_plot"] = plots.intervals(rows, title=title, zero=True)
    return drawn
