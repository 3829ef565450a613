"""A job, as every route that starts or shows one describes it."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from workers.models import Job


class JobSerializer(serializers.ModelSerializer):
    model = serializers.CharField(source="reference")
    owner = serializers.CharField(allow_null=True)
    dataset = serializers.CharField(allow_null=True)
    seconds_left = serializers.IntegerField(
        source="time_left", allow_null=True, help_text="A guess from its recent pace, while it runs."
    )
    error = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "state", "progress", "seconds_left", "error", "outcome"),
            *("total", "model", "dataset", "language", "owner", "created_at", "started_at", "finished_at"),
        ]
        read_only_fields = fields

    def get_error(self, job: Job) -> str | None:
        return job.error or None


def accepted(job: Job, request: Request) -> Response:
    location = reverse("job-detail", [job.pk], request=request)
    return Response(JobSerializer(job).data, status=202, headers={"Location": location})
