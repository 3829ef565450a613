"""The kind `blend`: the mean of several heads that learn from the same folds."""

import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.blending.settings import FOR_ENGLISH_PASSAGES, FOR_SENTENCES, Settings
from scoring.catalog import kind_class
from scoring.errors import Refusal
from scoring.recipes import checked_options
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.pieces import Head, Piece, PieceModel, are_passages
from scoring.training.examples import TrainingSet
from scoring.training.options import Options

MEMBER_KINDS = ("embedding-svm", "finetune", "roberta-svm")


@dataclass(frozen=True)
class MeanHead:
    members: list[tuple[str, Head]]
    """Each with its kind."""

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        english_passages = are_passages(data.readings) and set(data.languages) == {"en"}
        usual = FOR_ENGLISH_PASSAGES if english_passages else FOR_SENTENCES
        named = options.read(Settings).members
        if options.encoder and not named:
            raise Refusal("The usual members have their own encoders. Name the members, or drop the encoder.")
        planned = parse_members(named or usual)
        members, predictions = [], []
        for number, (kind, own) in enumerate(planned):
            step = part(progress, number / len(planned), (number + 1) / len(planned))
            head, out_of_fold = kind_class(kind).head_class.fit(data, replace(options, **own), runtime, step)
            members.append((kind, head))
            predictions.append(out_of_fold)
        return cls(members), np.mean(predictions, axis=0)

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray:
        return np.mean([head.predict(pieces) for _, head in self.members], axis=0)

    def save(self, folder: Path) -> dict[str, Any]:
        described = []
        for number, (kind, head) in enumerate(self.members):
            (folder / f"member-{number}").mkdir()
            described.append({"kind": kind, **head.save(folder / f"member-{number}")})
        return {"members": described, "needs_torch": any(each.get("needs_torch") for each in described)}

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        members = []
        for number, own in enumerate(manifest["members"]):
            head_class = kind_class(own["kind"]).head_class
            members.append(
                (own["kind"], head_class.load(folder / f"member-{number}", manifest | own, runtime))
            )
        return cls(members)


class Blend(PieceModel):
    head_class = MeanHead
    scores_passage_sentences = False


def parse_members(text: str) -> list[tuple[str, dict[str, Any]]]:
    """Each member's kind, and its keywords for `Options`."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Refusal(f"The members cannot be read: {error}.") from None
    members = []
    for kind, *settings in (group for between, group in groupby(words, "+".__eq__) if not between):
        if kind not in MEMBER_KINDS:
            raise Refusal(
                f"A member begins with one of {', '.join(MEMBER_KINDS)}, and not with {kind[:40]!r}."
            )
        given = dict(map(_setting, settings))
        if "folds" in given:
            raise Refusal("The members share their folds. Set folds for the whole blend.")
        members.append((kind, checked_options(kind, given)))
    if len(members) < 2:
        raise Refusal("A blend needs two members or more, with ' + ' between them.")
    return members


def _setting(word: str) -> tuple[str, Any]:
    name, _, value = word.partition("=")
    if not value:
        raise Refusal(f"Write a member's setting as name=value, and not as {word[:40]!r}.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value
