"""A job, as every route that starts or shows one describes it."""

from functools import cached_property

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from workers.models import Job, State, Worker
from workers.services import queues
from workers.services.causes import told_to


class JobSerializer(serializers.ModelSerializer):
    model = serializers.CharField(source="reference")
    owner = serializers.CharField(allow_null=True)
    dataset = serializers.CharField(allow_null=True)
    seconds_left = serializers.IntegerField(
        source="time_left", allow_null=True, help_text="A guess from its recent pace, while it runs."
    )
    error = serializers.SerializerMethodField()
    notice = serializers.SerializerMethodField(help_text="Why it is held up, as when no worker is alive.")
    ran_on = serializers.ListField(child=serializers.CharField(), help_text="Its workers' devices.")

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "state", "progress", "seconds_left", "error", "notice", "outcome"),
            *("total", "model", "dataset", "language", "owner", "device", "ran_on"),
            *("created_at", "started_at", "finished_at", "expires_at", "expired"),
        ]
        read_only_fields = fields

    def get_error(self, job: Job) -> str | None:
        return self._told(job.error) if job.state == State.FAILED else None

    def get_notice(self, job: Job) -> str | None:
        return None if job.finished else self._told(queues.notice(job, self._workers))

    def _told(self, message: str | None) -> str | None:
        return message and told_to(self.context["request"].user, message)

    @cached_property
    def _workers(self) -> list[Worker]:
        return queues.live_workers()


def accepted(job: Job, request: Request) -> Response:
    location = reverse("job-detail", [job.pk], request=request)
    described = JobSerializer(job, context={"request": request}).data
    return Response(described, status=202, headers={"Location": location})
