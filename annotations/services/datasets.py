"""Finding, changing and deleting datasets."""

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import OuterRef, QuerySet, Subquery

from annotations.models import Action, Adjudication, Campaign, Comparison, Dataset, Rating, Role, Text, User
from annotations.services import audit
from annotations.services.texts import in_chunks
from annotations.services.totals import count_of
from scoring.errors import Refusal


def datasets_for(user: User) -> QuerySet[Dataset]:
    """The datasets that a user may read and score."""
    return Dataset.objects.all() if user.role == Role.ADMIN else Dataset.objects.filter(clients=user)


def find_dataset(name: str, user: User | None = None) -> Dataset:
    """A dataset by name. One that `user` was not granted looks the same as one that does not exist."""
    datasets = Dataset.objects.all() if user is None else datasets_for(user)
    dataset = datasets.filter(name=name).first()
    if dataset is None:
        names = ", ".join(datasets.order_by("name").values_list("name", flat=True)[:20])
        raise Refusal(f"There is no dataset named {name!r}. Available: {names or 'none yet'}.")
    return dataset


def text_count(field: str) -> Subquery:
    """For annotating datasets or domains."""
    return count_of(Text.objects.filter(**{field: OuterRef("pk")}))


def languages_of(dataset: Dataset) -> list[str]:
    """It leaps from each to the next in an index, where DISTINCT would read every text."""
    following = f"SELECT MIN(language) FROM {Text._meta.db_table} WHERE dataset_id = %s AND language > code"
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE found (code) AS (SELECT '' UNION ALL SELECT ({following}) FROM found "
            "WHERE code IS NOT NULL) SELECT code FROM found WHERE code > ''",
            [dataset.pk],
        )
        return [code for (code,) in cursor]


def check_dataset_name(name: str) -> None:
    try:
        Dataset._meta.get_field("name").clean(name, None)
    except ValidationError:
        raise Refusal(
            f"{name[:120]!r} cannot name a dataset. Use up to 100 letters, digits, hyphens and underscores."
        ) from None


def check_scale_change(dataset: Dataset, scale: str) -> None:
    if scale != dataset.scale and (dataset.texts.exclude(label=None).exists() or dataset.campaigns.exists()):
        raise Refusal(
            f"{dataset} has labels or campaigns on the {dataset.scale} scale, which would lose their "
            f"meaning. Make another dataset for the {scale} scale."
        )


def judgement_count(dataset: Dataset) -> int:
    return sum(judgements.count() for judgements in _judgements(dataset))


def delete_dataset(dataset: Dataset, *, with_judgements: bool = False) -> None:
    with transaction.atomic():
        if not with_judgements and (count := judgement_count(dataset)):
            raise Refusal(
                f"{dataset} holds {count:,} ratings and other judgements, which would be lost. "
                "Export them first, then confirm that they are to be deleted too."
            )
        dataset.campaigns.update(state=Campaign.State.CLOSED)
        audit.record(Action.DATASET_DELETED, dataset, "With its judgements." if with_judgements else "")
    # In many short transactions, so that raters of other datasets never wait long.
    for rows in (*_judgements(dataset), dataset.texts.all()):
        for chunk in in_chunks(rows):
            rows.model._default_manager.filter(pk__in=[pk for (pk,) in chunk]).delete()
    dataset.delete()


def _judgements(dataset: Dataset) -> list[QuerySet]:
    return [
        Rating.objects.filter(text__dataset=dataset),
        Comparison.objects.filter(easier__dataset=dataset),
        Adjudication.objects.filter(text__dataset=dataset),
    ]
