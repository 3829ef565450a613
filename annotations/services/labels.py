"""The one rule that turns judgements into a text's label.

A label is the text's adjudication, else the consensus of its judgements, else its imported label.
The consensus is the mean of the counted ratings on the `cefr` scale and the Bradley-Terry score on `ease`.

Means and adjudications reach `Text.label` at once. Adjusted and Bradley-Terry scores depend on the whole
dataset, so whoever reads labels in bulk (an export, a training run) first calls
`annotations.services.estimates.refresh_estimates(dataset)`, outside any transaction. It fits again only
if a judgement has changed. After it:

- votes are the `level`s of `counted_ratings()`; `Text.rating_count` is their number, and
  `Text.rating_span` the highest minus the lowest;
- the adjusted score and its standard error are `estimate__adjusted` and `estimate__adjusted_se`, joined
  from `Text`. Both are null without ratings, and the error is null if the text's only rater has no severity;
- `Text.label_se` is the error of a Bradley-Terry or imported label, and null for a mean or an adjudication;
- `estimate__ease` and `estimate__ease_se` hold the Bradley-Terry score, also where it is not the label.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import (
    Avg,
    Case,
    Count,
    Exists,
    F,
    FloatField,
    Max,
    Min,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    When,
)
from django.db.models.functions import Coalesce
from django.db.models.sql import UpdateQuery

from annotations.models import Adjudication, Comparison, Dataset, Estimate, Exclusion, Rating, Scale, Text


def counted_ratings() -> QuerySet[Rating]:
    """The ratings that labels, agreement and exports are made from: at most one per text and rater."""
    return Rating.objects.filter(_not_excluded(dataset__texts=OuterRef("text")), current=True)


def counted_comparisons() -> QuerySet[Comparison]:
    return Comparison.objects.filter(_not_excluded(dataset__texts=OuterRef("easier")), current=True)


def _not_excluded(**dataset: OuterRef) -> Q:
    here = Exclusion.objects.filter(rater=OuterRef("rater"), **dataset)
    # Most raters are excluded nowhere, which the database finds out once and not for every row.
    return ~Q(rater__in=Exclusion.objects.values("rater")) | ~Q(Exists(here))


def with_votes(texts: QuerySet[Text]) -> QuerySet[Text]:
    """For showing a page of texts: each gets its estimate, and its counted ratings as `votes`."""
    votes = counted_ratings().select_related("rater").order_by("level", "pk")
    return texts.select_related("estimate").prefetch_related(Prefetch("ratings", votes, to_attr="votes"))


def refresh_labels(texts: QuerySet[Text]) -> None:
    """Apply the rule to some texts, in one statement."""
    update, parameters = _compiled_rule()
    with suppress(EmptyResultSet), connection.cursor() as cursor:
        chosen, choices = texts.order_by().values("pk").query.sql_with_params()
        cursor.execute(f"{update} WHERE id IN ({chosen})", (*parameters, *choices))


@cache
def _compiled_rule() -> tuple[str, Sequence[Any]]:
    """An UPDATE of all texts. Compiling it anew would take longer than all the rest of a rater's submit."""
    query = UpdateQuery(Text)
    query.add_update_values(_rule())
    return query.get_compiler(connection=connection).as_sql()


def _rule() -> dict[str, Any]:
    # The text's dataset is at hand here. Joining it, as `counted_ratings` must, slows PostgreSQL's planner.
    counted = Rating.objects.filter(_not_excluded(dataset=OuterRef(OuterRef("dataset"))), current=True)
    ratings = counted.filter(text=OuterRef("pk")).values("text")
    mean = Subquery(ratings.annotate(mean=Avg("level")).values("mean"))
    decision = Subquery(Adjudication.objects.filter(text=OuterRef("pk"), current=True).values("level"))
    compared = Estimate.objects.filter(text=OuterRef("pk"))
    on_ease = Q(dataset__in=Dataset.objects.filter(scale=Scale.EASE))
    return {
        "label": Case(
            When(on_ease, then=Coalesce(Subquery(compared.values("ease")), "imported_label")),
            default=Coalesce(decision, mean, "imported_label", output_field=FloatField()),
        ),
        "label_se": Case(
            When(on_ease, then=Coalesce(Subquery(compared.values("ease_se")), "imported_label_se")),
            When(Q(imported_label_se=None) | Exists(ratings) | Exists(decision.query), then=None),
            default=F("imported_label_se"),
        ),
        "rating_count": Coalesce(Subquery(ratings.annotate(count=Count("pk")).values("count")), 0),
        "rating_span": Subquery(ratings.annotate(span=Max("level") - Min("level")).values("span")),
    }
