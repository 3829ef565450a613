"""Whether a stored text holds a transliterated word."""

from django.db.models import Avg, BooleanField, Expression, IntegerField, OuterRef, Subquery, Value
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import GreaterThanOrEqual

from annotations.models import Rating


def is_transliterated() -> Expression:
    """For a query of texts: a text's own flag, else whether at least half of its raters' marks say so."""
    marks = Rating.objects.filter(text=OuterRef("pk"), current=True).values("text")
    share = marks.annotate(share=Avg(Cast("transliterated", IntegerField()))).values("share")
    marked = GreaterThanOrEqual(Subquery(share), 0.5)
    return Coalesce("transliterated", marked, Value(False), output_field=BooleanField())
