from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.http import content_disposition_header

from annotations.admin.data.base import DataAdmin, texts_link
from annotations.admin.data.forms import ExportForm, ImportForm
from annotations.admin.pages import as_form_error, refusals_shown
from annotations.models import Dataset, Domain
from annotations.services import datasets
from annotations.services.among import by_index
from annotations.services.cards import count_texts, dataset_card
from annotations.services.exports import download
from annotations.services.grants import set_clients
from annotations.services.importing.report import BadFiles
from annotations.services.imports import import_files, uploaded
from scoring.errors import Refusal


class DatasetForm(forms.ModelForm):
    def clean_scale(self) -> str:
        if self.instance.pk:
            with as_form_error():
                datasets.check_scale_change(self.instance, self.cleaned_data["scale"])
        return self.cleaned_data["scale"]


@admin.register(Dataset)
class DatasetAdmin(DataAdmin):
    form = DatasetForm
    fields = ["name", "scale", "description", "clients"]
    filter_horizontal = ["clients"]
    list_display = ["name", "text_total", "links", "scale", "created_at"]
    list_filter = ["scale"]
    search_fields = ["name", "description"]
    ordering = ["name"]
    change_form_template = "data/dataset.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Dataset]:
        rows = super().get_queryset(request)
        if request.path.endswith("/change/"):  # That page counts the texts in its own way.
            return rows
        return rows.annotate(text_count=datasets.text_count("dataset"))

    def get_urls(self) -> list[Any]:
        guarded = self.admin_site.admin_view
        return [
            path("import/", guarded(self.import_view), name="annotations_dataset_import"),
            path("<int:pk>/export/", guarded(self.export_view), name="annotations_dataset_export"),
            *super().get_urls(),
        ]

    @admin.display(description="texts", ordering="text_count")
    def text_total(self, dataset: Any) -> str:
        return texts_link(dataset.text_count, "dataset", dataset.pk)

    @admin.display(description="files")
    def links(self, dataset: Dataset) -> str:
        return format_html(
            '<a href="{}">Import</a> · <a href="{}">Export</a>',
            reverse("admin:annotations_dataset_import", query={"dataset": dataset.name}),
            reverse("admin:annotations_dataset_export", args=[dataset.pk]),
        )

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        set_clients(form.instance, form.cleaned_data["clients"])

    @by_index()
    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if dataset := context["original"]:
            figures = count_texts(dataset, dataset.texts.all())
            context |= {
                "figures": figures,
                "domains": Domain.objects.filter(Exists(dataset.texts.filter(domain=OuterRef("pk")))).count(),
                "groups": {
                    "Levels": sorted(figures.levels.items()),
                    "Languages": sorted(figures.languages.items()),
                    "Splits": figures.splits.most_common(),
                },
                "imports": dataset.imports.select_related("by").order_by("-pk")[:5],
            }
        return super().render_change_form(request, context, *args, **kwargs)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        """The page's script sends the form and shows the report alone, so that the files stay chosen."""
        if request.method != "POST":
            form, outcome = ImportForm(initial=request.GET.dict()), {}
        else:
            form = ImportForm(request.POST, request.FILES)
            outcome = _import(request, form)
            if request.headers.get("X-Requested-With") == "fetch":
                return HttpResponse(render_to_string("data/report.html", outcome))
        names = Dataset.objects.order_by("name").values_list("name", flat=True)
        return self.page(request, "import.html", title="Import", form=form, names=names, **outcome)

    def export_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        dataset = get_object_or_404(Dataset, pk=pk)
        form = ExportForm(dataset, request.GET or None)
        if form.is_valid():
            try:
                return _export(dataset, form)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
        return self.page(request, "export.html", title=f"Export {dataset}", form=form)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Django's own page would list every text, and could never delete a dataset that has ratings."""
        dataset = self.get_object(request, object_id)
        if dataset is None:
            return super().delete_view(request, object_id, extra_context)
        if request.method == "POST":
            with refusals_shown(request):
                datasets.delete_dataset(dataset, with_judgements="with_judgements" in request.POST)
                messages.success(request, f"{dataset} was deleted.")
                return redirect("admin:annotations_dataset_changelist")
        judgements = datasets.judgement_count(dataset)
        return self.page(
            request, "delete.html", title=f"Delete {dataset}?", dataset=dataset, judgements=judgements
        )


def _import(request: Any, form: ImportForm) -> dict[str, Any]:
    if not form.is_valid():
        return {"errors": [f"{field.label}: {error}" for field in form for error in field.errors]}
    name = form.cleaned_data["dataset"]
    try:
        with uploaded(form.cleaned_data["uploads"]) as sources:
            report = import_files(
                sources, name, form.options(), dry_run="store" not in request.POST, by=request.user
            )
    except BadFiles as bad:
        return {"bad": bad, "files": bad.files}
    except Refusal as refusal:
        return {"errors": [str(refusal)]}
    return {"report": report, "files": report.files, "dataset": Dataset.objects.filter(name=name).first()}


def _export(dataset: Dataset, form: ExportForm) -> HttpResponseBase:
    content, selection = form.cleaned_data["content"], form.selection()
    if content == "card":
        headers = {"Content-Disposition": content_disposition_header(True, f"{dataset}.md")}
        return HttpResponse(dataset_card(dataset, selection), "text/markdown; charset=utf-8", headers=headers)
    format = form.cleaned_data["format"]
    return download(
        dataset, format, selection, ratings=content != "labels", pseudonymous=content != "ratings"
    )
