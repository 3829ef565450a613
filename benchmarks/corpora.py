"""Corpora, from a folder with `readme/`, `clear/`, `cefr-sp/` and `cefr-documents/`."""

import hashlib
from pathlib import Path

import click

from scoring.files.tables import read_table
from scoring.levels import parse_level
from scoring.training.examples import Example

data_option = click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of corpora.",
)


def readme(data: Path, split: str, language: str = "*") -> list[Example]:
    """`split` is train, val, test or *."""
    return [
        Example(
            row.cells["Sentence"],
            language=path.stem.split("_")[1],
            label=float(row.cells["Rating"]),
            domain=row.cells["Domain"],
            split=path.stem.split("_")[2],
            transliterated=row.cells.get("Transliteration") == "true",
        )
        for path in sorted(data.glob(f"readme/readme_{language}_{split}.xlsx"))
        for row in read_table(path).rows()
    ]


def cefr_sp(data: Path, split: str) -> list[Example]:
    """`split` is train, val (its dev files) or *. A label is the mean of two ratings."""
    return [
        Example(
            row.cells["text"],
            language="en",
            label=(parse_level(row.cells["rating:rater-A"]) + parse_level(row.cells["rating:rater-B"])) / 2,
            domain=path.stem.split("_")[1],
            split=path.stem.split("_")[2].replace("dev", "val"),
        )
        for path in sorted(data.glob(f"cefr-sp/CEFR-SP_*_{split.replace('val', 'dev')}.txt"))
        for row in read_table(path).rows()
    ]


def clear(data: Path, split: str) -> list[Example]:
    """`split` is train or test, as in the CommonLit competition. Labels are on the ease scale."""
    return [
        Example(row.cells["Excerpt"], "en", float(row.cells["BT_easiness"]), row.cells["Categ"], split)
        for row in read_table(data / "clear" / f"clear_{split}.csv").rows()
    ]


def documents(data: Path, *, for_calibration: bool) -> list[Example]:
    """One half of the labelled documents, by a hash of the text: the starter's, or the one it never saw."""
    rows = (row.cells for row in read_table(data / "cefr-documents" / "documents.csv").rows())
    return [
        Example(row["text"], "en", parse_level(row["label"]))
        for row in rows
        if (hashlib.sha256(row["text"].strip().encode()).digest()[0] % 2 == 0) == for_calibration
    ]


def passages(data: Path) -> list[str]:
    return [each.text for each in clear(data, "train")]


def repeated(sentences: list[str], count: int) -> list[str]:
    """A number keeps the repeats distinct, so that nothing can be scored once for many."""
    return [f"{sentences[at % len(sentences)]} {at // len(sentences)}" for at in range(count)]
