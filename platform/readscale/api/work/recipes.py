"""Bodies that say how to train."""

from collections.abc import Callable
from typing import Any

from rest_framework import serializers

from readscale.api.bodies import StrictSerializer
from scoring.kinds import KINDS
from scoring.recipes import (
    BASE_HELP,
    DOCUMENTS_HELP,
    SHARED,
    Recipe,
    all_settings,
    checked_options,
    joint_help,
)
from scoring.training.options import Setting
from workers.models import DEVICE_HELP, Device

_FIELDS: dict[type, Callable[..., serializers.Field]] = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
}


class KindOptionsSerializer(StrictSerializer):
    """`kind`, and a field for each option that a kind declares."""

    kind = serializers.CharField(max_length=40, help_text=f"One of {', '.join(KINDS)}.")

    def get_fields(self) -> dict[str, serializers.Field]:
        shared = {name: _field(setting, setting.help) for name, setting in SHARED.items()}
        own = {
            name: _field(next(iter(each.values())), joint_help(each)) for name, each in all_settings().items()
        }
        return super().get_fields() | shared | own


class RecipeSerializer(KindOptionsSerializer):
    base = serializers.CharField(required=False, allow_null=True, max_length=200, help_text=BASE_HELP)
    documents = serializers.CharField(
        required=False, allow_null=True, max_length=100, help_text=DOCUMENTS_HELP
    )
    device = serializers.ChoiceField(Device.choices, required=False, help_text=DEVICE_HELP)


def read_options(body: dict[str, Any]) -> dict[str, Any]:
    """Keywords for `Options`, from a validated body."""
    return checked_options(body["kind"], {name: body.get(name) for name in [*SHARED, *all_settings()]})


def read_recipe(body: dict[str, Any]) -> Recipe:
    device = body.get("device", Device.AUTO.value)
    return Recipe(body["kind"], read_options(body), body.get("base"), body.get("documents"), device)


def _field(setting: Setting, help: str) -> serializers.Field:
    length = {"max_length": 1000} if setting.type is str else {}
    return _FIELDS[setting.type](required=False, allow_null=True, help_text=help, **length)
