from django.urls import path
from rest_framework.routers import SimpleRouter

from readscale.api.campaigns import campaigns, doubts, members, quality, rating, records

router = SimpleRouter()
router.register("campaigns", campaigns.CampaignViewSet)
router.register("members", members.MemberViewSet)
router.register("gold", records.GoldViewSet, "gold")
router.register("skips", records.SkipViewSet, "skip")
router.register("comparisons", records.ComparisonViewSet)
router.register("adjudications", quality.AdjudicationViewSet)
router.register("exclusions", quality.ExclusionViewSet)

urlpatterns = [
    path("work/", rating.WorkView.as_view(), name="work-list"),
    path("campaigns/<str:name>/next/", rating.NextView.as_view(), name="campaign-next"),
    path("assignments/<int:id>/submit/", rating.SubmitView.as_view(), name="assignment-submit"),
    path("assignments/<int:id>/skip/", rating.SkipView.as_view(), name="assignment-skip"),
    path("assignments/<int:id>/undo/", rating.UndoView.as_view(), name="assignment-undo"),
    path("datasets/<str:name>/agreement/", quality.AgreementView.as_view(), name="dataset-agreement"),
    path("datasets/<str:name>/disputes/", quality.DisputesView.as_view(), name="dataset-disputes"),
    path("datasets/<str:name>/doubts/", doubts.DoubtsView.as_view(), name="dataset-doubts"),
    path("datasets/<str:name>/labels/", quality.LabelsView.as_view(), name="dataset-labels"),
    *router.urls,
]
