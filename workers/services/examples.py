"""A dataset's labelled texts, as plain values for `scoring`."""

from statistics import median

from django.db.models import QuerySet

from annotations.models import Dataset, Scale, Split, Text
from annotations.services.estimates import refresh_ease
from scoring.text.cleaning import identity
from scoring.training.examples import Example
from workers.services.marks import is_transliterated

_ORDINARY_ERRORS = 1.5
"""A label whose standard error is within this many times the median weighs in full."""


def labelled_texts(dataset: Dataset) -> QuerySet[Text]:
    """With their labels brought up to date. Call it outside any transaction."""
    if dataset.scale == Scale.EASE:
        refresh_ease(dataset)
    return dataset.texts.filter(label__isnull=False)


def labelled_examples(dataset: Dataset, split: str | None) -> list[Example]:
    """Those of one of the dataset's own splits, or of all."""
    texts = labelled_texts(dataset)
    return list(examples_by_id(texts.filter(split=split) if split else texts).values())


def training_examples(dataset: Dataset) -> list[Example]:
    """All but the test split, and but any text that stands in the test split too."""
    tested = set(map(identity, dataset.texts.filter(split=Split.TEST).values_list("content", flat=True)))
    examples = examples_by_id(labelled_texts(dataset).exclude(split=Split.TEST)).values()
    return [example for example in examples if identity(example.text) not in tested]


def examples_by_id(texts: QuerySet[Text]) -> dict[int, Example]:
    columns = ("pk", "content", "language", "label", "domain__name", "split", "rating_count")
    rows = list(texts.order_by("pk").values_list(*columns, is_transliterated(), "label_se"))
    usual = median([row[-1] for row in rows if row[-1]] or [0])
    return {
        pk: Example(
            text,
            language,
            label,
            domain=domain or "",
            split=split,
            weight=min(_ORDINARY_ERRORS * usual / error, 1) ** 2 if error else _weight_of_mean(ratings),
            transliterated=transliterated,
        )
        for pk, text, language, label, domain, split, ratings, transliterated, error in rows
    }


def _weight_of_mean(ratings: int) -> float:
    """The inverse of its variance, if a model errs about as much as one rater. One rating weighs 1."""
    return 2 / (1 + 1 / max(ratings, 1))
