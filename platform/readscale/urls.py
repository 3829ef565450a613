from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from readscale import failures
from readscale.api.analyse import AnalyseView
from readscale.health import healthz, livez, readyz
from readscale.monitoring.metrics import metrics
from readscale.pages.analyse import analyse_page

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", healthz),
    path("livez", livez),
    path("readyz", readyz),
    path("metrics", metrics),
    path("admin/analyse/", admin.site.admin_view(analyse_page), name="analyse"),
    path("admin/evaluations/", include("workers.admin.evaluation")),
    path("admin/", include("workers.admin.doubts")),
    path("admin/", admin.site.urls),
    path("api/v1/analyse/", AnalyseView.as_view()),
    path("api/v1/", include("readscale.api.work.urls")),
    path("api/v1/", include("readscale.api.data.urls")),
    path("api/v1/", include("readscale.api.campaigns.urls")),
    re_path(r"^api/", failures.unknown_route),
]

handler400 = failures.bad_request
handler403 = failures.forbidden
handler404 = failures.not_found
handler500 = failures.server_error
