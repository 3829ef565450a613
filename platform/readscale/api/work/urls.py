from django.urls import path
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from readscale.api.audit import AuditViewSet
from readscale.api.schema import SchemaView
from readscale.api.work import evaluation, jobs, queues, schedules, scores, users, versions

router = SimpleRouter()
router.register("jobs", jobs.JobViewSet)
router.register("models", versions.ModelViewSet, basename="model")
router.register("versions", versions.VersionViewSet)
router.register("promotions", versions.PromotionViewSet)
router.register("schedules", schedules.ScheduleViewSet)
router.register("users", users.UserViewSet)
router.register("tokens", users.TokenViewSet)
router.register("audit", AuditViewSet)

urlpatterns = [
    path("score/", scores.ScoreView.as_view(), name="score"),
    path("workers/", queues.WorkersView.as_view()),
    path("queues/", queues.QueuesView.as_view()),
    path("evaluations/", evaluation.EvaluationView.as_view()),
    path("studies/", evaluation.StudyView.as_view()),
    path("schema/", SchemaView.as_view(), name="schema"),
    path(
        "docs/",
        SpectacularSwaggerSplitView.as_view(url_name="schema", http_method_names=["get", "head"]),
        name="api-docs",
    ),
    *router.urls,
]
