"""The forms of the import and export pages."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotations.models import Dataset, Domain, Scale, Split
from annotations.services.datasets import languages_of
from annotations.services.exports import Selection
from annotations.services.importing.options import Options, name_columns
from scoring.files.documents import READABLE_SUFFIXES
from scoring.limits import UPLOAD_BYTES
from scoring.text.language import LANGUAGES

_FROM_FILE = [("", "From the file")]
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (cp1252)",
    "cp1251": "Cyrillic (cp1251)",
    "cp1256": "Arabic (cp1256)",
}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class ImportForm(forms.Form):
    """Messages name the command line's options, so each field says which one it is."""

    uploads = FilesField(
        label="Files",
        allow_empty_file=True,
        widget=FilesInput({"accept": ",".join(READABLE_SUFFIXES), "data-limit": UPLOAD_BYTES}),
        help_text="Tables (CSV, TSV, XLSX, JSON, JSONL, Parquet), or documents to cut into sentences (TXT, "
        f"Markdown, HTML, DOCX, PDF). Up to {UPLOAD_BYTES // 10**6} MB in all.",
    )
    dataset = forms.CharField(
        widget=forms.TextInput({"list": "datasets", "autocomplete": "off"}),
        help_text="An existing dataset, or a new name without spaces.",
    )
    language = forms.ChoiceField(
        choices=[*_FROM_FILE, *LANGUAGES.items()], required=False, help_text="--lang"
    )
    split = forms.ChoiceField(choices=[*_FROM_FILE, *Split.choices], required=False, help_text="--split")
    scale = forms.ChoiceField(choices=[*_FROM_FILE, *Scale.choices], required=False, help_text="--scale")
    encoding = forms.ChoiceField(
        choices=[*_FROM_FILE, *_ENCODINGS.items()], required=False, help_text="--encoding"
    )
    column = forms.CharField(label="Text column", required=False, help_text="--column")
    label_column = forms.CharField(required=False, help_text="--label-column")
    map = forms.CharField(label="Other columns", required=False, help_text="--map, as in domain=Genre, id=No")
    sheet = forms.CharField(required=False, help_text="--sheet")

    def main_fields(self) -> list[forms.BoundField]:
        return list(self)[:2]

    def optional_fields(self) -> list[forms.BoundField]:
        return list(self)[2:]

    def options(self) -> Options:
        data = self.cleaned_data
        columns = name_columns(data["column"], data["label_column"], data["map"].split(","))
        return Options(
            data["language"], data["split"], data["scale"], data["encoding"], data["sheet"], columns
        )


class ExportForm(forms.Form):
    content = forms.ChoiceField(
        choices=[
            ("labels", "Labels: a row per text"),
            ("pseudonymous", "Ratings: a row per rating, with pseudonyms for raters"),
            ("ratings", "Ratings, with raters' names"),
            ("card", "Dataset card: a description in Markdown"),
        ],
        initial="labels",
        widget=forms.RadioSelect,
    )
    format = forms.ChoiceField(
        choices=[("xlsx", "Excel"), ("csv", "CSV"), ("jsonl", "JSON Lines"), ("parquet", "Parquet")],
        initial="xlsx",
        widget=forms.RadioSelect,
    )
    languages = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    splits = forms.MultipleChoiceField(choices=Split, required=False, widget=forms.CheckboxSelectMultiple)
    domains = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    min_ratings = forms.IntegerField(label="Least number of ratings", min_value=0, required=False)

    def __init__(self, dataset: Dataset, data: Any) -> None:
        super().__init__(data)
        domains = Domain.objects.filter(pk__in=dataset.texts.values("domain")).order_by("name")
        fields: Any = self.fields
        fields["languages"].choices = [(code, LANGUAGES.get(code, code)) for code in languages_of(dataset)]
        fields["domains"].choices = domains.values_list("name", "name")
        if not fields["domains"].choices:
            del fields["domains"]

    def selection(self) -> Selection:
        data = self.cleaned_data
        return Selection(data["languages"], data.get("domains", []), data["splits"], data["min_ratings"] or 0)
