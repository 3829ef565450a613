from typing import Any

from django.db import migrations, models
from django.db.models import F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce, Now


def take_over_jobs(apps: Any, schema_editor: Any) -> None:
    """Unfinished jobs wait for the new workers. No stored job gets an expiry, as none was sent with one."""
    jobs, chunks = (apps.get_model("workers", name).objects for name in ("Job", "Chunk"))
    done = chunks.filter(job=OuterRef("pk"), results__isnull=False).values("job")
    scored = Subquery(done.annotate(texts=Sum(F("end") - F("start"))).values("texts"))
    scoring = jobs.filter(kind="score")
    scoring.update(scored=Coalesce(scored, 0), weight=F("total"))
    jobs.update(due_at=None)
    jobs.filter(state="running").update(state="queued")
    scoring.filter(state="queued", scored=F("total")).update(state="succeeded", progress=1, finished_at=Now())
    jobs.filter(kind__in=["gate", "order"]).update(queue="evaluate")
    jobs.filter(kind="evaluate").exclude(request__has_key="plan").update(queue="evaluate")
    # PostgreSQL alters no table whose checks are still deferred, and more may follow in this transaction.
    schema_editor.connection.check_constraints()


def hand_jobs_back(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("workers", "Job").objects
    jobs.filter(due_at=None).update(due_at=Now())
    jobs.filter(queue="evaluate").update(queue="train")
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("workers", "0002_retraining")]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "name",
                    models.CharField(
                        help_text="A process that replaces another takes its name.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("host", models.CharField(max_length=255)),
                ("pid", models.PositiveIntegerField()),
                ("queue", models.CharField(max_length=16)),
                (
                    "device",
                    models.CharField(
                        choices=[
                            ("auto", "Any worker"),
                            ("cpu", "CPU workers only"),
                            ("cuda", "GPU workers only"),
                        ],
                        max_length=8,
                    ),
                ),
                ("loaded", models.JSONField(default=list, help_text="The models that it has in memory.")),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.RemoveField(
            model_name="job",
            name="sends",
        ),
        migrations.AddField(
            model_name="chunk",
            name="attempt",
            field=models.PositiveIntegerField(default=0, help_text="Only the newest attempt may write."),
        ),
        migrations.AddField(
            model_name="chunk",
            name="due_at",
            field=models.DateTimeField(
                blank=True, help_text="When its lease ends, while it is held.", null=True
            ),
        ),
        migrations.AddField(
            model_name="chunk",
            name="holder",
            field=models.CharField(
                blank=True, help_text="The name of the worker that has it.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="chunk",
            name="losses",
            field=models.PositiveIntegerField(default=0, help_text="Attempts that were lost on it."),
        ),
        migrations.AddField(
            model_name="job",
            name="device",
            field=models.CharField(
                choices=[("auto", "Any worker"), ("cpu", "CPU workers only"), ("cuda", "GPU workers only")],
                default="auto",
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="expired",
            field=models.BooleanField(default=False, help_text="Its inputs and results have been deleted."),
        ),
        migrations.AddField(
            model_name="job",
            name="expires_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="holder",
            field=models.CharField(
                blank=True, help_text="The name of the worker that has it.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="keep_days",
            field=models.PositiveIntegerField(
                default=0, help_text="From its end until it expires. 0 is never."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="not_before",
            field=models.DateTimeField(blank=True, help_text="Until when it is postponed.", null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="ran_on",
            field=models.JSONField(
                blank=True, default=list, help_text="Its workers' devices, the latest last."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="scored",
            field=models.PositiveIntegerField(
                default=0, help_text="How many texts have a result, in any order."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="weight",
            field=models.PositiveBigIntegerField(
                default=0, help_text="How many texts it counts as in a quota."
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="due_at",
            field=models.DateTimeField(
                blank=True, help_text="When its lease ends, while it is held.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="error",
            field=models.TextField(blank=True, help_text="Why it failed, or why it is postponed."),
        ),
        migrations.AlterField(
            model_name="job",
            name="losses",
            field=models.PositiveIntegerField(default=0, help_text="Attempts that were lost on it."),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=models.Index(
                condition=models.Q(("results__isnull", True)), fields=["job", "start"], name="unscored_chunks"
            ),
        ),
        migrations.AddIndex(
            model_name="chunk",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="held_chunks"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("expired", False)), fields=["expires_at"], name="jobs_by_expiry"
            ),
        ),
        migrations.AddIndex(
            model_name="job", index=models.Index(fields=["owner", "state"], name="jobs_by_owner")
        ),
        migrations.RunPython(take_over_jobs, hand_jobs_back),
    ]
