from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from workers.admin.base import ReadOnlyAdmin
from workers.models import Worker
from workers.services import queues
from workers.services.timing import HEARTBEAT_SECONDS


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = self.page(
            request,
            "workers.html",
            title="Workers and queues",
            queues=queues.queue_figures(),
            workers=queues.known_workers(),
        )
        response["Refresh"] = str(HEARTBEAT_SECONDS)
        return response

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "workers_worker_changelist"]
