from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework_dataclasses.serializers import DataclassSerializer

from workers.models import Worker
from workers.services import queues


class WorkerSerializer(serializers.ModelSerializer):
    device = serializers.CharField(help_text="`cpu` or `cuda`.")
    alive = serializers.BooleanField(help_text="It was heard in the last 25 seconds.")
    job = serializers.IntegerField(allow_null=True, help_text="The job that it is on.")
    loaded = serializers.ListField(child=serializers.CharField(), help_text="The models in its memory.")

    class Meta:
        model = Worker
        fields = ["host", "pid", "queue", "device", "alive", "job", "loaded", "seen_at"]


class WholeListSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True, help_text="Always null: the list has one page.")


@extend_schema_serializer(many=False)
class WorkerListSerializer(WholeListSerializer):
    results = WorkerSerializer(many=True)


@extend_schema_serializer(many=False)
class QueueListSerializer(WholeListSerializer):
    results: serializers.Field = DataclassSerializer(dataclass=queues.QueueFigures, many=True)


class WorkersView(APIView):
    @extend_schema(operation_id="workers_list", responses=WorkerListSerializer)
    def get(self, request: Request) -> Response:
        """Every worker process, and those that fell silent in the last hour."""
        return Response(WorkerListSerializer({"next": None, "results": queues.known_workers()}).data)


class QueuesView(APIView):
    @extend_schema(operation_id="queues_list", responses=QueueListSerializer)
    def get(self, request: Request) -> Response:
        """How much is waiting in each queue. No live worker could take a `stranded` job."""
        return Response(QueueListSerializer({"next": None, "results": queues.queue_figures()}).data)
