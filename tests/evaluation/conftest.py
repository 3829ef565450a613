from dataclasses import dataclass, replace

import pytest

from annotations.models import Dataset, Domain, Text
from scoring.scorers.base import Estimate, Scorer
from tests.tiny import made_up_examples

DOMAINS = ["News", "Law, old", "<b>Poems</b>"]


@dataclass
class Lookup:
    """A model that answers from a table, so that a test can work out what its figures must be."""

    scale: str
    scores: dict
    margin: float | None

    def predict(self, readings):
        return [self._estimate(self.scores.get(each.text), len(each.spans)) for each in readings]

    def _estimate(self, score, sentences):
        interval = (score - self.margin, score + self.margin) if self.margin else None
        return Estimate(score, [score] * sentences, interval)


@pytest.fixture
def lookup():
    def make(examples, scores, name="ours", scale="cefr", margin=None):
        table = {each.text: score for each, score in zip(examples, scores, strict=True)}
        return Scorer(name, "1", Lookup(scale, table, margin))

    return make


@pytest.fixture
def examples():
    """Two languages, three domains and three splits, each with every level."""
    splits = ["train", "train", "val", "test"]
    return [
        replace(each, domain=DOMAINS[index // 12 % 3], split=splits[index // 36])
        for index, each in enumerate(made_up_examples(144, seed=7))
    ]


@pytest.fixture
def dataset(transactional_db, examples):
    dataset = Dataset.objects.create(name="made-up")
    domains = {name: Domain.objects.create(name=name) for name in DOMAINS}
    Text.objects.bulk_create(
        Text(
            dataset=dataset,
            content=each.text,
            language=each.language,
            label=each.label,
            split=each.split,
            domain=domains[each.domain],
        )
        for each in examples
    )
    return dataset
