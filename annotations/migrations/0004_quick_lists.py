from typing import Any

from django.db import migrations, models
from django.db.models import Max, Min, OuterRef, Subquery

from annotations.services.bulk import run_with_rows
from annotations.services.signatures import SIGNATURE, text_signatures


def sign_texts(apps: Any, schema_editor: Any) -> None:
    texts = apps.get_model("annotations", "Text").objects.order_by("pk")
    settings = ", ".join(f"{field} = column{number}" for number, field in enumerate(SIGNATURE, 2))
    last = 0
    while rows := list(texts.filter(pk__gt=last).values_list("pk", "content", "external_id")[:500]):
        signed = text_signatures([row[1:] for row in rows])
        run_with_rows(
            f"UPDATE annotations_text SET {settings} FROM ({{rows}}) signed WHERE id = column1",
            [(row[0], *signature) for row, signature in zip(rows, signed, strict=True)],
        )
        last = rows[-1][0]


def measure_spans(apps: Any, schema_editor: Any) -> None:
    text, rating, exclusion = (
        apps.get_model("annotations", name) for name in ("Text", "Rating", "Exclusion")
    )
    excluded = exclusion.objects.filter(dataset=OuterRef(OuterRef("dataset"))).values("rater")
    ratings = rating.objects.filter(text=OuterRef("pk"), current=True).exclude(rater__in=excluded)
    span = ratings.values("text").annotate(span=Max("level") - Min("level")).values("span")
    text.objects.filter(rating_count__gt=0).update(rating_span=Subquery(span))
    # PostgreSQL makes no index on a table whose deferred checks are still to run.
    schema_editor.connection.check_constraints(["annotations_text"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0003_audit_log"),
    ]

    operations = [
        migrations.RemoveIndex(model_name="item", name="item_gold"),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(gold__isnull=False), fields=["campaign", "gold"], name="item_gold"
            ),
        ),
        migrations.RemoveIndex(model_name="text", name="text_by_language"),
        migrations.AlterField(
            model_name="text",
            name="domain",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=models.PROTECT,
                related_name="texts",
                to="annotations.domain",
            ),
        ),
        migrations.AlterField(
            model_name="text",
            name="sub_domain",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=models.PROTECT,
                related_name="texts",
                to="annotations.subdomain",
                verbose_name="sub-domain",
            ),
        ),
        migrations.AddField(
            model_name="text",
            name="rating_span",
            field=models.SmallIntegerField(editable=False, null=True),
        ),
        *(
            migrations.AddField(
                model_name="text", name=name, field=models.BigIntegerField(editable=False, null=True)
            )
            for name in SIGNATURE
        ),
        migrations.RunPython(sign_texts, migrations.RunPython.noop),
        migrations.RunPython(measure_spans, migrations.RunPython.noop),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(
                fields=[
                    "dataset",
                    "language",
                    "split",
                    "label",
                    "rating_count",
                    "domain",
                    "sub_domain",
                    "id",
                ],
                name="text_by_filters",
            ),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["id", *SIGNATURE], name="text_signatures"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(
                condition=models.Q(rating_span__gte=2), fields=["dataset", "id"], name="text_disputed"
            ),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["domain", "dataset"], name="text_by_domain"),
        ),
        migrations.AddIndex(
            model_name="text",
            index=models.Index(fields=["sub_domain", "dataset"], name="text_by_sub_domain"),
        ),
    ]
