from typing import Any

from django.contrib import admin, messages
from django.forms import fields_for_model, model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.admin.pages import carry_out
from scoring.recipes import Recipe
from workers.admin.base import ReadOnlyAdmin
from workers.admin.recipes import RecipeForm, initial_from, recipe_initial
from workers.models import Schedule
from workers.services.schedules import save_schedule

_TIMING = ["every_minutes", "min_labels", "enabled"]


class ScheduleForm(RecipeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= fields_for_model(Schedule, _TIMING, labels={"every_minutes": "Interval in minutes"})
        for name in _TIMING:
            self.fields[name].validators += getattr(Schedule, name).field.validators
        self.order_fields(["name", "dataset", *_TIMING])

    def save(self, schedule: Schedule) -> Schedule:
        schedule.model = self.cleaned_data["name"]
        for name in ["dataset", *_TIMING]:
            setattr(schedule, name, self.cleaned_data[name])
        save_schedule(schedule, self.recipe)
        return schedule


@admin.register(Schedule)
class ScheduleAdmin(ReadOnlyAdmin):
    list_display = ["model", "dataset", "every_minutes", "min_labels", "enabled", "due_at", "note"]
    list_select_related = ["dataset"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_view_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return self._form_page(request, Schedule(), initial_from(request), "Add a schedule")

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        schedule = self.found(request, object_id)
        initial = {
            "name": schedule.model,
            "dataset": schedule.dataset.name,
            **model_to_dict(schedule, _TIMING),
        }
        return self._form_page(
            request, schedule, initial | recipe_initial(Recipe(**schedule.recipe)), str(schedule)
        )

    def _form_page(
        self, request: HttpRequest, schedule: Schedule, initial: dict[str, Any], title: str
    ) -> HttpResponse:
        form = ScheduleForm(request.POST or None, initial=initial)
        if carry_out(form, lambda **_: form.save(schedule)):
            messages.success(request, f"{schedule} is saved.")
            return redirect("admin:workers_schedule_changelist")
        return self.page(request, "schedule.html", title=title, form=form, schedule=schedule)
