"""A dataset's figures, and its card: a Markdown page to publish beside an export."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import Count, OuterRef, Q, QuerySet

from annotations.models import Adjudication, Dataset, Scale, Text
from annotations.services.exports import Selection
from annotations.services.labels import counted_comparisons, counted_ratings
from annotations.services.texts import near_level
from annotations.services.totals import count_of
from scoring.levels import LEVELS

_MEANINGS = {
    Scale.CEFR.value: "Labels are CEFR scores, from 1.0 (A1) to 6.0 (C2). A label is the text's adjudicated "
    "level, else the mean of its ratings, else the label that was imported with it.",
    Scale.EASE.value: "Labels are ease scores, and higher is easier. A label is the text's Bradley-Terry "
    "score from comparisons, else the label that was imported with it.",
}


@dataclass
class Figures:
    texts: int = 0
    labelled: int = 0
    rated: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    splits: Counter[str] = field(default_factory=Counter)
    levels: Counter[str] = field(default_factory=Counter)


def count_texts(dataset: Dataset, texts: QuerySet[Text]) -> Figures:
    """A level of one language and split is a stretch of an index, so counting it needs no sort."""
    figures = Figures()
    alike = texts.filter(language=OuterRef("language"), split=OuterRef("split"))
    ranges = {"": Q(label__isnull=False)}
    if dataset.scale == Scale.CEFR:
        ranges = {name: near_level(name) for name in LEVELS}
    groups = texts.values_list("language", "split").annotate(
        count=Count("*"), rated=Count("rating_count", filter=Q(rating_count__gt=0))
    )
    labels = {f"level_{name}": count_of(alike.filter(span)) for name, span in ranges.items()}
    for language, split, count, rated, *labelled in groups.annotate(**labels):
        figures.texts += count
        figures.rated += rated
        figures.labelled += sum(labelled)
        figures.languages[language] += count
        figures.splits[split or "none"] += count
        figures.levels += Counter({name: n for name, n in zip(ranges, labelled, strict=True) if name})
    return figures


def dataset_card(dataset: Dataset, selection: Selection) -> str:
    """It names no rater. The front matter is what the Hugging Face Hub reads."""
    texts = selection.of(dataset)
    figures = count_texts(dataset, texts)
    ratings = counted_ratings().filter(text__in=texts)
    domains = texts.values_list("domain__name").annotate(count=Count("*")).order_by("-count", "domain__name")
    totals = {
        "Texts": figures.texts,
        "Texts with a label": figures.labelled,
        "Texts with ratings": figures.rated,
        "Ratings": ratings.count(),
        "Raters": ratings.values("rater").distinct().count(),
        "Comparisons": counted_comparisons().filter(easier__in=texts).count(),
        "Adjudications": Adjudication.objects.filter(text__in=texts, current=True).count(),
    }
    languages = ", ".join(f'"{code}"' for code in sorted(figures.languages))
    parts = [
        f'---\npretty_name: "{dataset.name}"\nlanguage: [{languages}]\n'
        "task_categories: [text-classification]\ntags: [readability]\n---",
        f"# {dataset.name}",
        dataset.description.strip()
        or "The source of the texts and their terms of use have not been recorded.",
        f"## Labels\n\n{_MEANINGS[dataset.scale]}",
        _table("Content", totals.items()),
        _table("Languages", sorted(figures.languages.items())),
        _table("Splits", figures.splits.most_common()),
        _table("Nearest levels", sorted(figures.levels.items())),
        _table("Domains", ((name or "none", count) for name, count in domains)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(title: str, counts: Iterable[tuple[str, int]]) -> str:
    rows = [f"| {_escaped(name)} | {count:,} |" for name, count in counts]
    return "\n".join([f"## {title}\n", "| | Count |", "|---|---:|", *rows]) if rows else ""


def _escaped(name: str) -> str:
    return re.sub(r"([\\|<>\[\]*_`])", r"\\\1", " ".join(name.split()))
