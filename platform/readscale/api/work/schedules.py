from typing import Any

from rest_framework import serializers, viewsets

from annotations.services.datasets import find_dataset
from readscale.api.campaigns.fields import ID, Named, by_names
from readscale.api.work.recipes import RecipeSerializer, read_recipe
from scoring.recipes import Recipe, flat_options
from workers.models import Schedule
from workers.services.schedules import save_schedule

_GIVEN = ["model", "dataset", "every_minutes", "min_labels", "enabled"]


class ScheduleSerializer(RecipeSerializer, serializers.ModelSerializer):
    dataset = Named(find_dataset)

    class Meta:
        model = Schedule
        fields = ["id", *_GIVEN, "kind", "base", "documents", "device", "due_at", "note", "job"]
        validators: list[Any] = []

    def to_representation(self, schedule: Schedule) -> dict[str, Any]:
        return {
            "id": schedule.pk,
            **{name: getattr(schedule, name) for name in _GIVEN},
            "dataset": schedule.dataset.name,
            **_flat(Recipe(**schedule.recipe)),
            "due_at": schedule.due_at,
            "note": schedule.note,
            "job": schedule.job_id,
        }

    def create(self, body: dict[str, Any]) -> Schedule:
        return self.update(Schedule(), body)

    def update(self, schedule: Schedule, body: dict[str, Any]) -> Schedule:
        # Another kind has other options, so a change of kind begins afresh.
        if self.partial and body.get("kind") in (None, schedule.recipe["kind"]):
            body = _flat(Recipe(**schedule.recipe)) | body
        for name in body.keys() & _GIVEN:
            setattr(schedule, name, body[name])
        save_schedule(schedule, read_recipe(body))
        return schedule


def _flat(recipe: Recipe) -> dict[str, Any]:
    return {
        "kind": recipe.kind,
        "base": recipe.base,
        "documents": recipe.documents,
        "device": recipe.device,
        **flat_options(recipe.options),
    }


class ScheduleViewSet(viewsets.ModelViewSet):
    """Retraining every so often, once enough labels are new."""

    queryset = Schedule.objects.select_related("dataset")
    serializer_class = ScheduleSerializer
    filterset_class = by_names(model="model", dataset="dataset__name")
    lookup_value_regex = ID
