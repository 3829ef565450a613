"""Forms that say how to train. admin/workers/kind_fields.html shows only the chosen kind's settings."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpRequest

from annotations.admin.pages import as_form_error
from annotations.models import Dataset
from scoring.kinds import KINDS
from scoring.recipes import BASE_HELP, DOCUMENTS_HELP, NO_BASE, SHARED, Recipe, checked_options, settings_of
from scoring.training.options import Setting
from workers.models import Device
from workers.services import versions


class KindOptionsForm(forms.Form):
    """Once it is valid, `cleaned_data["options"]` holds keywords for `Options`."""

    kind = forms.ChoiceField(choices=[(name, name) for name in KINDS], initial=next(iter(KINDS)))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        self.fields |= {name: _field(name, setting) for name, setting in SHARED.items()}
        for kind in KINDS:
            self.fields |= {f"{kind}-{name}": _field(name, each) for name, each in settings_of(kind).items()}

    def clean(self) -> None:
        given = self.cleaned_data
        if kind := given.get("kind"):
            own = {name: given.get(f"{kind}-{name}") for name in settings_of(kind)}
            with as_form_error():
                given["options"] = checked_options(kind, {name: given.get(name) for name in SHARED} | own)

    def own_fields(self) -> list[forms.BoundField]:
        """Those that a subclass added."""
        return [
            field
            for field in self
            if field.name != "kind" and field.name not in SHARED and "-" not in field.name
        ]

    def departs_from_defaults(self) -> bool:
        """Whether the folded fields hold a choice, or may hold the cause of an error."""
        own = {field.name for field in self.own_fields()}
        chosen = [field for field in self if field.name not in own and field.value() != field.field.initial]
        return bool(chosen or self.errors)

    def shared_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SHARED]

    def kinds(self) -> Iterator[dict[str, Any]]:
        for name, kind in KINDS.items():
            fields = [self[f"{name}-{setting}"] for setting in settings_of(name)]
            yield {"name": name, "description": kind.description, "fields": fields}


class RecipeForm(KindOptionsForm):
    name = forms.CharField(max_length=100, help_text="A new name, or a model to train again.")
    dataset = forms.ModelChoiceField(Dataset.objects.order_by("name"), to_field_name="name")
    base = forms.CharField(
        required=False, max_length=200, help_text=BASE_HELP, widget=forms.TextInput({"list": "bases"})
    )
    documents = forms.ModelChoiceField(
        Dataset.objects.order_by("name"), to_field_name="name", required=False, help_text=DOCUMENTS_HELP
    )
    device = forms.ChoiceField(label="Run on", choices=Device.choices, required=False)

    def bases(self) -> list[str]:
        scales = set(Dataset.objects.values_list("scale", flat=True))
        return [NO_BASE, *(model["name"] for model in versions.list_models() if model["scale"] in scales)]

    @property
    def recipe(self) -> Recipe:
        given = self.cleaned_data
        documents = given["documents"].name if given["documents"] else None
        device = given["device"] or Device.AUTO.value
        return Recipe(given["kind"], given["options"], given["base"] or None, documents, device)


def initial_from(request: HttpRequest) -> dict[str, Any]:
    """An address that names a trained model fills the form in as its live version was trained."""
    given, live = request.GET.dict(), versions.live_version(request.GET.get("name", ""))
    if live and live.training:
        return {
            "dataset": live.training["dataset"],
            **recipe_initial(Recipe(**live.training["recipe"])),
            **given,
        }
    return given


def recipe_initial(recipe: Recipe) -> dict[str, Any]:
    own = {f"{recipe.kind}-{name}": value for name, value in recipe.options.get("settings", {}).items()}
    return {**asdict(recipe), **recipe.options, **own}


def _field(name: str, setting: Setting) -> forms.Field:
    shown: dict[str, Any] = {
        "label": name.replace("_", " ").capitalize(),
        "help_text": setting.help,
        "required": False,
    }
    if setting.type is bool:
        choices = [("unknown", "Default"), ("true", "Yes"), ("false", "No")]
        widget = forms.NullBooleanSelect()
        widget.choices = choices
        return forms.NullBooleanField(widget=widget, **shown)
    if setting.type is str:
        return forms.CharField(max_length=1000, **shown)
    return (forms.IntegerField if setting.type is int else forms.FloatField)(**shown)
